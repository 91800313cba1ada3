"""`ours` and `weighted`: a weighted mean of the context, corrected by what definitions teach.

The settings were chosen by leave-one-out on the 700 training definitions, and checked on the
training chimeras.
"""

from collections.abc import Collection, Sequence

import numpy as np

from blick_analysis.text.context import Learned, known_words
from blick_analysis.text.encoder import Encoder
from blick_analysis.text.space import Array, Rows, Space, unit
from blick_analysis.text.tasks import Definition
from blick_analysis.text.tokens import SLOT, Sentence

SMOOTHING = 3e-4  # a word counts a / (a + its frequency)
REACH = 25  # and less by a factor e for each so many words between it and a slot
WHITENING = 0.6
TRANSLATION_WORDS = 10_000


class Weighted:
    """Needs nothing but the space."""

    def __init__(self, space: Space, hidden: Collection[str] = ()) -> None:
        self.space = space
        visible = space.visible(hidden)
        self._rarity = SMOOTHING / (SMOOTHING + space.frequencies)
        # What the weighted mean of any text looks like, and so says nothing about this word.
        usual = space.frequencies * self._rarity * visible
        scaled = (usual * space.lengths / (usual.sum() or 1)).astype(np.float32)
        self._background = scaled @ space.directions
        sample = np.flatnonzero(visible)[:: max(1, len(visible) // 50_000)]
        self._whitening = whitening(space.directions[sample])

    def learn(self, sentences: Sequence[Sentence], rng: np.random.Generator) -> Learned:
        rows, weights = self.weights(sentences)
        vector = np.zeros(len(self._background))
        if len(rows):
            vector = self.estimate(sentences) @ self._whitening
        return Learned.of(vector, self.space, rows, weights * self.space.lengths[rows])

    def estimate(self, sentences: Sequence[Sentence]) -> Array:
        """The direction in which this context differs from any other."""
        rows, weights = self.weights(sentences)
        return unit(weights @ self.space.vectors(rows) / (weights.sum() or 1) - self._background)

    def weights(self, sentences: Sequence[Sentence]) -> tuple[Rows, Array]:
        """Rare words and words near a slot count most. Saying a word twice counts √2 times."""
        all_rows, all_weights = [np.zeros(0, dtype=np.intp)], [np.zeros(0)]
        for sentence in sentences:
            positions, rows = known_words(self.space, sentence)
            _, which, repeats = np.unique(rows, return_inverse=True, return_counts=True)
            nearness = np.exp(-_distances(sentence, positions) / REACH)
            all_rows.append(rows)
            all_weights.append(self._rarity[rows] * nearness / np.sqrt(repeats[which]))
        return np.concatenate(all_rows), np.concatenate(all_weights)


class Fitted(Weighted):
    """Adds a ridge regression for what the weighted mean gets wrong on known definitions.

    With an encoder, the first guess also has the sentence vector, carried into the space by a
    map that is fitted on common words, and the regression reads both vectors.
    """

    def __init__(
        self,
        space: Space,
        hidden: Collection[str],
        definitions: Sequence[Definition],
        encoder: Encoder | None,
    ) -> None:
        super().__init__(space, hidden)
        self._encoder = encoder
        sentences = [definition.sentence for definition in definitions]
        means = np.array([Weighted.estimate(self, [sentence]) for sentence in sentences])
        encoded = None
        if encoder:
            encoded = encoder(sentences)
            # Shrunk a little, so that a handful of definitions is not its own centre.
            self._usual_sentence = encoded.sum(axis=0) / (len(encoded) + 5)
            self._translation = translation(space, hidden, encoder)
        guesses, features = self._first_guesses(means, encoded)
        truths = space.directions[[space.row_of[definition.word] for definition in definitions]]
        self._correction = ridge(features, truths - guesses, penalty=2)

    def estimate(self, sentences: Sequence[Sentence]) -> Array:
        encoded = unit(self._encoder(sentences).sum(axis=0))[None] if self._encoder else None
        guesses, features = self._first_guesses(super().estimate(sentences)[None], encoded)
        corrected: Array = (guesses + features @ self._correction)[0]
        return corrected

    def _first_guesses(self, means: Array, encoded: Array | None) -> tuple[Array, Array]:
        """A guess for each context, and the features from which its error is predicted."""
        intercept = np.ones((len(means), 1))
        if encoded is None:
            return 0.7 * means, np.hstack([means, intercept])
        centred = unit(encoded - self._usual_sentence)
        guesses = 0.55 * means + 0.45 * unit(centred @ self._translation)
        return guesses, np.hstack([0.4**0.5 * means, 0.6**0.5 * centred, intercept])


def translation(space: Space, hidden: Collection[str], encoder: Encoder) -> Array:
    """The linear map from the encoder's vectors to the space's, over the commonest words."""
    common = np.argsort(-space.frequencies, kind="stable")[:TRANSLATION_WORDS]
    # Hidden words are dropped after encoding, so that one cached encoding serves every run.
    shown = space.visible(hidden)[common]
    sources = encoder([(space.words[row],) for row in common])[shown]
    targets = space.directions[common[shown]]
    return ridge(sources - sources.mean(axis=0), targets - targets.mean(axis=0), penalty=5)


def whitening(directions: Array) -> Array:
    """Turns down the axes on which all words vary most, and which so tell them apart least."""
    variances, axes = np.linalg.eigh((directions.T @ directions).astype(float))
    matrix: Array = axes * (variances / (variances.mean() or 1) + 0.05) ** -WHITENING @ axes.T
    return matrix


def ridge(inputs: Array, outputs: Array, penalty: float) -> Array:
    gram = inputs.T @ inputs + penalty * np.eye(inputs.shape[1])
    return np.linalg.solve(gram, inputs.T @ outputs)


def _distances(sentence: Sentence, positions: Rows) -> Array:
    """How far each position is from the nearest slot; 0 in a sentence that has none."""
    slots = np.array([-np.inf, *(at for at, word in enumerate(sentence) if word == SLOT), np.inf])
    following = np.searchsorted(slots, positions)
    nearest = np.minimum(positions - slots[following - 1], slots[following] - positions)
    return np.where(np.isinf(nearest), 0, nearest)
