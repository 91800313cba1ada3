"""Two effects in people's choices: the gradient of generalization and suspicious coincidence."""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import stdtr

from blick_analysis.arrays import Floats
from blick_analysis.formats.taxonomy import KINDS, MATCHES
from blick_analysis.stats.cells import CELLS, means, ratio

ALPHA = 0.05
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


def coincidence_p(rates: Floats, less: Floats | None = None) -> float:
    """The t test of the effect, or of its difference from the effect in another group's rates.

    Verdicts rest on this and not on the bootstrap interval of d, which is narrow in small samples.
    """
    terms = _effect_terms(rates) + ([] if less is None else [-t for t in _effect_terms(less)])
    if min(map(len, terms)) < 2:
        return np.nan
    return float(p_values(*np.array([(t.mean(), t.var(ddof=1), len(t)) for t in terms]).T))


def _effect_terms(rates: Floats) -> list[Floats]:
    """Scores whose means add up to the effect: paired where people had both kinds of trial."""
    one, three = rates[:, COINCIDENCE_CELLS].T
    paired, *apart = (scores[~np.isnan(scores)] for scores in (one - three, one, -three))
    return [paired] if len(paired) > 1 else apart


def p_values(means: Floats, variances: Floats, counts: Floats) -> Floats:
    """Two-sided, for a sum of independent groups' signed means, which lie along the first axis.

    With Satterthwaite's degrees of freedom, this is the paired t test for one group of differences
    and Welch's test for two groups. NaN where a group has one person, or no group varies.
    """
    errors = ratio(np.where(variances < 1e-12, 0, variances), counts)
    t = ratio(means.sum(axis=0), np.sqrt(errors.sum(axis=0)))
    freedom = ratio(errors.sum(axis=0) ** 2, ratio(errors**2, counts - 1).sum(axis=0))
    return np.asarray(2 * stdtr(freedom, -np.abs(t)))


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
