"""Average linkage, also where some pairs were never rated."""

import numpy as np
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import squareform

from blick_analysis.arrays import Floats


def average_linkage(similarities: Floats) -> Floats:
    """Cluster from the mean rating of each pair, in SciPy's condensed order; NaN where unrated.

    Returns a row for each merge, lowest first: the two clusters and their dissimilarity. Leaves
    are numbered from 0, and merges go on from the last leaf.
    """
    top, span = np.nanmax(similarities), np.nanmax(similarities) - np.nanmin(similarities)
    # On one scale and rounded, ties break the same way whatever the rating scale or row order.
    distances = np.round((top - similarities) / (span if span > 1e-12 * abs(top) else 1), 9)
    if np.isnan(distances).any():
        return _over_rated_pairs(distances)
    return np.asarray(linkage(distances, "average")[:, :3], dtype=float)


def tree_likeness(similarities: Floats) -> float:
    """The cophenetic correlation: how well their own tree describes the rated pairs."""
    merges = average_linkage(similarities)
    sizes = [1] * (len(merges) + 1)
    for a, b in merges[:, :2].astype(int).tolist():
        sizes.append(sizes[a] + sizes[b])
    rated = ~np.isnan(similarities)
    heights = cophenet(np.column_stack([merges, sizes[len(merges) + 1 :]]))[rated]
    return -float(np.corrcoef(heights, similarities[rated])[0, 1]) if np.ptp(heights) else 0.0


def _over_rated_pairs(distances: Floats) -> Floats:
    """Two clusters are as far apart as the mean of the rated pairs between them.

    Nothing is imputed. Clusters that no rating links join last, at the greatest dissimilarity.
    This is the nearest-neighbour chain algorithm, which takes quadratic time.
    """
    counts = squareform((~np.isnan(distances)).astype(float))
    sums = squareform(np.nan_to_num(distances))
    size = len(sums)
    unlinked = 2.0  # beyond any distance
    means = np.divide(sums, counts, out=np.full_like(sums, unlinked), where=counts > 0)
    np.fill_diagonal(means, np.inf)
    gone = np.zeros(size, dtype=bool)
    heights = np.zeros(size)
    merges: list[tuple[float, int, int]] = []
    chain: list[int] = []
    while len(merges) < size - 1:
        chain = chain or [int(gone.argmin())]
        a, b = chain[-1], int(means[chain[-1]].argmin())
        if len(chain) == 1 or means[a, b] < means[a, chain[-2]]:
            chain.append(b)
            continue
        a, b = sorted((chain.pop(), chain.pop()))
        heights[a] = max(means[a, b], heights[a], heights[b])  # rounding must not invert them
        merges.append((heights[a], a, b))
        gone[b] = True
        sums[:, a] = sums[a] = sums[a] + sums[b]
        counts[:, a] = counts[a] = counts[a] + counts[b]
        row = np.divide(sums[a], counts[a], out=np.full(size, unlinked), where=counts[a] > 0)
        row[gone] = row[a] = np.inf
        means[:, a] = means[a] = row
        means[:, b] = np.inf

    cluster = list(range(size))
    rows = []
    for height, a, b in sorted(merges, key=lambda merge: merge[0]):
        rows.append((cluster[a], cluster[b], min(height, 1.0)))
        cluster[a] = size + len(rows) - 1
    return np.array(rows, dtype=float)
