"""A table of choices as whole trials, in the order in which each participant met them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from blick_analysis.arrays import Booleans, Integers
from blick_analysis.individual.parameters import LAPSES
from blick_analysis.individual.question import Memory, Question, Space


class Trials:
    """Trials are sorted by participant and then by number, whatever the order of the rows.

    Most people give the same few answers to the same few questions, so each is kept once:
    trial t is `questions[question[t]]`, and `answer[t]` counts through the rows of `patterns`,
    which has an array of distinct answers for each question. `memory` is from before each trial.
    """

    def __init__(self, choices: pd.DataFrame, space: Space) -> None:
        self.space = space
        who, participants = pd.factorize(choices["participant"], sort=True)
        self.participants: list[str] = participants.tolist()
        named, names = pd.factorize(choices["object"])
        column = space.columns(names.tolist())[named]
        number = choices["trial"].to_numpy()
        order = np.lexsort((column, number, who))
        who, number, column = who[order], number[order], column[order]
        selected = choices["selected"].to_numpy(bool)[order]
        starts = np.flatnonzero(np.append(True, (np.diff(who) != 0) | (np.diff(number) != 0)))
        self.participant: Integers = who[starts]
        self.starts = np.searchsorted(self.participant, np.arange(len(participants)))
        self.position = np.arange(len(starts)) - self.starts[self.participant]
        self.later_rounds = list(groups(self.position))[1:]
        """Everyone's second trials, then their third, and so on."""

        self.questions: list[Question] = []
        self.examples: list[list[str]] = []
        asked: dict[tuple[frozenset[str], int, bytes], int] = {}
        given: list[dict[bytes, int]] = []
        firsts = choices.iloc[order[starts]]
        codes = []
        ends = [*starts[1:], len(who)]
        for start, end, cell, n in zip(
            starts, ends, firsts["examples"], firsts["teacher_examples"], strict=True
        ):
            key = (frozenset(cell.split("|")), n, column[start:end].tobytes())
            if (question := asked.setdefault(key, len(asked))) == len(given):
                offered = [space.tree.objects[index] for index in column[start:end]]
                self.examples.append(sorted(key[0]))
                self.questions.append(Question(space, self.examples[-1], offered, n))
                given.append({})
            known = given[question]
            codes.append((question, known.setdefault(selected[start:end].tobytes(), len(known))))
        self.patterns: list[Booleans] = [
            np.frombuffer(b"".join(known), dtype=bool).reshape(len(known), -1) for known in given
        ]
        self.question, pattern = np.array(codes).T
        self.first_answer = np.cumsum([0, *map(len, given)])
        self.answer = self.first_answer[self.question] + pattern
        self._remember()

    def __len__(self) -> int:
        return len(self.question)

    def _remember(self) -> None:
        answers = self.first_answer[-1]
        self.log_lapses, traces = np.empty((answers, len(LAPSES))), Memory.blank(answers)
        for index, question in enumerate(self.questions):
            rows = np.arange(*self.first_answer[index : index + 2])
            self.log_lapses[rows], trace = question.read(self.patterns[index])
            traces.put(rows, trace)
        self.memory = Memory.blank(len(self))
        for now in self.later_rounds:
            self.memory.put(now, self.memory.at(now - 1).after(traces.at(self.answer[now - 1])))


def groups(keys: Integers) -> Iterator[Integers]:
    """The indices that have each key, lowest key first."""
    order = np.argsort(keys, kind="stable")
    yield from np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
