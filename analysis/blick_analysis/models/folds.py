"""Cross-validation by person, and scores with people as the units."""

from collections.abc import Sequence

import numpy as np

from blick_analysis.arrays import Booleans, Floats, Integers
from blick_analysis.models.responses import Responses

FOLDS = 5


class Folds:
    """All the runs of one person share a fold. With a single person, `count` is 0."""

    def __init__(self, responses: Responses, random: np.random.Generator) -> None:
        self._responses = responses
        names, self.person = np.unique(responses.persons, return_inverse=True)
        self.people = len(names)
        self.count = min(FOLDS, self.people) if self.people > 1 else 0
        self.fold = (random.permutation(self.people) % FOLDS)[self.person]
        self.samples: list[Booleans] = [self.fold != number for number in range(-1, self.count)]
        """Whom to fit: first everyone, and then all but each fold in turn."""

    def unseen(self, by_sample: Sequence[Floats]) -> Floats:
        """From each sample's values by trial, each participant's total when they were left out."""
        if not self.count:
            return np.full(len(self.fold), np.nan)
        return np.asarray(np.choose(self.fold, [self._responses.totals(v) for v in by_sample[1:]]))

    def bits(self, logs: Floats) -> tuple[float, float]:
        """Bits per trial and their standard error, from each participant's log likelihood."""
        return self.ratio(-logs / np.log(2), self._responses.trial_counts)

    def ratio(self, above: Floats | Integers, below: Floats | Integers) -> tuple[float, float]:
        """The ratio of two sums over participants, and its standard error."""
        mean, people = above.sum() / below.sum(), np.count_nonzero(np.bincount(self.person, below))
        residuals = np.bincount(self.person, above - mean * below)
        variance = residuals @ residuals * people / (people - 1) if people > 1 else np.nan
        return float(mean), float(np.sqrt(variance) / below.sum())
