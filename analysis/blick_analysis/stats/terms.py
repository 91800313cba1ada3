"""Test one term, such as `order` or `order:timing`, in each cell that has the data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from blick_analysis.arrays import Booleans, Floats, Integers
from blick_analysis.formats.taxonomy import MATCHES
from blick_analysis.stats.contrasts import ALPHA, Test, compare, crossed, holm
from blick_analysis.stats.factors import Factor, combined
from blick_analysis.stats.trials import ALL_KINDS, AnsweredTrials

COINCIDENCE = "coincidence"
"""In place of a kind: basic-level choices after one example, less those after subordinate ones."""
# Where the examples leave a word's meaning open, and theories differ.
MAIN_CELLS = (("one", "basic"), ("subordinate", "basic"), (COINCIDENCE, "basic"))
FEWEST_PEOPLE = 3
_ALL_PAIRS_UP_TO = 4
_ASSOCIATED = 0.3  # Cramér's V


class Estimate(NamedTuple):
    """One level's mean or slope, with its t interval."""

    level: tuple[str, ...]
    n: int
    mean: float
    low: float
    high: float


class Pair(NamedTuple):
    levels: tuple[str, str]
    test: Test
    p_corrected: float


class Confound(NamedTuple):
    """Another factor that goes with the term, and the test with it held equal, if it can be."""

    factor: str
    test: Test | None

    @property
    def may_explain(self) -> bool:
        return self.test is None or not self.test.p < ALPHA


@dataclass
class Comparison:
    """`design` is `between`, `within` or `mixed`. With 1 as `contrasts`, the test is a t test."""

    kind: str
    match: str
    estimates: list[Estimate]
    test: Test
    people: int
    design: str
    contrasts: int
    pairs: list[Pair]
    p_by_rank: float = np.nan  # with a participant's covariate as ranks, which no outlier sways
    main: bool = False
    p_corrected: float = np.nan
    confound: Confound | None = None

    @property
    def differs(self) -> bool:
        explained = self.confound and self.confound.may_explain
        return self.p_corrected < ALPHA and not explained and not self.p_by_rank >= ALPHA

    @property
    def has_two_causes(self) -> bool:
        """The levels differ, but another factor always changes with them."""
        return self.p_corrected < ALPHA and self.confound is not None and not self.confound.test


@dataclass(frozen=True, eq=False)
class Term:
    """`outcome` is `choices`, `ratings` on a scale, or `typicality`: ratings with no examples."""

    factors: tuple[Factor, ...]
    trials: AnsweredTrials = field(repr=False)
    outcome: str
    origin: str

    @property
    def name(self) -> str:
        return ":".join(factor.name for factor in self.factors)

    @property
    def covariate(self) -> Factor | None:
        return next((factor for factor in self.factors if factor.values is not None), None)

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """The main ones are those of `MAIN_CELLS`, or else all.

        A covariate has only these: a line says little where nearly all rates are 0 or 1.
        """
        if not all(factor.levels for factor in self.factors):
            return []
        found = [one for cell, scores in self._cells() if (one := self._compared(cell, scores))]
        usual = [one for one in found if (one.kind, one.match) in MAIN_CELLS]
        for one in usual or found:
            one.main = True
        return (usual or found) if self.covariate else found

    @property
    def main(self) -> list[Comparison]:
        return [one for one in self.comparisons if one.main]

    @cached_property
    def by_person(self) -> Floats | None:
        """The covariate, if each person has one value of it."""
        if not self.covariate or self.covariate.within:
            return None
        values = np.full(len(self.trials.participants), np.nan)
        known = self.covariate.codes >= 0
        values[self.trials.person[known]] = np.asarray(self.covariate.values)[known]
        return values

    def scores_of(self, one: Comparison) -> Floats:
        """What `tested` took for this comparison: people × its levels × parts."""
        levels = list(product(*(factor.levels for factor in self._grouping)))
        places = [levels.index(estimate.level) for estimate in one.estimates]
        return self._scores(one.kind, self._grouping)[:, places, MATCHES.index(one.match)]

    def breakdown(self, kind: str, match: str) -> list[Estimate]:
        """The mean rate at every combination of levels, with a covariate in bins."""
        scores = self._scores(kind, self.factors, slopes=False)[..., MATCHES.index(match), :]
        levels = product(*(factor.levels for factor in self.factors))
        return [_estimate(level, scores[:, at], None) for at, level in enumerate(levels)]

    def find_confound(self, comparison: Comparison, others: Sequence[Factor]) -> Confound | None:
        """Of the other factors that go with this one, that which leaves it the least effect."""
        if len(self.factors) > 1:
            return None
        (factor,) = self.factors
        found = []
        for other in others:
            if other is not factor and other.levels and self._goes_with(other, comparison.kind):
                test = self._holding(other, comparison)
                # A factor that only subdivides this one, or groups it, is no rival to it.
                if test or len(other.levels) == len(factor.levels):
                    found.append(Confound(other.name, test))
        return max(found, key=lambda one: float(one.test.p) if one.test else 1, default=None)

    @property
    def _grouping(self) -> list[Factor]:
        return [factor for factor in self.factors if factor.values is None]

    def _cells(self) -> Iterator[tuple[tuple[str, str], Floats]]:
        kinds = [ALL_KINDS[kind] for kind in np.unique(self.trials.kinds)]
        for kind in kinds:
            scores = self._scores(kind, self._grouping)
            yield from (((kind, match), scores[:, :, at]) for at, match in enumerate(MATCHES))
        if {"one", "subordinate"} <= set(kinds):
            scores = self._scores(COINCIDENCE, self._grouping)
            yield (COINCIDENCE, "basic"), scores[:, :, MATCHES.index("basic")]

    def _scores(self, kind: str, factors: Sequence[Factor], *, slopes: bool = True) -> Floats:
        """People × levels × matches × parts. The coincidence effect has two parts, a rate one."""
        trials, covariate = self.trials, self.covariate
        codes, count = combined(factors, len(trials.person))
        if covariate:
            codes = np.where(covariate.codes >= 0, codes, -1)
        parts = []
        for part in ("subordinate", "one") if kind == COINCIDENCE else (kind,):
            levels = np.where(trials.kinds == ALL_KINDS.index(part), codes, -1)
            if slopes and covariate and covariate.within:
                parts.append(trials.slopes(np.asarray(covariate.values), levels, count))
            else:
                parts.append(trials.rates(levels, count))
        return np.stack(parts, axis=-1)

    def _compared(self, cell: tuple[str, str], scores: Floats) -> Comparison | None:
        factors = self._grouping
        enough = _enough(scores).reshape([len(factor.levels) for factor in factors])
        axes = range(len(factors))
        kept = [
            np.flatnonzero(np.moveaxis(enough, at, 0).reshape(enough.shape[at], -1).any(axis=1))
            for at in axes
        ]
        places = np.arange(enough.size).reshape(enough.shape)[np.ix_(*kept)].ravel()
        if any(len(levels) < 2 for levels in kept) or not enough.ravel()[places].all():
            return None
        scores, contrast = scores[:, places], crossed(*map(len, kept))
        test = tested(scores, contrast, self.by_person)
        if np.isnan(test.difference) and len(contrast) == 1:
            return None
        names = product(
            *([f.levels[at] for at in used] for f, used in zip(factors, kept, strict=True))
        )
        estimates = [
            _estimate(name, scores[:, at], self.by_person) for at, name in enumerate(names)
        ]
        has = (~np.isnan(scores)).reshape(len(scores), -1).sum(axis=1)
        design = "between" if has.max() == 1 else "mixed"
        design = "within" if (has[has > 0] == scores[0].size).all() else design
        pairs = self._pairs(scores, estimates) if len(factors) == 1 and len(contrast) > 1 else []
        found = Comparison(
            *cell, estimates, test, int((has > 0).sum()), design, len(contrast), pairs
        )
        if self.by_person is not None:
            ranks = np.asarray(pd.Series(self.by_person).rank(), dtype=float)
            found.p_by_rank = float(tested(scores, contrast, ranks).p)
        return found

    def _pairs(self, scores: Floats, estimates: list[Estimate]) -> list[Pair]:
        """Every pair of a few levels, and each of many against the first."""
        count = len(estimates)
        pairs = [p for p in combinations(range(count), 2) if count <= _ALL_PAIRS_UP_TO or not p[0]]
        tests = [tested(scores[:, pair], crossed(2), self.by_person) for pair in pairs]
        corrected = holm(np.array([test.p for test in tests]))
        return [
            Pair((estimates[a].level[0], estimates[b].level[0]), test, float(p))
            for (a, b), test, p in zip(pairs, tests, corrected, strict=True)
        ]

    def _goes_with(self, other: Factor, kind: str) -> bool:
        codes, count = combined([*self.factors, other], len(other.codes))
        kinds = ("one", "subordinate") if kind == COINCIDENCE else (kind,)
        used = (codes >= 0) & np.isin(self.trials.kinds, [ALL_KINDS.index(k) for k in kinds])
        table = np.bincount(codes[used], minlength=count).reshape(-1, len(other.levels))
        return _associated(table, len(np.unique(self.trials.person[used])))

    def _holding(self, other: Factor, comparison: Comparison) -> Test | None:
        """The test again within each level of the other factor that allows it, taken together."""
        scores = self._scores(comparison.kind, [*self._grouping, other])
        scores = scores[:, :, MATCHES.index(comparison.match)]
        sizes = (~np.isnan(scores)).sum(axis=0).min(axis=1).reshape(-1, len(other.levels))
        present = sizes.sum(axis=1) >= FEWEST_PEOPLE
        weights = sizes[present].min(axis=0)
        weights = weights * (weights >= FEWEST_PEOPLE)
        if not weights.any():
            return None
        among_present = crossed(*[int(present.sum())] * len(self._grouping))
        contrast = among_present @ np.eye(len(present))[present]
        return tested(scores, np.kron(contrast, weights / weights.sum()), self.by_person)


def _enough(scores: Floats) -> Booleans:
    return np.asarray((~np.isnan(scores)).sum(axis=0).min(axis=1) >= FEWEST_PEOPLE)


def tested(scores: Floats, contrast: Floats, covariate: Floats | None) -> Test:
    """`scores` is people × levels × parts. Of two parts, the second less the first counts."""
    parts = crossed(2) if scores.shape[-1] == 2 else crossed()
    crossing = np.asarray(np.kron(contrast, parts), dtype=float)
    return compare(scores.reshape(*scores.shape[:-2], -1), crossing, covariate)


def _estimate(level: tuple[str, ...], scores: Floats, covariate: Floats | None) -> Estimate:
    found = tested(scores[:, None], crossed(), covariate)
    people = int((~np.isnan(scores)).any(axis=1).sum())
    return Estimate(level, people, float(found.difference), float(found.low), float(found.high))


def _associated(table: Integers, people: int) -> bool:
    """Strongly, and by more than the chance imbalance among so many people."""
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    if min(table.shape) < 2:
        return False
    phi_squared = (table**2 / np.outer(table.sum(axis=1), table.sum(axis=0))).sum() - 1
    freedom = (table.shape[0] - 1) * (table.shape[1] - 1)
    strong = phi_squared / (min(table.shape) - 1) >= _ASSOCIATED**2
    return bool(strong and chdtrc(freedom, people * phi_squared) < ALPHA / 5)
