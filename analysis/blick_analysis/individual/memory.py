"""Step 4 of the model: what an answer leaves in memory.

It is read from the evidence and the choices alone, so it does not depend on any parameter.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from blick_analysis.arrays import Booleans, Floats, Integers
from blick_analysis.individual.meanings import LEVELS, SOURCES, Hypotheses, Meanings
from blick_analysis.individual.parameters import LAPSES, STRATEGIES
from blick_analysis.models.lapses import log_rough_fits
from blick_analysis.models.responses import Responses, groups

RETENTION = 0.8
"""What is left of a memory after one more trial."""
_HABIT_SCALE = 0.5
# Rough odds against reasoning, used only to read an answer.
_USUAL_ONE_EXAMPLE, _USUAL_LAPSES = 0.1, np.array([0.02, 0.02, 0.05, 0.02, 0.02, 0.02])


class Memory(NamedTuple):
    """What earlier trials left behind, with a row for each person or trial.

    `levels` counts words by the level they were taken at, `strategies` counts answers by how they
    seem to have been reached, and `varied` is 1 once some word's examples were varied.
    """

    levels: Floats
    strategies: Floats
    varied: Floats

    @classmethod
    def blank(cls, rows: int) -> "Memory":
        return cls(np.zeros((rows, len(LEVELS))), np.zeros((rows, len(STRATEGIES))), np.zeros(rows))

    def at(self, rows: Integers) -> "Memory":
        return Memory(*(part[rows] for part in self))

    def put(self, rows: Integers, memory: "Memory") -> None:
        for part, new in zip(self, memory, strict=True):
            part[rows] = new

    def after(self, trial: "Memory") -> "Memory":
        return Memory(
            RETENTION * self.levels + trial.levels,
            RETENTION * self.strategies + trial.strategies,
            np.maximum(self.varied, trial.varied),
        )

    @property
    def times(self) -> Floats:
        """How many times each of `SOURCES` counts: a level once for each word, the others once."""
        return np.column_stack([self.levels, np.ones((len(self.levels), SOURCES - len(LEVELS)))])

    @property
    def practice(self) -> Floats:
        return np.log1p(self.strategies / _HABIT_SCALE)


def read(
    meanings: Meanings, objects: Integers, offered: Booleans, chosen: Booleans, log_lapses: Floats
) -> tuple[Floats, Memory]:
    """Each answer's log probability under each of `LAPSES`, and what the answer leaves in memory.

    `log_lapses` has the five lapses that every model shares.
    """
    sets = np.vstack([meanings.members, meanings.mixed_up])
    fits, mix_up = np.hsplit(log_rough_fits(objects, offered, chosen, sets), [-1])
    log_lapses = np.hstack([log_lapses, mix_up])
    usual = meanings.hypotheses.priors[meanings.nodes] * ~meanings.partial
    usual /= usual.sum()
    usual[meanings.partial] = _USUAL_ONE_EXAMPLE * meanings.after_one
    logs = np.hstack([np.log(usual) + fits, np.log(_USUAL_LAPSES) + log_lapses])
    logs[:, len(usual) :][:, ~meanings.open_lapses] = -np.inf
    on_meanings, on_lapses = np.hsplit(softmax(logs, axis=1), [len(usual)])
    return log_lapses, Memory(
        on_meanings @ np.eye(len(LEVELS))[meanings.levels],
        np.column_stack(
            [on_meanings @ ~meanings.partial, on_meanings @ meanings.partial, on_lapses]
        ),
        np.full(len(chosen), float(meanings.varied)),
    )


class History:
    """A data set as the model sees it: `meanings` for each of the responses' `evidence`,
    `log_lapses` for each pattern, and the `memory` from before each trial."""

    def __init__(self, responses: Responses, hypotheses: Hypotheses) -> None:
        self.responses, self.hypotheses = responses, hypotheses
        self.meanings = [Meanings(hypotheses, one) for one in responses.evidence]
        self.shows_size_principle = len({one.n for one in responses.evidence}) > 1
        """With one number of examples throughout, it cannot be told from a bias."""
        patterns = len(responses.shown)
        self.log_lapses, traces = np.empty((patterns, len(LAPSES))), Memory.blank(patterns)
        for meanings, rows in zip(self.meanings, groups(responses.shown), strict=True):
            answers = responses.objects[rows], responses.offered[rows], responses.chosen[rows]
            self.log_lapses[rows], trace = read(meanings, *answers, responses.log_lapses[rows])
            traces.put(rows, trace)
        self.memory = Memory.blank(len(responses.pattern))
        for now in groups(responses.position)[1:]:
            self.memory.put(
                now, self.memory.at(now - 1).after(traces.at(responses.pattern[now - 1]))
            )
