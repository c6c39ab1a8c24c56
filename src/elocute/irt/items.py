"""Calibrated items, as plain numbers: all that is needed to use them on new respondents."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace

import numpy as np

from elocute.irt.arrays import Array, normal_rule
from elocute.irt.families import Curve


@dataclass(frozen=True, eq=False)
class Items:
    difficulty: Array  # logits
    discrimination: Array
    guessing: Array
    taper: Array
    words: Array  # the mean over its responses
    # Items that were integrated out are known only roughly, and carry that into every use. For others these are 0.
    difficulty_sd: Array
    log_discrimination_sd: Array
    offsets: Array  # items by ratings but the lowest, as `Curve` has them; no columns unless the model is graded

    def take(self, places: Array) -> Items:
        return Items(*(getattr(self, field.name)[places] for field in fields(self)))

    def curve(self, ability: Array, precision: Array | float) -> Curve:
        """Items by abilities."""
        columns = self.difficulty, self.discrimination, self.guessing
        difficulty, discrimination, guessing = (column[:, None] for column in columns)
        return Curve(
            ability, difficulty, discrimination, guessing, precision, self.taper[:, None], self.offsets.T[..., None]
        )

    def plausible(self) -> Iterator[tuple[Items, float]]:
        """Versions of these items that span their uncertainty, with weights that sum to one."""
        for shift, weight in zip(*normal_rule(7 if self.difficulty_sd.any() else 1), strict=True):
            for stretch, share in zip(*normal_rule(3 if self.log_discrimination_sd.any() else 1), strict=True):
                difficulty = self.difficulty + shift * self.difficulty_sd
                discrimination = self.discrimination * np.exp(stretch * self.log_discrimination_sd)
                yield replace(self, difficulty=difficulty, discrimination=discrimination), weight * share
