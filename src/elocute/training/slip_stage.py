"""Train all that finds slips: the slip heads, then the judges of their evidence, then the thresholds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from elocute.acoustics.words import Costs
from elocute.errors import InputError
from elocute.training.cache import digest
from elocute.training.calibrating import Rated
from elocute.training.cases import Cases, Speaker
from elocute.training.clips import Clip
from elocute.training.examples import Example
from elocute.training.hearings import gather_cases, plan_hearings, with_weights
from elocute.training.judge import Judge, train_judge
from elocute.training.loop import Trainer
from elocute.training.phone_head import PhoneHead
from elocute.training.recipes import Recipe
from elocute.training.scorer import Member, predict
from elocute.training.slip_head import train_slip_head
from elocute.training.takes import Take


@dataclass(frozen=True)
class Learners:
    """The learners' heads, with what they were made from."""

    clips: Sequence[Clip]
    heads: Sequence[PhoneHead]
    head_of: Callable[[str], int]  # the head that never heard a speaker
    costs: Costs
    key: str


def train_slip_heads(takes: Sequence[Take], recipe: Recipe, trainer: Trainer) -> tuple[list[PhoneHead], str]:
    """One for each fold of speakers and voices, trained on the others, and a digest of them."""
    data = digest([(take.frames.key, take.phones, take.group) for take in takes])
    trainer = replace(
        trainer, key=digest(data, recipe.slip_folds, recipe.slip_epochs, recipe.slip_width, recipe.slip_blocks)
    )
    folds = range(recipe.slip_folds)
    if len({take.group % recipe.slip_folds for take in takes}) < recipe.slip_folds:
        raise InputError("there are too few voices for the slip heads: add engines, --fluent or --set synthetic=20")
    heard = ([take for take in takes if take.group % recipe.slip_folds != fold] for fold in folds)
    return [train_slip_head(own, recipe, trainer, f"slip head {n + 1}") for n, own in enumerate(heard)], trainer.key


def train_judges(
    learners: Learners, takes: Sequence[Take], slip_heads: Sequence[PhoneHead], recipe: Recipe, trainer: Trainer
) -> tuple[list[Judge], Cases]:
    """`trainer.key` names the slip heads."""
    rng = trainer.rng("hearings")
    hearings = list(plan_hearings(learners.clips, takes, learners.head_of, recipe.slip_folds, recipe.plantings, rng))
    key = digest(trainer.key, trainer.seed, learners.key, learners.costs, [hearing.references for hearing in hearings])
    cases = trainer.store.get("cases", key, lambda: gather_cases(hearings, learners.heads, slip_heads, learners.costs))
    cases = with_weights(cases, recipe.learner_weight)
    trainer = replace(trainer, key=digest(key, recipe.judge_epochs, recipe.learner_weight))
    return [train_judge(cases, fold, recipe.judge_epochs, trainer) for fold in range(recipe.slip_folds)], cases


def rated_phrases(member: Member, examples: Sequence[Example], clips: Sequence[Clip], cases: Cases) -> Iterator[Rated]:
    """`examples` are all the phrases of some learners' own recordings, in order."""
    phrases: dict[str, list[int]] = {}
    starts = np.flatnonzero(np.diff(cases["phrase"], prepend=-1))
    for row in starts[(cases["speaker"][starts] == Speaker.LEARNER) & (cases["plain"][starts] >= 0)]:
        if utterance := clips[cases["plain"][row]].utterance:
            phrases.setdefault(utterance.id, []).append(int(cases["phrase"][row]))
    for example in examples:
        [(outputs, _)] = predict(member, [example])
        own = {name: rows[0].cpu().numpy() for name, rows in outputs.items()}
        yield Rated(example, own, phrases[example.utterance.id].pop(0))
