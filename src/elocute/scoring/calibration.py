"""Every threshold that depends on a model's weights. Training fits them, and the model folder stores them."""

import reprlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self, get_args

from elocute.acoustics.words import Costs
from elocute.errors import InputError

type Strictness = Literal["lenient", "standard", "strict"]
STRICTNESSES: tuple[Strictness, ...] = get_args(Strictness.__value__)
NEVER = 99.0  # a threshold that no evidence reaches


def check_strictness(strictness: object) -> Strictness:
    for known in STRICTNESSES:
        if strictness == known:
            return known
    raise InputError(f"unknown strictness {reprlib.repr(strictness)}: choose lenient, standard or strict")


@dataclass(frozen=True)
class Thresholds:
    """The log odds above which each kind of fault counts."""

    phone: float = -2.2
    added: float = NEVER
    stress: float = 1.1


@dataclass(frozen=True)
class Calibration:
    """The defaults are those of a format 1 folder, which stores none. Its error head has one setting."""

    lenient: Thresholds = Thresholds(stress=NEVER)
    standard: Thresholds = Thresholds()
    strict: Thresholds = Thresholds()
    costs: Costs = field(default_factory=Costs)
    shown_added: float = 1.386  # log odds above which an added sound is listed, even if it does not count
    unsaid: float = -2.2  # log odds of a wrong phone above which a short word that left no spike was left out
    # A text is wrong if it explains the speech by under so many nats a phone, less an allowance for short clips.
    least_gain: float = 0.9
    allowance: float = 6.5
    # What a nat from the learners' head and one from the slip head are worth, in a choice between texts.
    learners_weight: float = 1.0
    slip_weight: float = 0.0

    def at(self, strictness: Strictness) -> Thresholds:
        return {"lenient": self.lenient, "standard": self.standard, "strict": self.strict}[strictness]

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """Raises KeyError, TypeError or ValueError for anything but what `dataclasses.asdict` gave."""

        def numbers(values: Mapping[str, Any]) -> dict[str, float]:
            return {name: float(value) for name, value in dict(values).items()}

        rest = dict(stored)
        levels = [Thresholds(**numbers(rest.pop(name))) for name in STRICTNESSES]
        return cls(levels[0], levels[1], levels[2], Costs(**numbers(rest.pop("costs"))), **numbers(rest))
