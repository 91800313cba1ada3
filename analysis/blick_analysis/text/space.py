"""The background space: what a learner already knows when it meets a new word."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]
Rows = NDArray[np.intp]

_SCORES_AT_ONCE = 2**25


@dataclass(frozen=True, eq=False)
class Space:
    """One row for each lower-case word. No array can be written to.

    A vector is stored as its direction and its length, so that cosines are plain products.
    `frequencies` are shares of running text. Only a skip-gram model has the last two fields.
    """

    name: str
    words: Sequence[str]
    directions: Array
    lengths: Array
    frequencies: Array
    counts: Array | None = None
    output_weights: Array | None = None

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

    @cached_property
    def row_of(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    def vectors(self, rows: Rows) -> Array:
        return self.directions[rows] * self.lengths[rows, None]

    def visible(self, hidden: Collection[str]) -> NDArray[np.bool_]:
        """Which rows a learner may draw on."""
        mask = np.ones(len(self.words), dtype=bool)
        mask[[self.row_of[word] for word in hidden if word in self.row_of]] = False
        return mask

    def cosines(self, vector: Array, words: Sequence[str]) -> Array:
        return self.directions[[self.row_of[word] for word in words]] @ unit(vector)

    def neighbours(self, vector: Array, count: int, without: str = "") -> dict[str, float]:
        """The nearest words and their cosines, nearest first."""
        cosines = self.directions @ unit(vector).astype(np.float32)
        nearest = np.argsort(-cosines, kind="stable")[: count + 1]
        found = [(self.words[row], float(cosines[row])) for row in nearest]
        return dict([pair for pair in found if pair[0] != without][:count])

    def ranks(self, vectors: Array, words: Sequence[str]) -> Rows:
        """Where each word stands, from 1, among all words by cosine to its own learned vector.

        Ties count against the learner, so a vector of zeros ranks last.
        """
        queries = unit(vectors).astype(np.float32)
        ranks = []
        step = max(1, _SCORES_AT_ONCE // len(self.words))
        for start in range(0, len(words), step):
            scores = queries[start : start + step] @ self.directions.T
            for cosines, word in zip(scores, words[start : start + step], strict=True):
                ranks.append(np.count_nonzero(cosines >= cosines[self.row_of[word]]))
        return np.array(ranks)


def unit(vectors: Array) -> Array:
    """Scale each vector to length 1. Zeros stay zeros."""
    scaled: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled
