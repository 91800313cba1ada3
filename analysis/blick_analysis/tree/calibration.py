"""Put raters who saw different pairs on one scale, and weigh each by agreement with the rest.

A rater's expected rating, from 0 to 1, is logistic(offset + gain × the pair's likeness). A curve
and not a line, because a generous rater runs into the top of the scale, and subtracting their
generosity there would invent differences among the most alike objects.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from blick_analysis.arrays import Booleans, Floats
from blick_analysis.tree.judgments import Judgments
from blick_analysis.tree.shrinkage import shrunk

FEWEST_RATINGS = 10  # With fewer, a rater's habits cannot be told from their pairs.
_ROUNDS = 12
_RIDGE = 0.02
_GRID = 60
_MOST_STRETCH = 2


class Calibration(NamedTuple):
    """`ratings` are what the average rater would have said, in standard deviations.

    `weights` and `curves` have a row for each rater. A curve is the rater's expected rating,
    in the same units, from the least alike pair to the most. `noise` is a rating's error variance.
    """

    ratings: Floats
    weights: Floats
    curves: Floats
    noise: float


def calibrate(given: Judgments) -> Calibration | None:
    """None if fewer than two raters gave enough ratings that differ."""
    ratings = ((given.rating - given.rating.min()) / (np.ptp(given.rating) or 1)).round(9)
    spreads, enough = given.rater_spreads(ratings), given.per_rater >= FEWEST_RATINGS
    known = enough & (spreads > 1e-6)
    if known.sum() < 2:
        return None
    # A rater with few ratings is taken to be typical, and one who never varies says nothing.
    means = given.rater_means(ratings)
    means = np.where(known, means, means[known].mean())
    spreads = np.where(known, spreads, spreads[known].mean())
    scores = (ratings - means[given.rater]) / spreads[given.rater]
    weights, noise, likeness = _agreement(given, scores, known, (known | ~enough).astype(float))

    stretch = (spreads.mean() / spreads)[given.rater]
    pull = weights[given.rater] * stretch
    offsets, gains, likeness = _fit_curves(given, ratings, pull, known, means, 1.5 * likeness)
    grid = np.linspace(likeness.min(), likeness.max() + 1e-6, _GRID)
    curves = expit(offsets[:, None] + gains[:, None] * grid)
    average, slope = (
        np.interp(likeness, grid, np.average(values, 0, weights))
        for values in (curves, gains[:, None] * curves * (1 - curves))
    )
    expected = expit(offsets[given.rater] + gains[given.rater] * likeness[given.pair])
    own_slope = given.pair_sums(pull * gains[given.rater] * expected * (1 - expected))
    steeper = slope * given.pair_sums(weights[given.rater]) / np.maximum(own_slope, 1e-9)
    stretch *= np.minimum(steeper, _MOST_STRETCH)[given.pair]
    adjusted = average[given.pair] + stretch * (ratings - expected)

    used = adjusted[weights[given.rater] > 0]
    centre, unit = used.mean(), used.std()
    return Calibration((adjusted - centre) / unit, weights, (curves - centre) / unit, noise)


def _agreement(
    given: Judgments, scores: Floats, known: Booleans, used: Floats
) -> tuple[Floats, float, Floats]:
    """Raters' weights, the share of noise in a rating, and a first likeness of each pair."""
    weights, noise = used, 0.5
    for _ in range(2):
        weight = weights[given.rater]
        sums, totals = shrunk(given.pair_sums(weight * scores), given.pair_sums(weight), noise, 1)
        others = (sums[given.pair] - weight * scores) / (totals[given.pair] - weight)
        r = given.rater_means(scores * given.centred(others)) / (given.rater_spreads(others) + 1e-9)
        r = np.where(known, r, r[known].mean()).clip(0, 0.97)
        noise = 1 - float(np.mean(r[known] ** 2))
        # Raters' weights differ only as far as their correlations differ by more than chance.
        chance = (1 - r**2) ** 2 / given.per_rater
        real = max(r[known].var() - chance[known].mean(), 0)
        r = (real * r + chance * r.mean()) / (real + chance) + 1e-3
        weights = used * r / (1 - np.minimum(r, 0.9) ** 2)
        weights /= weights[known].mean()
    return weights, noise, sums / totals


def _fit_curves(
    given: Judgments,
    ratings: Floats,
    pull: Floats,
    known: Booleans,
    means: Floats,
    likeness: Floats,
) -> tuple[Floats, Floats, Floats]:
    """Offsets that match each rater's mean, gains that match their spread, and the likenesses."""
    offsets, gains = logit(means.clip(0.02, 0.98)), np.ones(len(means))
    spreads = given.rater_spreads(ratings)

    def expect() -> Floats:
        return np.asarray(expit(offsets[given.rater] + gains[given.rater] * likeness[given.pair]))

    for _ in range(_ROUNDS):
        expected = expect()
        slope = given.rater_means(expected * (1 - expected)) + 0.1 / given.per_rater
        offsets += (given.rater_means(ratings - expected) / slope).clip(-1, 1)
        offsets[~known] = offsets[known].mean()

        gains *= spreads / (given.rater_spreads(expect()) + 1e-9)
        gains = np.where(known, gains / np.median(gains[known]), 1).clip(0.1, 5)

        expected = expect()
        miss = given.pair_sums(pull * (ratings - expected)) - _RIDGE * likeness
        slope = given.pair_sums(pull * gains[given.rater] * expected * (1 - expected)) + _RIDGE
        likeness = likeness + (miss / slope).clip(-1, 1)
    return offsets, gains, likeness
