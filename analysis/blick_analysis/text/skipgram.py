"""`w2v` and `nonce2vec`: go on training a skip-gram model, moving the new word's vector alone."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from blick_analysis.formats.errors import InputError
from blick_analysis.text.context import Learned, context_rows, known_words
from blick_analysis.text.space import Array, Rows, Space
from blick_analysis.text.tokens import SLOT, Sentence

LOWEST_RATE = 0.0001


class SkipGram:
    """The parts of skip-gram with negative sampling (Mikolov et al., 2013) that both share."""

    def __init__(self, space: Space, hidden: Collection[str], learner: str) -> None:
        if space.output_weights is None or space.counts is None:
            raise InputError(
                f"The learner `{learner}` goes on training a skip-gram model, so it needs that "
                f"model's output weights and word counts, which {space.name} lacks. "
                "`blick text train CORPUS` makes a space that has them."
            )
        self.space, self.output_weights, self.counts = space, space.output_weights, space.counts
        self.tokens = float(self.counts.sum())
        noise = self.counts**0.75 * space.visible(hidden)
        self._noise = noise.cumsum()

    def keep_probability(self, rows: Rows, threshold: float) -> Array:
        """p = min(1, (√(c/T) + 1)·T/c), for a word seen c times."""
        ratio = self.counts[rows] / threshold
        chance: Array = np.minimum(1, (np.sqrt(ratio) + 1) / ratio)
        return chance

    def pairs(self, sentence: Sentence, kept: Rows, window: int, rng: np.random.Generator) -> Rows:
        """The rows of the words paired with a slot, once only the positions `kept` are left.

        As in word2vec, each slot's window is drawn afresh, from 1 to `window`.
        """
        positions = set(kept.tolist())
        left = [word for at, word in enumerate(sentence) if word == SLOT or at in positions]
        paired = []
        for at in (at for at, word in enumerate(left) if word == SLOT):
            reach = int(rng.integers(1, window + 1))
            paired += [word for word in left[max(0, at - reach) : at + reach + 1] if word != SLOT]
        return np.array([self.space.row_of[word] for word in paired], dtype=np.intp)

    def step(self, vector: Array, row: int, negatives: int, rng: np.random.Generator) -> Array:
        """The gradient that makes `vector` predict the word `row` and not a few random words."""
        noise = np.searchsorted(self._noise, rng.random(negatives) * self._noise[-1])
        outputs = self.output_weights[[row, *noise[noise != row]]]
        errors = -(1 + np.tanh(outputs @ vector / 2)) / 2  # the logistic, without overflow
        errors[0] += 1
        gradient: Array = errors @ outputs
        return gradient


class Word2Vec:
    """Ordinary skip-gram updates on a random vector, with the usual cautious settings."""

    RATE, WINDOW, NEGATIVES, EPOCHS, SAMPLE = 0.025, 5, 5, 5, 0.001

    def __init__(self, space: Space, hidden: Collection[str] = ()) -> None:
        self.model = SkipGram(space, hidden, "w2v")

    def learn(self, sentences: Sequence[Sentence], rng: np.random.Generator) -> Learned:
        model, space = self.model, self.model.space
        size = space.directions.shape[1]
        vector = rng.uniform(-1, 1, size) / size
        moved, pulls = [], []
        for epoch in range(self.EPOCHS):
            rate = self.RATE - (self.RATE - LOWEST_RATE) * epoch / self.EPOCHS
            for sentence in sentences:
                positions, rows = known_words(space, sentence)
                chance = model.keep_probability(rows, self.SAMPLE * model.tokens)
                kept = positions[rng.random(len(rows)) < chance]
                for row in model.pairs(sentence, kept, self.WINDOW, rng):
                    change = rate * model.step(vector, row, self.NEGATIVES, rng)
                    vector += change
                    moved.append(row)
                    pulls.append(np.linalg.norm(change))
        return Learned.of(vector, space, np.array(moved, dtype=np.intp), np.array(pulls))


@dataclass(frozen=True)
class Risk:
    """Nonce2Vec's settings. All but `sample_per_token` are the published ones."""

    rate: float = 1.0  # α
    rate_decay: float = 70.0  # λ
    window: int = 15
    window_decay: int = 5
    smallest_window: int = 3
    negatives: int = 3
    sample_per_token: float = 20 / 12e6  # `sample` has to grow with the corpus
    sample_decay: float = 1.9


class Nonce2Vec:
    """High-risk learning (Herbelot & Baroni, 2017): start from a sum, take large steps, and
    grow more careful with each pair and each sentence."""

    def __init__(
        self, space: Space, hidden: Collection[str] = (), risk: Risk | None = None
    ) -> None:
        self.model = SkipGram(space, hidden, "nonce2vec")
        self.risk = risk or Risk()
        # In a toy corpus every word is frequent, and without a floor none would be kept.
        self._lowest_threshold = float(np.median(self.model.counts)) / 2

    def threshold(self, sentences: Sequence[Sentence]) -> float:
        """T = `sample` × the tokens in the examples."""
        sample = self.risk.sample_per_token * self.model.tokens
        return max(sample * sum(map(len, sentences)), self._lowest_threshold)

    def starting_words(self, sentences: Sequence[Sentence], rng: np.random.Generator) -> Rows:
        """A subsample of the distinct context words, or all of them if it would be empty."""
        rows = np.unique(context_rows(self.model.space, sentences))
        kept = rng.random(len(rows)) < self.model.keep_probability(rows, self.threshold(sentences))
        return rows[kept] if kept.any() else rows

    def learn(self, sentences: Sequence[Sentence], rng: np.random.Generator) -> Learned:
        model, space, risk = self.model, self.model.space, self.risk
        start = self.starting_words(sentences, rng)
        vector = space.vectors(start).sum(axis=0, dtype=float)
        moved, pulls = list(start), list(space.lengths[start])
        threshold = self.threshold(sentences)
        for seen, sentence in enumerate(sentences):
            positions, rows = known_words(space, sentence)
            chance = model.keep_probability(rows, threshold) * risk.sample_decay**-seen
            kept = positions[rng.random(len(rows)) < chance]
            window = max(risk.window - seen * risk.window_decay, risk.smallest_window)
            for earlier, row in enumerate(model.pairs(sentence, kept, window, rng)):
                rate = max(risk.rate * math.exp(-earlier / risk.rate_decay), LOWEST_RATE)
                change = rate * model.step(vector, row, risk.negatives, rng)
                vector += change
                moved.append(row)
                pulls.append(np.linalg.norm(change))
        return Learned.of(vector, space, np.array(moved, dtype=np.intp), np.array(pulls))
