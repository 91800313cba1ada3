"""From ratings to the one similarity of each pair that is clustered."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from blick_analysis.arrays import Floats, Integers, ratio
from blick_analysis.tree.calibration import Calibration, calibrate
from blick_analysis.tree.judgments import Judgments
from blick_analysis.tree.linkage import tree_likeness
from blick_analysis.tree.shrinkage import MOST_EMBEDDED, shrunk

COMPLETE = 0.9  # the share of the rated pairs that the average rater rated
_EMBEDDING_WORTH = 2  # in ratings, if a rating were all noise
_CLEARLY_BETTER = 0.05


class PairRatings:
    """Ratings summed by rater and pair, so that similarities can be had for any set of raters.

    Where everyone rated the same pairs, these are the paper's plain means. Otherwise a pair's mean
    would depend on who happened to rate it, so raters are calibrated and the means shrunk.
    """

    def __init__(self, given: Judgments) -> None:
        self.raters = len(given.per_rater)
        self.counts = given.pair_sums(np.ones(len(given.pair)))
        cells, shape = (given.pair, given.rater), (given.pairs, self.raters)
        self._counts: Any = csr_array((np.ones(len(given.pair)), cells), shape)
        self._sums: Any = csr_array((given.rating, cells), shape)
        self.calibration: Calibration | None = None
        complete = self._counts.nnz >= COMPLETE * self.raters * np.count_nonzero(self.counts)
        if not complete and (calibration := calibrate(given)):
            sums: Any = csr_array((calibration.ratings, cells), shape)
            means = ratio(sums @ calibration.weights, self._counts @ calibration.weights)
            # If some raters were given the alike pairs, and others the unlike, their means differ
            # for a reason. Evening them out then ruins the tree, and the plain means stay.
            if tree_likeness(means) > tree_likeness(self.means()) - _CLEARLY_BETTER:
                self.calibration, self._sums = calibration, sums
        self.shrinks = self.calibration is not None and given.objects <= MOST_EMBEDDED

    def means(self, counted: Floats | None = None) -> Floats:
        """Each pair's mean rating, or NaN, with each rater counted so many times."""
        weights = self._weights(counted)
        return ratio(self._sums @ weights, self._counts @ weights)

    def similarities(self, counted: Floats | None = None) -> Floats:
        """The means, shrunk if they are calibrated. NaN for a pair without a rating."""
        if self.calibration is None:
            return self.means(counted)
        _, everyone, curves, noise = self.calibration
        weights = self._weights(counted)
        weights = weights if weights.any() else everyone
        sums, totals = self._sums @ weights, self._counts @ weights
        if self.shrinks:
            sums, totals = shrunk(sums, totals, noise, _EMBEDDING_WORTH * noise)
        values = np.where(self._counts @ everyone > 0, ratio(sums, totals), np.nan)
        # Other raters make another average rater, who uses the scale a little differently.
        usual = np.average(curves, 0, everyone)
        return np.asarray(values + np.interp(values, usual, np.average(curves, 0, weights) - usual))

    def _weights(self, counted: Floats | None) -> Floats:
        weights = self.calibration.weights if self.calibration else np.ones(self.raters)
        return weights if counted is None else counted * weights


def similarities(rater: Integers, pair: Integers, rating: Floats, objects: int) -> Floats:
    """What `fit` would cluster. Raters count from 0, and pairs are in SciPy's condensed order."""
    return PairRatings(Judgments(rater, pair, rating, objects)).similarities()
