"""What every learner takes and gives."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from blick_analysis.text.space import Array, Rows, Space
from blick_analysis.text.tokens import SLOT, Sentence


@dataclass(frozen=True)
class Learned:
    """The new word's vector, all zeros if nothing was learned, and each word's share in it."""

    vector: Array
    influence: dict[str, float]

    @classmethod
    def of(cls, vector: Array, space: Space, rows: Rows, pulls: Array) -> Self:
        """`pulls` says how far each of the context words `rows` moved the vector."""
        shares: dict[str, float] = defaultdict(float)
        for row, share in zip(rows, pulls / (pulls.sum() or 1), strict=True):
            shares[space.words[row]] += float(share)
        return cls(vector, dict(sorted(shares.items(), key=lambda pair: -pair[1])))


class Learner(Protocol):
    def learn(self, sentences: Sequence[Sentence], rng: np.random.Generator) -> Learned:
        """Place the word that fills the slots. The space stays as it is."""


def known_words(space: Space, sentence: Sentence) -> tuple[Rows, Rows]:
    """The positions, and the rows in the space, of the context words that the space has."""
    found = [(at, space.row_of[w]) for at, w in enumerate(sentence) if w in space.row_of]
    pairs = np.array([pair for pair in found if sentence[pair[0]] != SLOT], dtype=np.intp)
    return pairs.reshape(-1, 2)[:, 0], pairs.reshape(-1, 2)[:, 1]


def context_rows(space: Space, sentences: Sequence[Sentence]) -> Rows:
    return known_words(space, tuple(word for sentence in sentences for word in sentence))[1]
