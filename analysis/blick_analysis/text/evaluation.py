"""Score a learner on the definitional and the chimera task."""

import zlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from blick_analysis.bootstrap import DRAWS, interval
from blick_analysis.text.context import Learner, context_rows
from blick_analysis.text.space import Array, Rows, Space
from blick_analysis.text.tasks import Chimera, Definition
from blick_analysis.text.tokens import SLOT, Sentence


def learn_each(learner: Learner, examples: Sequence[Sequence[Sentence]], seed: int) -> Array:
    """Each item's random numbers follow from its own text, so the items' order does not matter."""
    progress = tqdm(examples, "Learning", delay=2, leave=False, disable=None)
    return np.array([learner.learn(item, generator(item, seed)).vector for item in progress])


def generator(sentences: Sequence[Sentence], seed: int) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(ascii(tuple(sentences)).encode())])


def definition_ranks(
    learner: Learner, space: Space, definitions: Sequence[Definition], seed: int
) -> Rows:
    """The rank of each word's true vector among the neighbours of the learned one."""
    vectors = learn_each(learner, [[definition.sentence] for definition in definitions], seed)
    return space.ranks(vectors, [definition.word for definition in definitions])


def probe_cosines(
    learner: Learner, space: Space, chimeras: Sequence[Chimera], seed: int
) -> list[dict[str, float]]:
    """For each item, the learned vector's cosine to each probe that the space has."""
    vectors = learn_each(learner, [chimera.sentences for chimera in chimeras], seed)
    cosines = []
    for vector, chimera in zip(vectors, chimeras, strict=True):
        probes = [probe for probe in chimera.ratings if probe in space.row_of]
        cosines.append(dict(zip(probes, space.cosines(vector, probes).tolist(), strict=True)))
    return cosines


def agreement(cosines: dict[str, float], chimera: Chimera) -> float:
    return spearman(list(cosines.values()), [chimera.ratings[probe] for probe in cosines])


def spearman(first: ArrayLike, second: ArrayLike) -> float:
    """Spearman's ρ with average ranks for ties, and 0 where it is undefined."""
    a, b = _centred_ranks(first), _centred_ranks(second)
    spread = np.sqrt((a @ a) * (b @ b))
    return float(a @ b / spread) if spread else 0.0


def _centred_ranks(values: ArrayLike) -> Array:
    _, which, ties = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Array = (ties.cumsum() - (ties - 1) / 2)[which] - (len(which) + 1) / 2
    return ranks


def estimate(
    name: str, items: ArrayLike, statistic: Callable[[Any], Any], seed: int
) -> dict[str, Any]:
    """A statistic of the rows of `items`, and its 95% interval from resampling them."""
    rows, rng = np.asarray(items), np.random.default_rng(seed)
    draws = [statistic(rows[rng.integers(len(rows), size=len(rows))]) for _ in range(DRAWS)]
    # Resampling one item gives that item again, which is no measure of uncertainty.
    bounds = interval(np.array(draws, dtype=float)) if len(rows) > 1 else (np.nan, np.nan)
    return {name: float(statistic(rows)), f"{name}_interval": list(bounds)}


def mean_rho(rhos: ArrayLike, items: ArrayLike, seed: int) -> dict[str, Any]:
    """The scores of one item, read at several lengths, are resampled together."""
    _, which = np.unique(items, return_inverse=True)
    totals = np.column_stack([np.bincount(which, np.asarray(rhos)), np.bincount(which)])
    return estimate("rho", totals, lambda rows: rows[:, 0].sum() / rows[:, 1].sum(), seed)


def context_coverage(space: Space, sentences: Sequence[Sentence]) -> float:
    """The share of context words that the space has."""
    words = sum(word != SLOT for sentence in sentences for word in sentence)
    return len(context_rows(space, sentences)) / max(1, words)
