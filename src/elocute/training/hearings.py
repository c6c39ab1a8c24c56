"""Cases for the judge. Every posterior comes from a head that never heard the speaker."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from tqdm import tqdm

from elocute.acoustics.posteriors import Posteriors, SlipPosteriors
from elocute.acoustics.words import Costs
from elocute.text import Lexicon, read_text
from elocute.text.phones import base
from elocute.training.cases import UNLABELLED, Cases, Speaker, compact, joined, phrase_cases
from elocute.training.clips import Clip
from elocute.training.frames import StoredFrames
from elocute.training.phone_head import PhoneHead
from elocute.training.planting import Reference, as_rated, with_errors
from elocute.training.slips import Spoken, faultless, meant, said
from elocute.training.takes import Take

_DEGRADED = 0.4  # the share of degraded recordings that are used


@dataclass(frozen=True)
class Hearing:
    """A recording, a text for it, and who listens."""

    frames: StoredFrames
    speaker: Speaker
    head: int
    slip_head: int
    references: Sequence[Reference]
    plain: int = -1  # if the text is the recording's own and the sound is as it was made: the clip's or take's number


def plan_hearings(
    clips: Sequence[Clip],
    takes: Sequence[Take],
    head_of: Callable[[str], int],
    slip_folds: int,
    plantings: int,
    rng: np.random.Generator,
) -> Iterator[Hearing]:
    """`head_of` gives the learners' head for a speaker."""
    rated = [(n, c, u) for n, c in enumerate(clips) if (u := c.utterance) and not c.edit and not u.model_labelled]
    vocabulary = [as_rated(word) for _, clip, utterance in rated if not clip.copy for word in utterance.words]
    speakers = {speaker: n for n, speaker in enumerate(sorted({utterance.speaker for _, _, utterance in rated}))}
    lexicon = Lexicon()

    def forms(words: Sequence[Reference], hearing: Callable[..., Hearing], copy: int, number: int) -> Iterator[Hearing]:
        if not copy:
            yield hearing(words, plain=number)
        if not copy or rng.random() < _DEGRADED:
            yield from (hearing(with_errors(words, vocabulary, rng)) for _ in range(plantings))

    for number, clip, utterance in rated:
        heads = head_of(utterance.speaker), speakers[utterance.speaker] % slip_folds
        hearing = partial(Hearing, clip.frames, Speaker.LEARNER, *heads)
        yield from forms(list(map(as_rated, utterance.words)), hearing, clip.copy, number)
    for number, take in enumerate(takes):
        heads = head_of(take.speaker), take.group % slip_folds
        if take.words and not take.synthetic:
            hearing = partial(Hearing, take.frames, Speaker.FLUENT, *heads)
            yield from forms(_fluent(take, lexicon), hearing, take.copy, number)
        elif take.words and (not take.copy or rng.random() < _DEGRADED):
            # Slips are far denser in synthetic speech than in life, so most are often written into the text.
            kept = rng.choice([0.3, 0.6, 1])
            words = [
                Reference(text, word if rng.random() < kept else faultless(said(word)))
                for text, word in zip(take.texts, take.words, strict=True)
            ]
            yield Hearing(take.frames, Speaker.SYNTHETIC, *heads, words)


def _fluent(take: Take, lexicon: Lexicon) -> list[Reference]:
    """Each word may take any of its readings, as it may when users score it."""

    def reference(text: str, word: Spoken, last: bool) -> Reference:
        readings = read_text(text if last else f"so {text} too", lexicon)[0 if last else 1].readings
        known = tuple(map(base, meant(word))) in {tuple(map(base, reading)) for reading in readings}
        return Reference(text, word, others=tuple(r for r in readings if r != meant(word)) if known else ())

    return [
        reference(*pair, n == len(take.words) - 1) for n, pair in enumerate(zip(take.texts, take.words, strict=True))
    ]


def gather_cases(
    hearings: Sequence[Hearing], heads: Sequence[PhoneHead], slip_heads: Sequence[PhoneHead], costs: Costs
) -> Cases:
    phrases: list[Cases] = []
    last = None
    for hearing in tqdm(hearings, desc="Gathering evidence"):
        if hearing.frames is not last:
            last, frames = hearing.frames, hearing.frames.read()
            posteriors = Posteriors.from_logits(heads[hearing.head].logits(frames))
            slips = SlipPosteriors.from_logits(slip_heads[hearing.slip_head].logits(frames))
        for cases in phrase_cases(hearing.references, frames, posteriors, slips, costs):
            for name, value in (("speaker", hearing.speaker), ("fold", hearing.slip_head)):
                cases[name] = np.full(len(cases["label"]), value, np.int32)
                cases[f"gap_{name}"] = np.full(len(cases["gap_label"]), value, np.int32)
            for name, value in (("plain", hearing.plain), ("phrase", len(phrases))):
                cases[name] = np.full(len(cases["label"]), value, np.int32)
            phrases.append(compact(cases))
    return joined(phrases)


def with_weights(cases: Cases, learners: float) -> Cases:
    """Experts pass many a real slip, so a learner's phone counts for less."""
    weights = np.ones(len(Speaker), np.float32)
    weights[Speaker.LEARNER] = learners
    return cases | {
        f"{kind}weight": weights[cases[f"{kind}speaker"]] * (cases[f"{kind}label"] != UNLABELLED)
        for kind in ("", "gap_")
    }
