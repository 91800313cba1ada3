"""Ask a model once about each trial that it can tell from the others, and score its answers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from blick_analysis.arrays import Floats, Integers
from blick_analysis.models.model import Model
from blick_analysis.models.responses import Responses, distinct_rows

_T = TypeVar("_T")


class Steps(NamedTuple):
    """The sets that a falling threshold passes through, with an entry for each case and set.

    The set has the `meant` most probable objects, of which `hits` were chosen. It is drawn when
    the threshold lies between two probabilities, whose places are `upper` and `lower`.
    """

    case: Integers
    meant: Integers
    hits: Integers
    upper: Integers
    lower: Integers

    def chances(self, predictions: Floats) -> Floats:
        levels = np.append(predictions, [0, 1])
        return np.asarray(levels[self.upper] - levels[self.lower])


class Cases:
    """A case is a pattern of `responses` under one combination of the conditions in `read`."""

    def __init__(self, model: Model, responses: Responses, read: tuple[str, ...]) -> None:
        self.model, self.responses = model, responses
        values = [responses.condition(name).to_numpy() for name in read]
        evidence = responses.ordered_evidence if model.reads_order else responses.evidence
        shown = responses.as_shown if model.reads_order else responses.shown[responses.pattern]
        kind = shown
        for column in values:
            code, levels = pd.factorize(column, sort=True)
            kind = np.unique(kind * len(levels) + code, return_inverse=True)[1]
        self._missed: list[str] = []
        self.evidence = [
            replace(
                evidence[shown[trial]],
                conditions=_Conditions(
                    {name: column[trial] for name, column in zip(read, values, strict=True)},
                    responses.condition_names,
                    self._missed,
                ),
            )
            for trial in np.unique(kind, return_index=True)[1]
        ]
        patterns = len(responses.shown)
        codes, self.of_trial = np.unique(kind * patterns + responses.pattern, return_inverse=True)
        kind, self.pattern = np.divmod(codes, patterns)
        places = kind[:, None] * len(responses.tree.objects) + responses.objects[self.pattern]
        self.places = np.where(responses.offered[self.pattern], places, -2)
        """Of each case's objects in the flattened predictions. Padding points to a final 0."""
        self.picked = responses.chosen.sum(axis=1)[self.pattern]
        self.offered = responses.offered.sum(axis=1)[self.pattern]
        self._ranking = b""

    def predictions(self, parameters: Mapping[str, float], like: Integers | None = None) -> Floats:
        """A row for each of `evidence`, or else for the evidence that `like` puts in its place.

        Rounding keeps equal probabilities equal.
        """
        asked, row = np.unique(
            range(len(self.evidence)) if like is None else like, return_inverse=True
        )
        ask, tree = self.model.probabilities, self.responses.tree
        rows = [ask(tree, self.evidence[one], **parameters) for one in asked.tolist()]
        if self._missed:  # The model caught the interruption, with a bare `except`.
            raise _ConditionNeeded(self._missed[0])
        return np.asarray(np.array(rows).round(12).clip(0, 1)[row])

    def alike(self, predictions: Sequence[Floats]) -> Integers:
        """For each evidence, the first that had the same predictions for all objects on offer."""
        on_offer = np.unique(self.responses.objects[self.responses.offered])
        first, same = distinct_rows(np.hstack([one[:, on_offer] for one in predictions]))
        return first[same]

    def on_offer(self, predictions: Floats) -> Floats:
        """Cases × their objects."""
        return np.append(predictions, [0, 1])[self.places]

    def steps(self, predictions: Floats) -> Steps:
        """They change only if the objects' ranking does, which in most models it never does."""
        order = np.argsort(predictions, axis=1, kind="stable")
        ties = np.diff(np.sort(predictions, axis=1), axis=1, prepend=0, append=1) == 0
        if (ranking := order.tobytes() + ties.tobytes()) != self._ranking:
            self._ranking, self._steps = ranking, self._sorted(predictions)
        return self._steps

    def _sorted(self, predictions: Floats) -> Steps:
        order = np.argsort(-self.on_offer(predictions), axis=1)
        rows, levels = np.arange(len(order))[:, None], np.append(predictions, [0, 1])
        places = np.hstack([0 * rows - 1, self.places[rows, order], 0 * rows - 2])
        case, meant = np.nonzero(np.diff(levels[places], axis=1))
        hits = self.responses.chosen[self.pattern[:, None], order].cumsum(axis=1)
        hits = np.where(meant > 0, hits[case, meant - 1], 0)
        return Steps(case, meant, hits, places[case, meant], places[case, meant + 1])


def with_cases(model: Model, responses: Responses, work: Callable[[Cases], _T]) -> _T:
    """Do some work with the fewest cases that this model needs.

    Conditions such as a reaction time differ on every trial, and most models read none. So trials
    are first merged across all of them, and the work starts again whenever the model reads another.
    """
    read: tuple[str, ...] = ()
    while True:
        try:
            return work(Cases(model, responses, read))
        except _ConditionNeeded as needed:
            read += needed.args


class _ConditionNeeded(BaseException):
    """Not an `Exception`, so that it passes through a model's own error handling."""


class _Conditions(Mapping[str, str]):
    def __init__(self, known: dict[str, str], names: tuple[str, ...], missed: list[str]) -> None:
        self._known, self._names, self._missed = known, names, missed

    def __getitem__(self, name: str) -> str:
        if name in self._names and name not in self._known:
            self._missed.append(name)
            raise _ConditionNeeded(name)
        return self._known[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return repr(dict(self))
