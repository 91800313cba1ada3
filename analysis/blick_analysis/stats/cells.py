"""The paper's 16 cells: the kind of examples by the level at which an object matches them."""

from collections.abc import Mapping
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from blick_analysis.arrays import Booleans, Floats, ratio
from blick_analysis.formats.taxonomy import KINDS, MATCHES, MIXED, Item, match_level
from blick_analysis.stats.trials import (
    ALL_KINDS,
    AnsweredTrials,
    example_sets,
    number_trials,
    trial_conditions,
)

CELLS = tuple(product(KINDS, MATCHES))


class CellAnswers:
    """Answers counted by participant and question. A question is an example set and an object.

    Participants and questions are sorted, so that nothing depends on the order of the rows.
    Sets that are not `in_cells` have their questions' `cells` numbered after the paper's 16.
    """

    def __init__(
        self, choices: pd.DataFrame, items: Mapping[str, Item], answer: str = "selected"
    ) -> None:
        trial, rows = number_trials(choices)
        conditions = trial_conditions(choices, trial, rows)
        person, participants = pd.factorize(conditions["participant"], sort=True)
        shown, self.example_sets = example_sets(conditions, items)
        key, objects = pd.factorize(choices["object"], sort=True)
        key += (shown * len(objects))[trial]
        question, questions = pd.factorize(key, sort=True)
        del key

        self.participants: list[str] = participants.tolist()
        self.sets = questions // len(objects)
        self.objects: list[str] = objects[questions % len(objects)].tolist()
        examples = [[items[name] for name in one.examples] for one in self.example_sets]
        asked = zip(self.sets, self.objects, strict=True)
        matches = np.array([MATCHES.index(match_level(items[o], examples[s])) for s, o in asked])
        kinds = np.array([ALL_KINDS.index(one.kind) for one in self.example_sets])
        self.cells = np.where(self.in_cells, kinds, len(KINDS))[self.sets] * len(MATCHES) + matches

        values, size = choices[answer].to_numpy(np.float32), len(rows) * len(MATCHES)
        places = trial * len(MATCHES) + matches[question]
        counts = (
            np.bincount(places, v, size).reshape(-1, len(MATCHES)).astype(float)
            for v in (None, values)
        )
        self.trials = AnsweredTrials(
            self.participants, self.example_sets, person, shown, conditions, *counts
        )
        del places
        entries = (person.astype(np.int32)[trial], question.astype(np.int32))
        shape = (len(participants), len(questions))
        self.asked = csr_array((np.ones_like(values), entries), shape)
        self.chosen = csr_array((values, entries), shape)
        self.chosen.eliminate_zeros()

    @cached_property
    def in_cells(self) -> Booleans:
        """For each example set. A kind's trials that are like the paper's keep others out."""
        has_plain = {one.kind for one in self.example_sets if one.is_plain}
        return np.array(
            [
                one.kind != MIXED and (one.is_plain or one.kind not in has_plain)
                for one in self.example_sets
            ]
        )

    @property
    def domains(self) -> list[str]:
        sets = zip(self.example_sets, self.in_cells, strict=True)
        return sorted({one.domain for one, counts in sets if counts} - {""})

    @property
    def kind_labels(self) -> dict[str, str]:
        return self.trials.kind_labels

    def rates(self, domain: str | None = None) -> Floats:
        """How often each participant chose the objects of each cell; NaN if never asked."""
        wanted = self.in_cells & [domain in (None, one.domain) for one in self.example_sets]
        rates = self.trials.rates(self.trials.levels_where(wanted), len(KINDS))
        return rates.reshape(-1, len(CELLS))

    def rate_table(self) -> pd.DataFrame:
        """`rates` with a row for each participant and cell, for analyses of one's own."""
        rates = self.rates()
        person, cell = np.nonzero(~np.isnan(rates))
        table = pd.DataFrame(CELLS, columns=["kind", "match"]).iloc[cell].reset_index(drop=True)
        table.insert(0, "participant", np.array(self.participants, dtype=object)[person])
        return table.assign(rate=rates[person, cell])

    def mixed_rates(self) -> Floats:
        """The same for examples that share no category, by match level."""
        return self.trials.rates((self.trials.kinds == ALL_KINDS.index(MIXED)) - 1, 1)[:, 0]

    def shares(self) -> csr_array:
        """Each question's share in a participant's rate for the question's cell."""
        trials, asked = self.trials, self.asked
        totals = trials.totals(trials.asked, trials.levels_where(self.in_cells), len(ALL_KINDS))
        parts = np.nan_to_num(ratio(np.ones(1), totals)).reshape(len(totals), -1)
        person = np.repeat(np.arange(len(totals), dtype=np.int32), np.diff(asked.indptr))
        shares = parts[person, self.cells.astype(np.int8)[asked.indices]]
        shares *= asked.data
        return csr_array((shares, asked.indices, asked.indptr), asked.shape)


def means(rates: Floats, weights: Floats) -> Floats:
    """Each column's mean over the participants who have it, once for each row of `weights`."""
    return ratio(weights @ np.nan_to_num(rates), weights @ ~np.isnan(rates))
