"""The settings of a training run."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from elocute.errors import InputError
from elocute.training.hia import HiaSettings


@dataclass(frozen=True)
class Recipe:
    """The defaults are the `paper` recipe."""

    hia: HiaSettings = field(default_factory=HiaSettings)
    members: int = 1  # networks trained from different seeds, whose scores are averaged
    epochs: int = 100
    batch_phones: int = 470  # about 25 utterances
    learning_rate: float = 1e-3
    schedule: Literal["halving", "cosine"] = "halving"  # halved every 5 epochs from the 20th, or down to 0
    weight_decay: float = 0.0
    low_weight: float = 0.0  # the extra weight of a phone or word, for each point that it was rated below 2
    hold_out: bool = True  # keep the epoch that best fits a fifth of the speakers, rather than the last
    stress_prior: float = 0.0  # score stress as if at least this share of words had it wrong
    plantings: int = 0  # texts with planted errors for each clip; with none, there is no slip head and no judge
    respell: bool = False  # give half of the utterances the dictionary's vowels
    copies: int = 0  # degraded copies of each recording
    splice: bool = False  # also train the phone head on speech with phones swapped, and on short excerpts
    noises: int = 200  # sounds that are not speech, for the phone head
    folds: int = 4
    head_epochs: int = 8
    engines: tuple[str, ...] = ("flite", "espeak", "piper")  # and Kokoro, if its voices are given
    synthetic: float = 1.5  # clips for each rated utterance, if every engine speaks its share
    slip_folds: int = 2
    slip_epochs: int = 16
    slip_width: int = 256
    slip_blocks: int = 2
    judge_epochs: int = 6
    learner_weight: float = 0.5  # of a learner's phone in the judge's loss, against a fluent or synthetic one

    def __post_init__(self) -> None:
        if min(self.members, self.epochs, self.head_epochs, self.batch_phones, self.folds - 1) < 1:
            raise ValueError("a recipe needs a member, an epoch, a phone in a batch and two folds")
        if min(self.slip_epochs, self.judge_epochs, self.slip_width) < 1 or self.slip_folds not in (2, 3, 6):
            raise ValueError("the slip heads and the judges need an epoch, a width, and 2, 3 or 6 folds")
        if not set(self.engines) <= {"flite", "espeak", "piper"}:
            raise ValueError("the engines are flite, espeak and piper")
        if self.schedule not in ("halving", "cosine"):
            raise ValueError("the schedule is halving or cosine")


RECIPES = {
    "default": Recipe(
        hia=HiaSettings(
            inputs=("gop", "alternatives", "prosody", "pooled"),
            width=64,
            heads=2,
            encoder_layers=2,
            decoder_layers=1,
            stress_embedding=True,
        ),
        members=5,
        epochs=16,
        learning_rate=2e-3,
        schedule="cosine",
        weight_decay=0.05,
        low_weight=0.5,
        hold_out=False,
        stress_prior=0.07,
        plantings=1,
        respell=True,
        copies=3,
        splice=True,
    ),
    "paper": Recipe(),
}


def with_changes(recipe: Recipe, changes: Sequence[str]) -> Recipe:
    """Apply settings written as `epochs=30`, `hia.residual=false` or `hia.interactive=phone,word`."""
    for change in changes:
        path, _, text = change.partition("=")
        name = path.removeprefix("hia.")
        owner = recipe if name == path else recipe.hia
        if name == "hia" or name not in vars(owner):
            names = [*list(vars(recipe))[1:], *(f"hia.{name}" for name in vars(recipe.hia))]
            raise InputError(f"there is no setting {path!r}; choose from {', '.join(names)}")
        try:
            changed: Any = replace(owner, **{name: _parse(text, getattr(owner, name))})
        except ValueError as error:
            raise InputError(f"cannot set {change}: {error}") from error
        recipe = changed if name == path else replace(recipe, hia=changed)
    return recipe


def _parse(text: str, like: object) -> Any:
    if isinstance(like, bool):
        if text.lower() not in ("true", "false"):
            raise ValueError("expected true or false")
        return text.lower() == "true"
    if isinstance(like, tuple):
        return tuple(part for part in text.split(",") if part)
    value: Any = type(like)(text)  # type: ignore[call-arg]
    if not isinstance(value, str) and not value >= 0:
        raise ValueError("expected 0 or more")
    return value
