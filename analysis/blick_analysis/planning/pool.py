"""A large pool of simulated people for a design, from which experiments are then drawn."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from blick_analysis.arrays import Floats, ratio
from blick_analysis.formats.tables import column_name
from blick_analysis.formats.taxonomy import MATCHES
from blick_analysis.models.answering import Display
from blick_analysis.planning.design import KIND, Conditions, Design
from blick_analysis.planning.learners import PictureLearner, ThresholdLearner
from blick_analysis.stats.effects import COINCIDENCE_CELLS, coincidence_d
from blick_analysis.stats.trials import AnsweredTrials, ExampleSet

_FEWEST_AND_MOST = (6_000, 60_000)
_FEW_CELLS = 4
_TRIAL_BUDGET = 400_000  # in a pool; a study with very many gets a smaller one


@dataclass(frozen=True, eq=False)
class Pool:
    """For each slot: its open trials, and by person and trial the basic-level matches chosen.

    The slots have equally many people, who are numbered slot by slot.
    """

    displays: list[list[Display]]
    chosen: list[Floats]

    def rates(self, counts: Callable[[Conditions], float]) -> Floats:
        """Each person's rate on the trials that count, or NaN."""
        rates = []
        for displays, chosen in zip(self.displays, self.chosen, strict=True):
            used = np.array([counts(one.evidence.conditions) for one in displays], dtype=float)
            rates.append(ratio(chosen @ used, used @ [len(one.objects) for one in displays]))
        return np.concatenate(rates)

    @cached_property
    def trials(self) -> AnsweredTrials:
        """As `fit` would read them from a data set."""
        displays = [one for slot in self.displays for one in slot]
        people, lengths = len(self.chosen[0]), [len(slot) for slot in self.displays]
        ends = np.cumsum(lengths)
        shown = np.concatenate(
            [np.tile(np.arange(end - n, end), people) for n, end in zip(lengths, ends, strict=True)]
        )
        person = np.repeat(np.arange(people * len(lengths)), np.repeat(lengths, people))
        table = pd.DataFrame([one.evidence.conditions for one in displays]).fillna("")
        basic = np.eye(len(MATCHES))[MATCHES.index("basic")]
        return AnsweredTrials(
            list(map(str, range(people * len(lengths)))),
            [ExampleSet(**vars(e), kind=e.conditions[KIND]) for e, _ in displays],
            person,
            shown,
            table.rename(columns=column_name).astype("category").iloc[shown],
            np.outer(np.array([len(one.objects) for one in displays])[shown], basic),
            np.outer(np.concatenate([chosen.ravel() for chosen in self.chosen]), basic),
        )


def simulate_pool(design: Design, learner: PictureLearner, seed: int) -> Pool:
    slots = len(design.slots)
    size = np.clip(_TRIAL_BUDGET * slots // max(len(design.open_trials), 1), *_FEWEST_AND_MOST)
    people, displays, counts = max(int(size) // slots, 1), [], []
    for number, (whole, counted) in enumerate(zip(design.slots, design.open_slots, strict=True)):
        # A round's cells get the same people, so that chance puts no difference between them.
        # With many cells, that would leave too few different people.
        shared = design.cells if design.cells <= _FEW_CELLS else 1
        rng = np.random.default_rng([seed, number // shared])
        # A threshold learner's choice of one object owes nothing to the others on offer.
        offered = counted if isinstance(learner, ThresholdLearner) else whole
        choices = zip(learner.choose(offered, people, rng), offered, counted, strict=True)
        sums = [
            chosen[:, [name in kept.objects for name in display.objects]].sum(axis=1)
            for chosen, display, kept in choices
            if kept.objects
        ]
        displays.append([one for one in counted if one.objects])
        counts.append(np.array(sums, dtype=float).reshape(-1, people).T)
    return Pool(displays, counts)


def cohens_d(first: Floats, second: Floats) -> float:
    """Of each person's two rates, the first less the second, standardized as `fit` does."""
    cells = np.full((len(first), max(COINCIDENCE_CELLS) + 1), np.nan)
    cells[:, COINCIDENCE_CELLS] = np.column_stack([first, second])
    return float(coincidence_d(cells, np.ones((1, len(first))))[0])
