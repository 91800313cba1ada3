"""The trial table of a study without `trials.csv`, from its taxonomy and its listed example sets.

The built-in factors that arrange the trials act here, and nowhere else.
"""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from blick.study.definition import Study
from blick.study.factors import BUILT_IN_FACTORS
from blick.study.memory import per_study
from blick.study.trial_table import COLUMNS, TrialRow
from blick_analysis.formats.spreadsheet import escape
from blick_analysis.formats.taxonomy import LEVELS, example_kind, match_level


@dataclass(frozen=True)
class DerivedExamples:
    examples: tuple[str, ...]
    kind: str
    domain: str


def _example_set(study: Study, examples: list[str]) -> DerivedExamples:
    items = [study.objects[name] for name in examples]
    return DerivedExamples(tuple(examples), example_kind(items), items[0].superordinate)


def matching(study: Study, names: Sequence[str], level: str, example: str) -> list[str]:
    """Those of `names` whose lowest level in common with `example` is `level`."""
    examples = [study.objects[example]]
    return [
        name
        for name in names
        if name != example and match_level(study.objects[name], examples) == level
    ]


def derived_sets(study: Study) -> list[DerivedExamples]:
    """For each domain, its first example alone and with partners at each level that has any.

    The first example is the domain's first training object among those with the most categories.
    """
    domains: dict[str, list[str]] = {}
    for name in study.names_in("training"):
        if domain := study.objects[name].superordinate:
            domains.setdefault(domain, []).append(name)
    sets = []
    for names in domains.values():
        first = max(names, key=lambda n: sum(bool(getattr(study.objects[n], at)) for at in LEVELS))
        sets.append(_example_set(study, [first]))
        for level in LEVELS:
            if partners := matching(study, names, level, first):
                examples = [first, *partners][: study.settings.trials.examples]
                sets.append(_example_set(study, examples))
    return sets


def main_and_further_sets(study: Study) -> tuple[list[DerivedExamples], list[DerivedExamples]]:
    """The sets that the factors arrange, and the listed ones that follow them."""
    listed = [_example_set(study, examples) for examples in study.settings.trials.listed]
    return (derived_sets(study), listed) if study.settings.trials.derived else (listed, [])


@per_study
def trial_table(study: Study) -> tuple[TrialRow, ...]:
    """Every study's trials: the lab's rows, or else the derived ones of each arrangement."""
    if study.trials or not study.objects:
        return study.trials
    main, further = main_and_further_sets(study)
    arranging = {
        name: levels
        for name, levels in study.settings.factors
        if name in BUILT_IN_FACTORS and BUILT_IN_FACTORS[name].reach == "derived trials"
    }
    changed = [name for name in arranging if arranging[name] != BUILT_IN_FACTORS[name].default]
    rows = []
    for levels in product(*arranging.values()):
        conditions = dict(zip(arranging, levels, strict=True))
        limits = {name: (conditions[name],) for name in changed}
        for each, place in _arranged(main, conditions):
            shared = conditions["labels"] == "same" and each.kind in ("one", "subordinate")
            rows.append(_row(study, each, word=each.examples[0] * shared, levels=limits, **place))
    return (*rows, *(_row(study, each, block="listed") for each in further))


def _arranged(
    sets: list[DerivedExamples], conditions: Mapping[str, str]
) -> Iterator[tuple[DerivedExamples, dict[str, str]]]:
    if conditions["example_sets"] == "one":
        yield from ((each, {"block": "opening"}) for each in sets if each.kind == "one")
    elif conditions["example_sets"] == "three":
        for each in sets:
            if each.kind != "one":
                yield each, {"block": "opening", "one_of": f"{each.domain} sets".strip()}
    else:
        opening = "one" if conditions["order"] == "one-first" else "subordinate"
        blocked = conditions["blocking"] == "blocked"
        yield from ((each, {"block": "opening"}) for each in sets if each.kind == opening)
        for each in sets:
            if each.kind != opening:
                yield each, {"block": f"later/{each.kind}" if blocked else "later"}


def _row(study: Study, example_set: DerivedExamples, **cells: Any) -> TrialRow:
    trials, examples = study.settings.trials, example_set.examples
    if trials.response != "grid":
        cells["drawn"] = {level: count for level, count in trials.yes_no if count}
        cells["labellings"] = 1 if examples[1:] else trials.single_labellings
    return TrialRow(examples=examples, response=trials.response, **cells)


def table_text(study: Study) -> str:
    """The derived table as a `trials.csv` that gives the same trials."""
    rows = [_cells(row) for row in trial_table(study)]
    usual = list(COLUMNS)[: list(COLUMNS).index("correct") + 1]
    filled = (column for row in rows for column, cell in row.items() if cell)
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys([*usual, *filled])), extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _cells(row: TrialRow) -> dict[str, str]:
    cells = row.model_dump(exclude_defaults=True, include=set(COLUMNS)) | row.levels
    cells["objects"] = tuple(f"{count} {level}" for level, count in row.drawn.items())
    return {
        column: escape("|".join(cell) if isinstance(cell, tuple) else str(cell))
        for column, cell in cells.items()
    }
