"""`sum`: add up the context words (Lazaridou, Marelli & Baroni, 2017)."""

from collections.abc import Sequence

import numpy as np

from blick_analysis.text.context import Learned, context_rows
from blick_analysis.text.space import Space
from blick_analysis.text.tokens import Sentence


class Sum:
    """Leaves out frequent words: those above 1 in 10,000, about a thousand in English."""

    def __init__(self, space: Space) -> None:
        self.space = space
        # In a small corpus every word is that frequent, so no more than a tenth are left out.
        self.frequent = max(1e-4, float(np.quantile(space.frequencies, 0.9)))

    def learn(self, sentences: Sequence[Sentence], rng: np.random.Generator) -> Learned:
        rows = context_rows(self.space, sentences)
        rows = rows[self.space.frequencies[rows] <= self.frequent]
        vector = self.space.vectors(rows).sum(axis=0)
        return Learned.of(vector, self.space, rows, self.space.lengths[rows])
