"""Which theory, if any, the data single out."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from blick_analysis.models.folds import Folds
from blick_analysis.scoring.entries import Contestant

LEAST_BITS = 6
"""Over the whole data set. Two models that predict almost alike can differ by several standard
errors through the luck of the folds, but not by this much."""


class Verdict(NamedTuple):
    """`best` is the theory with the fewest bits, and `close` are those not clearly worse.

    `fits_nothing` says that even `best` is not clearly better than ignoring the examples.
    """

    best: str
    close: list[str]
    fits_nothing: bool

    @property
    def winner(self) -> str | None:
        return None if self.close or self.fits_nothing else self.best


def judge(
    entries: Mapping[str, Contestant], folds: Folds, on_design: Mapping[str, Contestant]
) -> Verdict | None:
    """There is no verdict on one person.

    Noise in a tree from ratings costs some theories more than others, enough to make the wrong one
    win. So a lead must also hold `on_design`: with the theories fitted to the design's tree.
    """
    if not folds.count:
        return None
    theories = [entry for entry in entries.values() if entry.role == "theory"]
    best, *others = sorted(theories, key=lambda entry: -entry.logs.sum())
    trees = (entries, on_design) if on_design else (entries,)
    close = [
        other.name
        for other in others
        if not all(clearly_better(fits[best.name], fits[other.name], folds) for fits in trees)
    ]
    return Verdict(best.name, close, not clearly_better(best, entries["blind"], folds))


def clearly_better(one: Contestant, other: Contestant, folds: Folds) -> bool:
    """Whether the paired difference's 95% interval is above zero, and the total is not trifling."""
    saved, error = folds.bits(other.logs - one.logs)
    total = (one.logs - other.logs).sum() / np.log(2)
    return bool(saved > margin(folds) * error and total > LEAST_BITS)


def margin(folds: Folds) -> float:
    """Half the width of a 95% interval, in standard errors."""
    return float(stdtrit(folds.people - 1, 0.975))
