"""Let each pair borrow from the others: objects that are alike have alike rows of similarities."""

import numpy as np
from scipy.spatial.distance import squareform

from blick_analysis.arrays import Floats

MOST_EMBEDDED = 200  # An embedding's time grows with the cube of the objects.
_ROUNDS = 3
_ABOVE_NOISE = 1.1


def shrunk(sums: Floats, weights: Floats, noise: float, worth: float) -> tuple[Floats, Floats]:
    """Each pair's sum and weight, with the embedding's value added as `worth` more ratings.

    The ratings are standardized, and `noise` is the error variance of one.
    """
    return sums + worth * _embedded(sums, weights, noise), weights + worth


def _embedded(sums: Floats, weights: Floats, noise: float) -> Floats:
    """The similarities along only those dimensions that are stronger than noise would make them."""
    rated = weights > 0
    if len(sums) > MOST_EMBEDDED * (MOST_EMBEDDED - 1) // 2 or not rated.any():
        return np.zeros(len(sums))
    means, usual = sums / np.where(rated, weights, 1), weights[rated].mean()
    seen, trust = squareform(means), squareform(np.minimum(weights / usual, 1))
    np.fill_diagonal(seen, np.sort(means[rated])[int(0.99 * rated.sum())])
    np.fill_diagonal(trust, 1)
    floor = _ABOVE_NOISE * np.sqrt(len(seen) * noise / usual)
    fitted = np.zeros_like(seen)
    for _ in range(_ROUNDS):
        strengths, axes = np.linalg.eigh(fitted + trust * (seen - fitted))
        strengths = np.maximum(strengths, floor)
        fitted = (axes * (strengths - floor**2 / strengths)) @ axes.T
    return np.asarray(squareform(fitted, checks=False), dtype=float)
