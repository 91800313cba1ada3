"""Similarity ratings as arrays: who rated which pair, and how."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from blick_analysis.arrays import Floats, Integers
from blick_analysis.dataset.rating_files import MOST_OBJECTS
from blick_analysis.formats.errors import InputError


@dataclass(frozen=True, eq=False)
class Judgments:
    """Raters are numbered from 0, and pairs of `objects` objects in SciPy's condensed order."""

    rater: Integers
    pair: Integers
    rating: Floats
    objects: int

    @cached_property
    def per_rater(self) -> Integers:
        return np.bincount(self.rater)

    @property
    def pairs(self) -> int:
        return self.objects * (self.objects - 1) // 2

    def pair_sums(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.pair, values, self.pairs), dtype=float)

    def rater_means(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.rater, values) / self.per_rater)

    def centred(self, values: Floats) -> Floats:
        return values - self.rater_means(values)[self.rater]

    def rater_spreads(self, values: Floats) -> Floats:
        return np.sqrt(self.rater_means(self.centred(values) ** 2))


def judgments_of(ratings: pd.DataFrame) -> tuple[Judgments, tuple[str, ...]]:
    """The judgments, in an order that does not depend on the rows', and the rated objects."""
    ratings = ratings[ratings["object_a"] != ratings["object_b"]]
    if ratings.empty:
        raise InputError("There are no ratings to build a tree from.")
    objects = sorted_names({*ratings["object_a"].unique(), *ratings["object_b"].unique()})
    names, size = pd.Index(objects, dtype=object), len(objects)
    a, b = (names.get_indexer(pd.Index(ratings[side])) for side in ("object_a", "object_b"))
    a, b = np.minimum(a, b), np.maximum(a, b)
    pair = size * a - a * (a + 1) // 2 + b - a - 1
    rater = pd.factorize(ratings["participant"], sort=True)[0]
    rating = ratings["rating"].to_numpy(float)
    order = np.lexsort((rating, pair, rater))
    return Judgments(rater[order], pair[order], rating[order], size), objects


def sorted_names(names: Iterable[str]) -> tuple[str, ...]:
    objects = tuple(sorted(names))
    if not 2 <= len(objects) <= MOST_OBJECTS:
        raise InputError(f"A tree needs 2 to {MOST_OBJECTS:,} objects, not {len(objects):,}.")
    return objects
