"""Two effects in people's choices: the gradient of generalization and suspicious coincidence."""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import stdtr

from blick_analysis.arrays import Floats, ratio
from blick_analysis.formats.taxonomy import KINDS, MATCHES
from blick_analysis.stats.cells import CELLS, means
from blick_analysis.stats.contrasts import ALPHA, Test, compare, crossed

COMPARISONS = len(KINDS) * (len(MATCHES) - 1)
COINCIDENCE_CELLS = [CELLS.index(("one", "basic")), CELLS.index(("subordinate", "basic"))]


def coincidence_d(rates: Floats, weights: Floats) -> Floats:
    """d = (mean one − mean three-subordinate) / √(mean of the two variances), on basic matches.

    Each mean and variance is over the participants who had that kind of trial, so the design may
    be within or between participants. One d for each row of `weights`; NaN without variance.
    """
    basic = rates[:, COINCIDENCE_CELLS]
    people, mean = weights @ ~np.isnan(basic), means(basic, weights)
    variance = ratio((means(basic**2, weights) - mean**2) * people, people - 1).mean(axis=1)
    return ratio(mean[:, 0] - mean[:, 1], np.sqrt(np.where(variance > 1e-12, variance, 0)))


def coincidence_test(rates: Floats, less: Floats | None = None) -> Test:
    """The t test of the effect, or of its difference from the effect in another group's rates.

    Like d, it uses everyone who had either kind of trial. Verdicts rest on this and not on the
    bootstrap interval of d, which is narrow in small samples.
    """
    groups = [group[:, COINCIDENCE_CELLS[::-1]] for group in (less, rates) if group is not None]
    side_by_side = [
        np.pad(group, ((0, 0), (2 * at, 2 * (len(groups) - at - 1))), constant_values=np.nan)
        for at, group in enumerate(groups)
    ]
    return compare(np.vstack(side_by_side), crossed(*[2] * len(groups)))


def gradient_tests(rates: Floats) -> pd.DataFrame:
    """Is each match level chosen less than the last? One-tailed, paired, Bonferroni for 12."""
    rows = []
    for kind in KINDS:
        for nearer, farther in pairwise(MATCHES):
            drops = rates[:, CELLS.index((kind, nearer))] - rates[:, CELLS.index((kind, farther))]
            drops = drops[~np.isnan(drops)]
            test, t, p = _paired_test(drops)
            corrected = float(np.minimum(p * COMPARISONS, 1))
            rows.append(
                {
                    "kind": kind,
                    "nearer": nearer,
                    "farther": farther,
                    "n": len(drops),
                    "difference": drops.mean() if len(drops) else np.nan,
                    "test": test,
                    "t": t,
                    "df": max(len(drops) - 1, 0),
                    "p": p,
                    "p_bonferroni": corrected,
                    "significant": corrected < ALPHA,
                }
            )
    return pd.DataFrame(rows)


def _paired_test(drops: Floats) -> tuple[str, float, float]:
    """If everyone has the same difference, t is undefined and the exact sign test stands in."""
    n = len(drops)
    if n < 2:
        return "none", np.nan, np.nan
    if np.ptp(drops) < 1e-12:
        return "sign", np.nan, 0.5**n if drops[0] > 1e-12 else 1.0
    t = float(drops.mean() / drops.std(ddof=1) * np.sqrt(n))
    return "t", t, float(stdtr(n - 1, -t))
