"""Fit any model by the likelihood of the whole sets that people chose.

The search runs over one unbounded vector: the model's parameters, the two rates of slips, and the
odds of each lapse. A weak normal penalty keeps it finite where the data say little.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from blick_analysis.arrays import Booleans, Floats, Integers
from blick_analysis.formats.errors import InputError
from blick_analysis.models.answering import Answering
from blick_analysis.models.cases import Cases, with_cases
from blick_analysis.models.lapses import LAPSES
from blick_analysis.models.likelihood import MOST_SLIPS, Likelihood
from blick_analysis.models.model import Model
from blick_analysis.models.responses import Responses

_USUAL_SLIPS, _USUAL_LAPSE, _PENALTY_SD = (-2.5, -5.0), -4.0, 3.0
_TRIES, _TRIES_WITHOUT_SLOPE = 4, 128  # Starting points for each parameter.
_NUDGE = 1e-5
_CLOSE_ENOUGH, _NO_GAIN = 0.1, 0.003  # In standard errors, and in log likelihood for a step.


@dataclass(frozen=True, eq=False)
class Fit:
    """A parameter that changes no prediction for these trials is NaN in `parameters`."""

    model: Model
    parameters: dict[str, float]
    answering: Answering
    log_probabilities: Floats
    """Of each trial in the responses that were given, whether it was fitted or left out."""

    def score(self, responses: Responses) -> Floats:
        """The log probability of each trial in other responses."""

        def work(cases: Cases) -> Floats:
            predictions = cases.predictions(self._values)
            return Likelihood(cases, predictions, self.answering).logs[cases.of_trial]

        return with_cases(self.model, responses, work)

    def expected(self, responses: Responses) -> Floats:
        """Patterns × objects: each one's chance of being chosen, with slips and lapses."""

        def work(cases: Cases) -> Floats:
            sums = np.zeros(responses.objects.shape)
            meant = cases.on_offer(cases.predictions(self._values))
            np.add.at(sums, cases.pattern, meant * np.bincount(cases.of_trial)[:, None])
            return sums / np.bincount(responses.pattern)[:, None]

        reasoning, *lapsing = self.answering.shares
        reasoned = self.answering.with_slips(with_cases(self.model, responses, work))
        return np.asarray(
            reasoning * reasoned + responses.lapse_chances @ np.array(lapsing, np.float32)
        )

    @property
    def at_limits(self) -> list[str]:
        """The parameters that lie within a hundredth of an end of their range."""
        low, high = (self.model.values_at([end] * len(self.parameters)) for end in (0.01, 0.99))
        return [name for name, v in self.parameters.items() if v < low[name] or v > high[name]]

    @property
    def _values(self) -> dict[str, float]:
        return self.model.typical | {k: v for k, v in self.parameters.items() if not np.isnan(v)}


def fit_model(
    model: Model, responses: Responses, samples: Sequence[Booleans], lapses: Sequence[str] = LAPSES
) -> list[Fit]:
    """One fit to each sample of the participants. It is quickest if the first has everyone."""
    return with_cases(model, responses, lambda cases: _Search(cases, lapses).fits(samples))


class _Search:
    def __init__(self, cases: Cases, lapses: Sequence[str]) -> None:
        self._cases, self._model, self._lapses = cases, cases.model, lapses
        self._like: Integers | None = None
        self._live = self._live_parameters()
        self._centre = np.array([*0.0 * self._live, *_USUAL_SLIPS, *[_USUAL_LAPSE] * len(lapses)])
        # All the samples begin at the same few points.
        self._evaluate = lru_cache(maxsize=16)(self._logs_and_slopes)

    def fits(self, samples: Sequence[Booleans]) -> list[Fit]:
        """Each sample picks its own starting point, so that a parameter which acts in steps, or
        has several good values, owes nothing to the participants who were left out."""
        cases = self._cases
        trials = [cases.of_trial[who[cases.responses.participant]] for who in samples]
        counts = np.array([np.bincount(some, minlength=len(cases.pattern)) for some in trials])
        starts = self._starting_points(_TRIES)
        tried = [self._predictions(self._places(start)) for start in starts]
        usual = self._answering(self._centre)
        values = np.array([counts @ Likelihood(cases, one, usual).logs for one in tried])
        # Evidence that the model treats alike at all these points is asked about only once.
        self._like = cases.alike(tried)
        slopes = self._evaluate(tuple(starts[values[:, 0].argmax()]))[1]
        if not slopes[:, : len(self._live)].any(axis=0).all():
            self._like = None  # It acts in steps, so a few points prove nothing.
            self._evaluate.cache_clear()
            starts = self._starting_points(_TRIES_WITHOUT_SLOPE)
            values = np.array([counts @ self._likelihood(start).logs for start in starts])
        fits = []
        summits: dict[int, Floats] = {}
        for weights, best in zip(counts, values.argmax(axis=0), strict=True):
            vector = self._climb(summits.get(best, starts[best]), weights)
            summits.setdefault(best, vector)
            found = self._model.values_at(self._places(vector))
            fitted = {k: v if i in self._live else np.nan for i, (k, v) in enumerate(found.items())}
            answering = self._answering(vector)
            logs = Likelihood(cases, cases.predictions(found), answering).logs[cases.of_trial]
            fits.append(Fit(self._model, fitted, answering, logs))
        return fits

    def _climb(self, start: Floats, weights: Floats) -> Floats:
        """In units of the standard errors at the start, a few steps are enough."""
        slopes = self._evaluate(tuple(start))[1]
        information = slopes.T @ (slopes * weights[:, None]) + np.eye(len(start)) / _PENALTY_SD**2
        units = np.linalg.cholesky(np.linalg.inv(information))

        def cost(moves: Floats) -> tuple[float, Floats]:
            vector = start + units @ moves
            logs, slopes = self._evaluate(tuple(vector))
            z = (vector - self._centre) / _PENALTY_SD
            return float(z @ z / 2 - weights @ logs), (z / _PENALTY_SD - weights @ slopes) @ units

        ftol = _NO_GAIN / max(cost(0 * start)[0], 1)
        best = minimize(
            cost,
            np.zeros(len(start)),
            jac=True,
            method="L-BFGS-B",
            options={"gtol": _CLOSE_ENOUGH, "ftol": ftol, "maxiter": 100},
        )
        return np.asarray(start + units @ best.x)

    def _logs_and_slopes(self, point: tuple[float, ...]) -> tuple[Floats, Floats]:
        vector = np.array(point)
        here = self._likelihood(vector)
        nudged = vector + _NUDGE * np.eye(len(self._live), len(vector))
        of_model = [here.change(self._predictions(self._places(one))) / _NUDGE for one in nudged]
        of_lapses = here.lapse_slopes()[:, [LAPSES.index(name) for name in self._lapses]]
        return here.logs, np.column_stack([*of_model, *here.slip_slopes(), of_lapses])

    def _likelihood(self, vector: Floats) -> Likelihood:
        return Likelihood(
            self._cases, self._predictions(self._places(vector)), self._answering(vector)
        )

    def _predictions(self, places: Floats) -> Floats:
        return self._cases.predictions(self._model.values_at(places), self._like)

    def _places(self, vector: Floats) -> Floats:
        places = np.full(len(self._model.parameters), 0.5)
        places[self._live] = expit(vector[: len(self._live)])
        return places

    def _answering(self, vector: Floats) -> Answering:
        slips, odds = np.split(vector[len(self._live) :].clip(-30, 30), [2])
        shares = np.exp(odds) / (1 + np.exp(odds).sum())
        miss, false_alarm = (MOST_SLIPS * expit(slips)).tolist()
        return Answering(miss, false_alarm, dict(zip(self._lapses, shares.tolist(), strict=True)))

    def _starting_points(self, tries: int) -> Floats:
        """The middle, and points that cover each parameter's range evenly."""
        count, live = tries * len(self._live), len(self._live)
        even = np.tile((np.arange(count) + 0.5) / max(count, 1), (live, 1))
        places = np.random.default_rng(0).permuted(even, axis=1).T
        starts = np.tile(self._centre, (count + 1, 1))
        starts[1:, :live] = np.log(places / (1 - places))
        return starts

    def _live_parameters(self) -> Integers:
        """Those that change a prediction for some object on offer."""
        size = len(self._model.parameters)

        @lru_cache(maxsize=3)
        def at(*places: float) -> Floats:
            return self._cases.on_offer(self._predictions(np.array(places)))

        if not np.array_equal(at(*[0.5] * size), at.__wrapped__(*[0.5] * size)):
            raise InputError(
                f"The model {self._model.name!r} gives different results for the same trial. "
                "It must return probabilities, and draw no random numbers."
            )

        def matters(index: int) -> bool:
            return any(
                not np.array_equal(
                    at(*[others] * size), at(*np.where(np.arange(size) == index, place, others))
                )
                for others, place in ((0.5, 0.01), (0.5, 0.99), (0.15, 0.9), (0.85, 0.1))
            )

        return np.flatnonzero([matters(index) for index in range(size)])
