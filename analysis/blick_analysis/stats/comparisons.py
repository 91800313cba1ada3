"""Every comparison of conditions in a data set, corrected for their number."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from blick_analysis.stats.contrasts import ALPHA, Test, holm
from blick_analysis.stats.factors import MOST_LEVELS, Factor, declared_factors, factors_of
from blick_analysis.stats.terms import Comparison, Term
from blick_analysis.stats.trials import AnsweredTrials

MOST_ASKED = 6
_HIGHEST_ORDER = 3


@dataclass(frozen=True)
class Comparisons:
    """`factors` are by outcome. `untested` are the terms that no cell has enough people for."""

    factors: dict[str, list[Factor]]
    terms: list[Term]
    untested: list[Term]

    def __iter__(self) -> Iterator[tuple[Term, Comparison]]:
        return ((term, one) for term in self.terms for one in term.comparisons)

    @property
    def counts(self) -> dict[str, int]:
        """The tests that were made. Where nobody varies at all, a cell may have none."""
        made = [one for _, one in self if not np.isnan(one.test.p)]
        return {
            "main": sum(one.main for one in made),
            "other_cells": sum(not one.main for one in made),
            "pairs": sum(len(one.pairs) for one in made),
        }

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        tests, levels = [], []
        for term, one in self:
            place = _place(term, one)
            tests.append(place | _tested(term, one))
            tests += [
                place | {"pair": " less ".join(levels[::-1]), **_numbers(test), "p_corrected": p}
                for levels, test, p in one.pairs
            ]
            levels += [place | e._asdict() | {"level": ":".join(e.level)} for e in one.estimates]
        return {"comparisons": pd.DataFrame(tests), "comparison_levels": pd.DataFrame(levels)}

    def to_json(self) -> list[dict[str, Any]]:
        def with_interval(entry: dict[str, Any]) -> dict[str, Any]:
            return {"interval": [entry.pop("low"), entry.pop("high")], **entry}

        return [
            _place(term, one)
            | {
                "levels": [":".join(each.level) for each in one.estimates if each.level],
                "means": [each.mean for each in one.estimates if each.level],
                "n": [each.n for each in one.estimates],
                **with_interval(_tested(term, one)),
                "pairs": [
                    with_interval({"levels": levels, **_numbers(test), "p_corrected": p})
                    for levels, test, p in one.pairs
                ],
            }
            for term, one in self
        ]


def compare_conditions(
    outcomes: Mapping[str, AnsweredTrials],
    participants: pd.DataFrame,
    asked: Sequence[str],
    study: Mapping[str, Any],
) -> Comparisons:
    """The columns asked for, the study's own factors and whatever else would be pooled unseen."""
    factors = {name: factors_of(t, participants, asked, study) for name, t in outcomes.items()}
    if "typicality" in factors:  # Its trials ask about different objects, which is no effect.
        factors["typicality"] = [
            f for f in factors["typicality"] if f.origin == "asked" or not f.within
        ]
    declared = declared_factors(study)
    terms = [
        Term(crossing, outcomes[outcome], outcome, origin)
        for outcome, varying in factors.items()
        for crossing, origin in crossings(varying, declared)
    ]
    found = Comparisons(
        factors, [t for t in terms if t.comparisons], [t for t in terms if not t.comparisons]
    )
    # What was asked for is a family of its own, so that unasked checks cost it no power.
    for is_asked in (True, False):
        family = [one for term, one in found if (term.origin == "asked") == is_asked]
        for members in (family, [one for one in family if one.main]):
            for one, p in zip(members, holm(np.array([o.test.p for o in members])), strict=True):
                one.p_corrected = float(p)
    for term, one in found:
        if one.test.p < ALPHA:
            one.confound = term.find_confound(one, factors[term.outcome])
    return found


def name_of_test(term: Term, one: Comparison) -> str:
    if np.isnan(one.test.statistic):
        return "sign test" if one.contrasts == 1 else "no test"
    if one.contrasts > 1:
        return "Welch's F" if one.design == "between" else "Welch-James F"
    if term.covariate and len(term.factors) == 1:
        return "t"
    paired = one.design == "within"
    partly = one.design == "mixed" and one.people < sum(each.n for each in one.estimates)
    return "paired t" if paired else "partly paired t" if partly else "Welch's t"


def crossings(
    factors: Sequence[Factor], declared: Mapping[str, Any]
) -> list[tuple[tuple[Factor, ...], str]]:
    """The terms to test, each with its origin."""
    asked = [factor for factor in factors if factor.origin == "asked"]
    found = {c: "asked" for size in range(_HIGHEST_ORDER) for c in combinations(asked, size + 1)}
    for factor in factors:
        found.setdefault((factor,), factor.origin)
    for pair in combinations([factor for factor in factors if factor.name in declared], 2):
        found.setdefault(pair, "design")
    return [
        (crossing, origin)
        for crossing, origin in found.items()
        if sum(factor.values is not None for factor in crossing) < 2
        and prod(len(factor.levels) for factor in crossing) <= MOST_LEVELS
    ]


def _place(term: Term, one: Comparison) -> dict[str, Any]:
    cell = (None, None) if term.outcome == "typicality" else (one.kind, one.match)
    return {"term": term.name, "outcome": term.outcome, "kind": cell[0], "match": cell[1]}


def _tested(term: Term, one: Comparison) -> dict[str, Any]:
    return {
        "origin": term.origin,
        "main": one.main,
        "covariate": term.covariate.name if term.covariate else None,
        "test": name_of_test(term, one),
        "people": one.people,
        "contrasts": one.contrasts,
        **_numbers(one.test),
        "p_corrected": one.p_corrected,
        "p_by_rank": one.p_by_rank,
        "clear": one.differs,
        "goes_with": one.confound.factor if one.confound else None,
        "p_held_equal": one.confound.test.p if one.confound and one.confound.test else np.nan,
    }


def _numbers(test: Test) -> dict[str, float]:
    return {name: float(value) for name, value in test._asdict().items()}
