"""One test for every comparison of rates: between people, within them, or a mixture.

Each person's pull on each cell's estimate gives the cells' covariance, whoever has which cells.
The Welch-James test then is Welch's t for two groups, the paired t within people, Welch's analysis
of variance for more groups, and the t test of a regression for a slope.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import fdtrc, stdtrit

from blick_analysis.arrays import Floats, ratio

ALPHA = 0.05
_NO_VARIANCE = 1e-14


class Test(NamedTuple):
    """With one contrast, `statistic` is t. With more it is F, and there is no `difference`.

    Where nobody varies, t is undefined, and p is that of a sign test on the smallest cell.
    Each field is a number, or an array of them if many sets of rates were tested at once.
    """

    difference: Any
    low: Any
    high: Any
    statistic: Any
    df: Any
    p: Any


def crossed(*levels: int) -> Floats:
    """Each level less the first; for several factors, their interaction, over cells in C order."""
    contrast: Any = np.ones((1, 1))
    for count in levels:
        contrast = np.kron(contrast, np.column_stack([-np.ones(count - 1), np.eye(count - 1)]))
    return np.asarray(contrast)


def compare(rates: Floats, contrast: Floats, covariate: Floats | None = None) -> Test:
    """Test `contrast[q, cell]` of the means of `rates[..., person, cell]`, which are NaN if absent.

    With a `covariate[person]`, the cells' slopes on it take the place of their means.
    """
    used = contrast.any(axis=0)
    rates, contrast = rates[..., used], contrast[:, used]
    values, pulls, freedom = _estimates(rates, covariate)
    testable = ~np.isnan(pulls).any(axis=(-2, -1))
    effects, pulls = values @ contrast.T, np.nan_to_num(pulls) @ contrast.T
    covariance = pulls.swapaxes(-1, -2) @ pulls
    strengths, axes = np.linalg.eigh(covariance)
    varies = strengths > _NO_VARIANCE
    whitening = (
        axes * np.nan_to_num(ratio(varies.astype(float), np.sqrt(strengths * varies)))[..., None, :]
    )
    wald = ((effects[..., None, :] @ whitening) ** 2).sum(axis=(-2, -1))
    unsure = _unsureness(pulls @ whitening, rates, freedom)

    q = np.where(testable & varies.any(axis=-1), varies.sum(axis=-1), np.nan)
    df = ratio(q * (q + 2), 3 * unsure)
    f = wald / (q + 2 * unsure - 6 * unsure / (q + 2))
    p = fdtrc(q, df, f)
    if len(contrast) > 1:
        undefined = np.full(np.shape(p), np.nan)[()]
        return Test(undefined, undefined, undefined, f, df[()], p)

    difference = effects[..., 0]
    fewest = (~np.isnan(rates)).sum(axis=-2).min(axis=-1)
    unanimous = np.where(np.abs(difference) > 1e-9, 2 * 0.5**fewest, 1.0)
    p = np.where(testable & ~varies[..., 0], unanimous, p)
    margin = stdtrit(df, 1 - ALPHA / 2) * np.sqrt(covariance[..., 0, 0])
    t = np.sign(difference) * np.sqrt(f)
    fields = (difference, difference - margin, difference + margin, t, df, p)
    return Test(*(values[()] for values in fields))  # One test's fields are plain numbers.


def holm(p: Floats) -> Floats:
    """Holm's correction: the chance of any false alarm among these tests stays under α."""
    order = np.argsort(p)  # NaN goes last.
    left = (~np.isnan(p)).sum(axis=-1, keepdims=True) - np.arange(p.shape[-1])
    corrected = np.maximum.accumulate(np.take_along_axis(p, order, -1) * left, axis=-1)
    return np.asarray(np.take_along_axis(corrected, order.argsort(), -1).clip(max=1))


def _estimates(rates: Floats, covariate: Floats | None) -> tuple[Floats, Floats, Floats]:
    """Each cell's estimate, each person's pull on it, and their share of a degree of freedom."""
    present = ~np.isnan(rates if covariate is None else rates + covariate[:, None])
    people = present.sum(axis=-2, keepdims=True) * 1.0

    def centred(values: Floats) -> tuple[Floats, Floats]:
        mean = ratio(np.where(present, values, 0).sum(axis=-2, keepdims=True), people)
        return mean, np.where(present, values - mean, 0)

    estimates, residuals = centred(rates)
    information, left = people, people - 1
    if covariate is not None:
        x = centred(covariate[:, None])[1]
        information, left = (x**2).sum(axis=-2, keepdims=True).round(12), people - 2
        estimates = ratio((x * residuals).sum(axis=-2, keepdims=True), information)
        residuals = residuals - estimates * x
    pulls = ratio(residuals, np.sqrt(information * np.maximum(left, 0)))
    shares = (present * np.nan_to_num(ratio(left, people))).sum(axis=-1)
    return estimates[..., 0, :], pulls, np.nan_to_num(ratio(shares, present.sum(axis=-1) * 1.0))


def _unsureness(pulls: Floats, rates: Floats, freedom: Floats) -> Floats:
    """Johansen's A, over the groups of people who have the same cells. For a t test it is 1/df."""
    patterns = ~np.isnan(rates) @ 2.0 ** np.arange(rates.shape[-1])
    total = np.zeros(patterns.shape[:-1])
    for pattern in np.unique(patterns):
        members = patterns == pattern
        share = (pulls * members[..., None]).swapaxes(-1, -2) @ pulls
        squares = (share**2).sum(axis=(-2, -1)) + np.trace(share, axis1=-2, axis2=-1) ** 2
        total += np.nan_to_num(ratio(squares, 2 * (freedom * members).sum(axis=-1)))
    return total
