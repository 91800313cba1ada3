"""A table of choices as whole trials: what each showed and offered, and the set that was chosen."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from blick_analysis.arrays import Booleans, Floats, Integers
from blick_analysis.dataset.loading import Dataset
from blick_analysis.formats.evidence import EVIDENCE_COLUMNS, Evidence
from blick_analysis.formats.tables import MISSING
from blick_analysis.models.geometry import columns
from blick_analysis.models.lapses import LAPSES, Lapse, lapses
from blick_analysis.tree.hierarchy import Tree

_NOT_CONDITIONS = {"trial", "object", "selected", "teacher_examples", *EVIDENCE_COLUMNS}
_CELLS_AT_ONCE = 100_000  # Bounds memory.


class Responses:
    """Trials are sorted by participant and then by number, whatever the order of the rows.

    Most people give the same few answers, so each is kept once, as a *pattern*. Trial t has the
    pattern `pattern[t]`. Pattern p showed `evidence[shown[p]]`, and has a row in each of `objects`
    (places in `tree.objects`), `offered` (False where a short row is padded) and `chosen`.
    """

    def __init__(self, dataset: Dataset, tree: Tree) -> None:
        self.tree, self.items = _read_only(tree), dataset.items
        self._people = dataset.participants.set_index("participant", drop=False)
        first_rows, answers = _whole_trials(dataset.choices, tree)
        self._trials = dataset.choices.iloc[first_rows]
        self.participant, names = pd.factorize(self._trials["participant"], sort=True)
        self.participants: list[str] = names.tolist()
        self.trial_counts = np.bincount(self.participant)
        self.starts = self.trial_counts.cumsum() - self.trial_counts

        shown = self._trials.filter([*EVIDENCE_COLUMNS, "teacher_examples"]).astype(str)
        self.as_shown = shown.groupby(list(shown)).ngroup().to_numpy(np.intp)
        typical = shown.iloc[np.unique(self.as_shown, return_index=True)[1]]
        self.ordered_evidence = [Evidence.from_row(row) for row in typical.to_dict("records")]
        """Trial t showed `ordered_evidence[as_shown[t]]`. In `evidence`, the order is ignored."""
        places: dict[Evidence, int] = {}
        merged = [places.setdefault(one.unordered(), len(places)) for one in self.ordered_evidence]
        self.evidence, code = list(places), np.array(merged, dtype=np.int32)[self.as_shown]

        first, self.pattern = distinct_rows(np.column_stack([code, answers]))
        self.shown, answers = code[first].astype(np.intp), answers[first]
        self.offered: Booleans = answers >= 0
        self.objects: Integers = answers.clip(0).astype(np.intp) // 2
        self.chosen: Booleans = self.offered & (answers % 2 == 1)

    @cached_property
    def persons(self) -> list[str]:
        """Who each participant is. Without a `person`, they are taken to have taken part once."""
        named = dict(self._people["person"]) if "person" in self._people else {}
        return [one if named.get(one, "") in MISSING else named[one] for one in self.participants]

    @property
    def position(self) -> Integers:
        """How many trials the participant had before each."""
        return np.asarray(np.arange(len(self.participant)) - self.starts[self.participant])

    @cached_property
    def log_lapses(self) -> Floats:
        """Each pattern's log probability under each of `LAPSES`."""
        logs = np.empty((len(self.shown), len(LAPSES)))
        for rows, ways in self._lapses():
            logs[rows] = np.column_stack([way.log_probability(self.chosen[rows]) for way in ways])
        return logs

    @cached_property
    def lapse_chances(self) -> NDArray[np.float32]:
        """Patterns × objects × `LAPSES`: how often each lapse chooses each object."""
        chances = np.empty((*self.objects.shape, len(LAPSES)), dtype=np.float32)
        for rows, ways in self._lapses():
            chances[rows] = np.stack([way.chances() for way in ways], axis=-1)
        return chances

    def _lapses(self) -> Iterator[tuple[slice, tuple[Lapse, ...]]]:
        step = 1 + _CELLS_AT_ONCE // len(self.tree.objects)
        for start in range(0, len(self.shown), step):
            rows = slice(start, start + step)
            on_offer = self.shown[rows], self.objects[rows], self.offered[rows]
            yield rows, lapses(self.tree, self.evidence, *on_offer)

    @cached_property
    def condition_names(self) -> tuple[str, ...]:
        names = {*self._trials.columns, *self._people.columns} - _NOT_CONDITIONS
        return tuple(sorted(map(str, names)))

    def condition(self, name: str) -> "pd.Series[str]":
        """Each trial's value in a column of choices.csv, or else of participants.csv."""
        if name in self._trials:
            return self._trials[name].astype(str)
        return self._people[name].reindex(self._trials["participant"]).fillna("").astype(str)

    def totals(self, by_trial: Floats) -> Floats:
        """From trials to participants."""
        return np.add.reduceat(by_trial, self.starts)


def groups(keys: Integers) -> list[Integers]:
    """The indices that have each key, lowest key first."""
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)


def distinct_rows(table: Integers | Booleans | Floats) -> tuple[Integers, Integers]:
    """The first row of each distinct kind, and each row's kind."""
    rows = np.ascontiguousarray(table).view(f"V{table.shape[1] * table.itemsize}").ravel()
    return np.unique(rows, return_index=True, return_inverse=True)[1:]


def _whole_trials(choices: pd.DataFrame, tree: Tree) -> tuple[Integers, Integers]:
    """Each trial's first row, and its objects in order as 2 × place + selected, padded with −1."""
    answer, names = _numbered(choices["object"])
    answer = (2 * columns(tree, names.tolist())).astype(np.int32)[answer]
    answer += choices["selected"].to_numpy(bool)
    who, (number, numbers) = _numbered(choices["participant"])[0], _numbered(choices["trial"])
    key = who * np.int64(len(numbers)) + number
    del who, number
    order = np.argsort(key, kind="stable")
    key.sort()
    counts = np.diff(np.flatnonzero(np.concatenate([[True], key[1:] != key[:-1], [True]])))
    del key
    answers = np.full((len(counts), counts.max()), -1, dtype=np.int32)
    answers[np.arange(counts.max()) < counts[:, None]] = answer[order]
    answers.sort(axis=1)
    return order[counts.cumsum() - counts], answers


def _numbered(column: "pd.Series[Any]") -> tuple[NDArray[np.int32], "pd.Index[Any]"]:
    """Small codes, since there can be millions of rows."""
    codes, values = pd.factorize(column, sort=True)
    return codes.astype(np.int32), values


def _read_only(tree: Tree) -> Tree:
    """A user's model that writes into the tree must fail, and not change every other result."""
    copy = replace(tree, members=tree.members.copy(), heights=tree.heights.copy())
    for array in (copy.members, copy.heights, copy.basic):
        array.flags.writeable = False
    return copy
