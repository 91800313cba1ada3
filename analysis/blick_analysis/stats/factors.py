"""What trials can be compared by: a participant's column, a trial's, or a trait of the examples."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from blick_analysis.arrays import Floats, Integers
from blick_analysis.dataset.frames import convert
from blick_analysis.dataset.selection import comparable
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.evidence import EVIDENCE_COLUMNS
from blick_analysis.formats.tables import MISSING, column_name
from blick_analysis.formats.wording import listing
from blick_analysis.stats.trials import AnsweredTrials, ExampleSet

MOST_LEVELS = 60
BLANK = "(blank)"
TRAITS = tuple(ExampleSet(()).traits)
# For data sets that do not declare their factors: other labs', and those of version 0.1.0.
# Each has the words for one of its levels.
USUAL_FACTORS = {
    "order": "{}",
    "timing": "{}",
    "blocking": "{} trials",
    "labels": "{} words",
    "sampling": "{} picks",
}
_MANY_VALUES, _FEW_VALUES, _PEOPLE_FOR_A_LEVEL = 12, 4, 4
_BINS = 5
_MOST_UNASKED_LEVELS = 8
_NO_CONDITIONS = {
    *("participant", "trial", "word", "contrast_word", "teacher_examples", "example_kind"),
    *("match", "step", "block", "prompt", "points", "position", "click_order", *EVIDENCE_COLUMNS),
}
_FIRST_LEVELS = ("none", "no")


@dataclass(frozen=True, eq=False)
class Factor:
    """`codes` gives each trial's level, or −1. A covariate has `values`, and bins as its levels.

    `origin` is `asked`, `design` for the study's own factors, or `found` for what else varies.
    """

    name: str
    levels: list[str]
    codes: Integers
    within: bool
    values: Floats | None = None
    origin: str = "asked"

    def varies(self, kinds: Integers) -> bool:
        """Among trials of one kind, other than −1: a difference between kinds is no pooling."""
        seen = (self.codes >= 0) & (kinds >= 0)
        pairs = np.unique((kinds * len(self.levels) + self.codes)[seen])
        return len(pairs) > len(np.unique(kinds[seen]))


def declared_factors(study: Mapping[str, Any]) -> dict[str, list[str]]:
    """The factors that study.json lists, each with its levels in order."""
    listed = study.get("factors")
    return {
        column_name(str(factor["name"])): [str(level) for level in factor["levels"]]
        for factor in (listed if isinstance(listed, list) else ())
        if isinstance(factor, dict) and "name" in factor and isinstance(factor.get("levels"), list)
    }


def factors_of(
    trials: AnsweredTrials,
    participants: pd.DataFrame,
    asked: Sequence[str],
    study: Mapping[str, Any],
    *,
    only_asked: bool = False,
) -> list[Factor]:
    """Those asked for that these trials have, then the design's, then whatever else varies."""
    people = participants.set_index("participant").loc[trials.participants]
    declared = declared_factors(study)

    def read(name: str) -> Factor | None:
        if name in people:
            cells = people[name].iloc[trials.person]
        elif name in trials.conditions:
            cells = trials.conditions[name]
        elif name in TRAITS:
            cells = pd.Series([one.traits[name] for one in trials.example_sets]).iloc[trials.shown]
        else:
            return None
        return _factor(name, cells, trials.person, declared.get(name))

    factors = [_checked(factor) for factor in map(read, asked) if factor]
    for name in () if only_asked else _unasked(trials, people, declared):
        factor = None if any(name == known.name for known in factors) else read(name)
        if not factor or not factor.varies(trials.kinds):
            continue
        if name in declared and len(factor.levels) <= MOST_LEVELS:
            factors.append(replace(factor, origin="design"))
        elif name in TRAITS:
            if not any(_fixes(known, factor, trials.kinds) for known in factors):
                factors.append(replace(factor, origin="found"))
        elif len(factor.levels) <= _MOST_UNASKED_LEVELS and factor.values is None:
            factors.append(replace(factor, origin="found"))
    return factors


def combined(factors: Sequence[Factor], trials: int) -> tuple[Integers, int]:
    """Each trial's combination of levels, in C order or −1; and the number of combinations."""
    codes, count = np.zeros(trials, dtype=np.intp), 1
    for factor in factors:
        known = (codes >= 0) & (factor.codes >= 0)
        codes = np.where(known, codes * len(factor.levels) + factor.codes, -1)
        count *= len(factor.levels)
    return codes, count


def _unasked(
    trials: AnsweredTrials, people: pd.DataFrame, declared: Mapping[str, Any]
) -> Iterator[str]:
    yield from declared
    yield from (name for name in (*USUAL_FACTORS, "version", "study") if name in people)
    for name in map(str, trials.conditions):
        if name not in _NO_CONDITIONS and not name.endswith("_ms") and name not in people:
            yield name
    yield from TRAITS


def _factor(
    name: str, cells: "pd.Series[Any]", person: Integers, declared: list[str] | None
) -> Factor:
    code, distinct = pd.factorize(convert(cells, str, object), sort=True)
    keys = [None if text in MISSING else comparable(text) for text in distinct]
    spelt = dict(zip(reversed(keys), reversed(distinct), strict=True))
    if len(spelt) == 2 and None in spelt and not any(isinstance(key, float) for key in keys):
        # One value and blanks, as for a box that was ticked or not.
        keys, spelt[""] = ["" if key is None else key for key in keys], BLANK
    spelt.pop(None, None)
    first = [comparable(level) for level in (*(declared or ()), *_FIRST_LEVELS)]
    order = sorted(
        spelt, key=lambda k: (first.index(k) if k in first else len(first), isinstance(k, str), k)
    )
    place = {key: position for position, key in enumerate(order)}
    codes = np.array([place.get(key, -1) for key in keys])[code]
    seen = codes >= 0
    within = len(pd.unique((person * len(order) + codes)[seen])) > len(pd.unique(person[seen]))
    factor = Factor(name, [spelt[key] for key in order], codes, within)

    few_each = not within and person.max() + 1 < _PEOPLE_FOR_A_LEVEL * len(order)
    many = len(order) > (_FEW_VALUES if few_each else _MANY_VALUES) or name == "trial"
    labels = declared or name in ("version", "experiment")
    if many and not labels and all(isinstance(key, float) for key in order):
        return _covariate(factor, np.array([*order, np.nan], dtype=float)[codes])
    return factor


def _covariate(factor: Factor, values: Floats) -> Factor:
    known = ~np.isnan(values)
    edges = np.quantile(values[known], np.arange(1, _BINS) / _BINS, method="lower")
    bins, codes = np.unique(edges.searchsorted(values[known]), return_inverse=True)
    spans = [values[known][codes == at] for at in range(len(bins))]
    levels = [" to ".join(dict.fromkeys([f"{s.min():g}", f"{s.max():g}"])) for s in spans]
    binned = np.full(len(values), -1)
    binned[known] = codes
    return replace(factor, levels=levels, codes=binned, values=values)


def _checked(factor: Factor) -> Factor:
    words = [level for level in factor.levels if isinstance(comparable(level), str)]
    numbers = len(factor.levels) - len(words)
    if factor.values is None and words and numbers > max(_MANY_VALUES, 2 * len(words)):
        raise InputError(
            f"{factor.name} has {numbers:,} different numbers, but also "
            f"{listing(map(repr, words), 3)}. To use it as a covariate, correct or empty those "
            f"cells, or leave them out with --where '{factor.name}!={words[0]}'."
        )
    if len(factor.levels) > MOST_LEVELS:
        raise InputError(
            f"{factor.name} has {len(factor.levels):,} values that are not all numbers, and at "
            f"most {MOST_LEVELS} groups can be compared. Add a column with fewer groups."
        )
    return factor


def _fixes(factor: Factor, other: Factor, kinds: Integers) -> bool:
    """Whether a trial's kind and level of the one tell its level of the other."""
    cells = kinds * (len(factor.levels) + 1) + factor.codes + 1
    return len(np.unique(cells * len(other.levels) + other.codes)) == len(np.unique(cells))
