"""The results so far, from the running tally. They describe, and test nothing."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import sqrt

from blick.participation.choice_rates import kept_apart, sort_of
from blick.study.cells import acting_factors, variants
from blick.study.definition import Study
from blick.study.derived import trial_table
from blick.study.memory import per_study
from blick.study.trial_table import TrialRow, condition_levels
from blick_analysis.formats.taxonomy import KINDS, MATCHES, MIXED, example_kind


@dataclass(frozen=True)
class Cell:
    people: int
    mean: float
    standard_error: float | None


def generalization(tally: Mapping[str, float]) -> dict[tuple[str, str], dict[str, Cell]]:
    """For each kind of example set and sort of trial that anyone has met, its cells by match."""
    plots: dict[tuple[str, str], dict[str, Cell]] = defaultdict(dict)
    for key, people in tally.items():
        heading, _, cell = key.partition("|")
        if heading == "people":
            kind, match, *sort = cell.split("|", 2)
            total, squares = (tally.get(f"{part}|{cell}", 0) for part in ("sum", "squares"))
            spread = max(0, squares - total**2 / people)
            error = sqrt(spread / (people - 1) / people) if people > 1 else None
            plots[kind, "".join(sort)][match] = Cell(round(people), total / people, error)
    return {
        plot: {match: plots[plot][match] for match in MATCHES if match in plots[plot]}
        for plot in sorted(plots, key=lambda plot: ((*KINDS, MIXED).index(plot[0]), plot[1]))
    }


def plotted_rows(study: Study) -> list[TrialRow]:
    """The trials in which a word is extended from examples by choosing."""
    return [
        row
        for row in trial_table(study)
        if row.examples
        and row.correct is None
        and row.answered_by(study.settings.trials) in ("grid", "yes-no")
    ]


@per_study
def has_plots(study: Study) -> bool:
    return any(map(plotted_rows, variants(study)))


@per_study
def pooled(study: Study) -> list[str]:
    """What differs between the people or the trials of one plot."""
    between, passed_over = acting_factors(study), {"ratings", *kept_apart(study)}
    values: dict[tuple[str, str, str], set[object]] = defaultdict(set)
    for seen in variants(study):
        for row in plotted_rows(seen):
            kind = example_kind([study.objects[name] for name in row.examples])
            sort = sort_of(study, row, row.examples, row.exported_conditions(""))
            features: dict[str, Iterable[object]] = {
                **between,
                **row.levels,
                **(condition_levels([row], seen.settings.trials) if study.trials else {}),
                "the number of examples": [len(row.examples)],
                "the number of labellings": [row.labellings],
                "the question's wording": [row.prompt],
                "the way of answering": [row.answered_by(seen.settings.trials)],
            }
            for name in features.keys() - passed_over:
                values[kind, sort, name].update(features[name])
    return sorted({name for (_, _, name), found in values.items() if len(found) > 1})
