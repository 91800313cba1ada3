"""Trials: what each showed, its conditions, and how its objects of each match were answered."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from blick_analysis.arrays import Booleans, Floats, Integers, ratio
from blick_analysis.formats.evidence import ALTERNATIVE_COLUMNS, EVIDENCE_COLUMNS, Evidence
from blick_analysis.formats.taxonomy import KINDS, LEVELS, MATCHES, MIXED, Item, example_kind

ALL_KINDS = (*KINDS, MIXED)
_ALTERNATIVES = dict(zip(ALTERNATIVE_COLUMNS, ("negative", "named", "unnamed"), strict=True))


@dataclass(frozen=True)
class ExampleSet(Evidence):
    """Evidence with its names sorted, since their order makes no difference to the cells."""

    kind: str = MIXED
    domain: str = ""

    @property
    def traits(self) -> dict[str, str]:
        """The ways in which sets of one kind can be unlike each other."""
        shown = [name for column, name in _ALTERNATIVES.items() if getattr(self, column)]
        distinct = len(set(self.examples))
        return {
            "set_size": str(distinct),
            "repeats": "yes" if distinct < len(self.examples) else "no",
            "alternatives": " and ".join(shown) or "none",
            "picked_by": "learner" if self.n < distinct else "teacher",
        }

    @property
    def is_plain(self) -> bool:
        """As in the paper: each example once, and nothing else pointed out."""
        return not self.alternatives and len(set(self.examples)) == len(self.examples)


@dataclass(frozen=True, eq=False)
class AnsweredTrials:
    """Arrays have a row for each trial, and `asked` and `chosen` a column for each match level.

    `conditions` has the columns of the answers' table that stay the same throughout each trial.
    For graded answers, `chosen` is their sum.
    """

    participants: list[str]
    example_sets: list[ExampleSet]
    person: Integers
    shown: Integers
    conditions: pd.DataFrame
    asked: Floats
    chosen: Floats

    @cached_property
    def kinds(self) -> Integers:
        return np.array([ALL_KINDS.index(one.kind) for one in self.example_sets])[self.shown]

    @property
    def kind_labels(self) -> dict[str, str]:
        """Such as `3 basic`, with the numbers of examples that these trials had."""
        several = [one for one in self.example_sets if one.kind != "one"]
        labels = {"one": "1 example"}
        for level in LEVELS:
            sets = [one for one in several if one.kind == level] or several
            sizes = sorted({len(set(one.examples)) for one in sets}) or [3]
            labels[level] = f"{sizes[0]}{f'–{sizes[-1]}' if sizes[1:] else ''} {level}"
        return labels

    def totals(self, values: Floats, levels: Integers, count: int) -> Floats:
        """People × levels × matches: the sums over trials, but for those whose level is −1."""
        places = (self.person * count + levels)[levels >= 0]
        size = len(self.participants) * count
        sums = [np.bincount(places, column[levels >= 0], size) for column in values.T]
        return np.stack(sums, axis=-1, dtype=float).reshape(-1, count, len(MATCHES))

    def rates(self, levels: Integers, count: int) -> Floats:
        """How often each person chose the objects of each match at each level; NaN if unasked."""
        return ratio(
            self.totals(self.chosen, levels, count), self.totals(self.asked, levels, count)
        )

    def slopes(self, covariate: Floats, levels: Integers, count: int) -> Floats:
        """The same, for the slope of each person's rate on something that varies by trial."""
        used = (self.asked > 0).astype(float)
        x = used * np.nan_to_num(covariate - np.nanmean(covariate))[:, None]
        y = self.chosen / np.maximum(self.asked, 1)
        parts: list[Floats] = [used, x, y, x * x, x * y]
        n, sx, sy, sxx, sxy = (self.totals(part, levels, count) for part in parts)
        return ratio(n * sxy - sx * sy, (n * sxx - sx**2) * (n * sxx > sx**2 * (1 + 1e-9)))

    def levels_where(self, wanted: Booleans) -> Integers:
        """Each trial's kind as its level, if its example set is wanted."""
        return np.where(wanted[self.shown], self.kinds, -1)


def number_trials(table: pd.DataFrame) -> tuple[Integers, Integers]:
    """Each row's trial, in the order of participants and their trials; and a row of each trial."""
    key = pd.factorize(table["participant"], sort=True)[0]
    number, numbers = pd.factorize(table["trial"], sort=True)
    key *= len(numbers)
    key += number
    trial, keys = pd.factorize(key, sort=True)
    rows = np.empty(len(keys), dtype=np.intp)
    rows[trial] = np.arange(len(trial))
    return trial, rows


def trial_conditions(table: pd.DataFrame, trial: Integers, rows: Integers) -> pd.DataFrame:
    def is_constant(column: str) -> bool:
        codes = pd.factorize(table[column])[0]
        return bool((codes[rows][trial] == codes).all())

    always = ("participant", "trial", "teacher_examples", *EVIDENCE_COLUMNS)
    never = ("object", "selected", "rating")
    kept = [c for c in table if c in always or (c not in never and is_constant(str(c)))]
    return table.iloc[rows][kept]


def example_sets(
    trials: pd.DataFrame, items: Mapping[str, Item]
) -> tuple[Integers, list[ExampleSet]]:
    """Each trial's example set, and the distinct sets."""
    columns = [column for column in (*EVIDENCE_COLUMNS, "teacher_examples") if column in trials]
    spelling = trials.groupby(columns, observed=True, sort=False).ngroup().to_numpy()
    spellings = trials[columns].iloc[np.unique(spelling, return_index=True)[1]]
    keys = [
        (*(tuple(sorted(getattr(shown, column))) for column in EVIDENCE_COLUMNS), shown.n)
        for shown in map(Evidence.from_row, spellings.to_dict("records"))
    ]
    number = {key: position for position, key in enumerate(sorted(set(keys)))}
    sets = [_placed(ExampleSet(*key), items) for key in number]  # type: ignore[arg-type]
    return np.array([number[key] for key in keys])[spelling], sets


def _placed(shown: ExampleSet, items: Mapping[str, Item]) -> ExampleSet:
    examples = [items[name] for name in shown.examples]
    kind = example_kind(examples)
    return replace(shown, kind=kind, domain="" if kind == MIXED else examples[0].superordinate)
