"""The paper's 16 cells: the kind of examples by the level at which an object matches them."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from blick_analysis.arrays import Booleans, Floats, Integers
from blick_analysis.formats.taxonomy import (
    KINDS,
    LEVELS,
    MATCHES,
    MIXED,
    Item,
    example_kind,
    match_level,
)

CELLS = tuple(product(KINDS, MATCHES))
_ALL_CELLS = {cell: number for number, cell in enumerate(product((*KINDS, MIXED), MATCHES))}


class ExampleSet(NamedTuple):
    examples: tuple[str, ...]
    teacher_examples: int
    kind: str
    domain: str


class Answers:
    """Choices counted by participant and question. A question is an example set and an object.

    Participants and questions are sorted, so that nothing depends on the order of the rows.
    """

    def __init__(self, choices: pd.DataFrame, items: dict[str, Item]) -> None:
        person, participants = pd.factorize(choices["participant"], sort=True)
        obj, objects = pd.factorize(choices["object"], sort=True)
        shown, self.example_sets = _example_sets(choices, items)
        questions, question = np.unique(shown * len(objects) + obj, return_inverse=True)

        self.participants: list[str] = participants.tolist()
        self.sets = questions // len(objects)
        self.objects: list[str] = objects[questions % len(objects)].tolist()
        examples = [[items[name] for name in one.examples] for one in self.example_sets]
        self.cells = np.array(
            [
                _ALL_CELLS[self.example_sets[s].kind, match_level(items[name], examples[s])]
                for s, name in zip(self.sets, self.objects, strict=True)
            ]
        )
        shape = (len(participants), len(questions))
        self.asked = csr_array((np.ones(len(choices)), (person, question)), shape)
        self.chosen = csr_array((choices["selected"].to_numpy(float), (person, question)), shape)

    @property
    def domains(self) -> list[str]:
        return sorted({one.domain for one in self.example_sets} - {""})

    @property
    def kind_labels(self) -> dict[str, str]:
        """Such as `3 basic`, with the numbers of examples that these trials had."""
        several = [one for one in self.example_sets if one.kind != "one"]
        labels = {"one": "1 example"}
        for level in LEVELS:
            sets = [one for one in several if one.kind == level] or several
            sizes = sorted({len(one.examples) for one in sets}) or [3]
            labels[level] = f"{sizes[0]}{f'–{sizes[-1]}' if sizes[1:] else ''} {level}"
        return labels

    def rates(self, domain: str | None = None) -> Floats:
        """How often each participant chose the objects of each cell; NaN if never asked."""
        wanted = np.array([domain in (None, one.domain) for one in self.example_sets])
        return self._rates(wanted[self.sets])[:, : len(CELLS)]

    def rate_table(self) -> pd.DataFrame:
        """`rates` with a row for each participant and cell, for analyses of one's own."""
        rates = self.rates()
        person, cell = np.nonzero(~np.isnan(rates))
        table = pd.DataFrame(CELLS, columns=["kind", "match"]).iloc[cell].reset_index(drop=True)
        table.insert(0, "participant", np.array(self.participants, dtype=object)[person])
        return table.assign(rate=rates[person, cell])

    def mixed_rates(self) -> Floats:
        """The same for examples that share no category, by match level."""
        return self._rates(self.cells >= len(CELLS))[:, len(CELLS) :]

    def shares(self) -> csr_array:
        """Each question's share in a participant's rate for the question's cell."""
        entries = self.asked.tocoo()
        totals = (self.asked @ self._in_cell(self.cells >= 0)).toarray()
        shares = entries.data / totals[entries.row, self.cells[entries.col]]
        return csr_array((shares, (entries.row, entries.col)), entries.shape)

    def _rates(self, questions: Booleans) -> Floats:
        in_cell = self._in_cell(questions)
        return ratio((self.chosen @ in_cell).toarray(), (self.asked @ in_cell).toarray())

    def _in_cell(self, questions: Booleans) -> csr_array:
        count = len(questions)
        return csr_array(
            (questions.astype(float), (np.arange(count), self.cells)), (count, len(_ALL_CELLS))
        )


def means(rates: Floats, weights: Floats) -> Floats:
    """Each column's mean over the participants who have it, once for each row of `weights`."""
    return ratio(weights @ np.nan_to_num(rates), weights @ ~np.isnan(rates))


def ratio(above: Floats, below: Floats) -> Floats:
    """NaN where `below` is not positive."""
    undefined = np.full(np.broadcast_shapes(above.shape, below.shape), np.nan)
    return np.asarray(np.divide(above, below, out=undefined, where=below > 0))


def _example_sets(
    choices: pd.DataFrame, items: dict[str, Item]
) -> tuple[Integers, list[ExampleSet]]:
    """Each row's example set, and the distinct sets. The examples' order makes no difference."""
    spelling, spellings = pd.factorize(choices["examples"])
    taught = choices["teacher_examples"].to_numpy()
    base = int(taught.max()) + 1
    row, codes = pd.factorize(spelling * base + taught)
    keys = [
        (tuple(sorted(spellings[code // base].split("|"))), code % base) for code in codes.tolist()
    ]
    number = {key: position for position, key in enumerate(sorted(set(keys)))}
    sets = []
    for names, n in number:
        kind = example_kind([items[name] for name in names])
        sets.append(
            ExampleSet(names, n, kind, "" if kind == MIXED else items[names[0]].superordinate)
        )
    return np.array([number[key] for key in keys])[row], sets
