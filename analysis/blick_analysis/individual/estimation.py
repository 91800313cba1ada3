"""Fit a population to a cohort."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
from scipy.optimize import minimize

from blick_analysis.arrays import Booleans, Floats
from blick_analysis.individual.cohort import FITTING_POINTS, Cohort, points
from blick_analysis.individual.likelihood import Setting
from blick_analysis.individual.meanings import LEVELS
from blick_analysis.individual.parameters import (
    MOVES,
    NEVER,
    OPTIONAL,
    PARAMETERS,
    TRAITS,
    VARYING,
    Population,
)

_LOADING_SD, _SALIENCE_SD, _OBJECT_SD, _PAIR_SD = 1.0, 1.5, 1.0, 1.1
_REACH = 12.0  # In prior SDs. The search stays within it, so that no trial step overflows.
_TOLERANCE = 4e-5
_PROBES = 6


class Estimator:
    """Maximises the posterior of a population's parameters, with each person integrated out.

    A vector holds the typical values, the loadings, each node's salience, each object's typicality
    in any category that holds it, and each object's typicality for each node.
    """

    def __init__(self, cohort: Cohort) -> None:
        self.cohort, members = cohort, cohort.history.hypotheses.tree.members
        self._scores = points(FITTING_POINTS)
        self._inside = members.flat[cohort.typicality_places]
        self._objects = cohort.typicality_places % members.shape[1]
        asked = [one.nodes[~one.partial] for one in cohort.history.meanings]
        rivals = np.isin(np.arange(len(members)), np.concatenate(asked))
        rivals[-1] = False
        self._by_level = np.eye(len(LEVELS))[cohort.history.hypotheses.levels] * rivals[:, None]
        shape = (len(VARYING), len(TRAITS))
        sizes = [len(PARAMETERS), shape[0] * shape[1], *members.shape, len(self._inside)]
        self._cuts = np.cumsum(sizes)[:-1]
        self._names = np.concatenate(
            [
                list(PARAMETERS),
                np.repeat([f"personal {name}" for name in VARYING], len(TRAITS)),
                np.repeat(["salience", "typicality", "typicality"], sizes[2:]),
            ]
        )
        self._centre = np.zeros(sum(sizes))
        self._centre[: sizes[0]] = [one.free(one.guess) for one in PARAMETERS.values()]
        self._prior_sd = np.concatenate(
            [
                [one.prior_sd for one in PARAMETERS.values()],
                np.repeat([_LOADING_SD, _SALIENCE_SD, _OBJECT_SD, _PAIR_SD], sizes[1:]),
            ]
        )
        # Rotating the scores changes nothing, so the loadings are held triangular.
        self._free = np.ones(sum(sizes), dtype=bool)
        self._free[sizes[0] : self._cuts[1]] = np.tri(*shape, dtype=bool).ravel()
        self.start = self._centre.copy()
        self.start[sizes[0] : self._cuts[1]] = 0.5 * np.eye(*shape).ravel()
        if not cohort.history.shows_size_principle:  # Everyone keeps the paper's.
            held = np.isin(self._names, ["size_principle", "personal size_principle"])
            self._free[held], self.start[held] = False, self._centre[held]

    def fit(self, without: Collection[str] = ()) -> Population:
        """`without` switches off parameters by name, `salience`, `typicality`, or the differences
        between people in one of `VARYING`, as in `personal care`."""
        vector, steps = self._summit
        if without:
            off = np.isin(self._names, list(without))
            start = np.where(off, np.where(np.isin(self._names, OPTIONAL), NEVER, 0), vector)
            vector = self._climb(start, self._free & ~off, steps, iterations=30)
        return self.population(vector)

    @cached_property
    def _summit(self) -> tuple[Floats, Floats]:
        """The best vector of the whole model, and step sizes that suit its neighbourhood."""
        # Step sizes that were judged this far from the summit soon go stale.
        near = self._climb(self.start, self._free, self._steps(self.start), iterations=15)
        steps = self._steps(near)
        return self._climb(near, self._free, steps, iterations=150), steps

    def log_likelihood(self, vector: Floats) -> tuple[float, Floats]:
        """Of the cohort's choices, with its gradient."""
        values, (slope,) = self.cohort.log_likelihood(
            self._setting(vector), [np.ones(self.cohort.size)]
        )
        return float(values.sum()), self._gather(slope)

    def population(self, vector: Floats) -> Population:
        typical, loadings, salience, of_objects, of_pairs = np.split(vector, self._cuts)
        typicality = self.cohort.history.hypotheses.tree.members * of_objects
        typicality.flat[self.cohort.typicality_places] += of_pairs
        values = zip(PARAMETERS.items(), typical, strict=True)
        return Population(
            {name: float(one.natural(value)) for (name, one), value in values},
            loadings.reshape(len(VARYING), -1),
            self._centred(salience),
            typicality,
        )

    def _climb(self, start: Floats, free: Booleans, steps: Floats, iterations: int) -> Floats:
        vector, step = start.copy(), steps[free]
        centre, sd = self._centre[free], self._prior_sd[free]

        def cost(moves: Floats) -> tuple[float, Floats]:
            z = (start[free] + step * moves - centre) / sd
            vector[free] = centre + sd * z.clip(-_REACH, _REACH)
            value, slope = self.log_likelihood(vector)
            return float(np.square(z).sum()) / 2 - value, step * (
                z / sd - slope[free] * (np.abs(z) < _REACH)
            )

        best = minimize(
            cost,
            np.zeros(len(step)),
            jac=True,
            method="L-BFGS-B",
            options={"maxiter": iterations, "maxcor": 20, "ftol": _TOLERANCE},
        )
        vector[free] = start[free] + step * best.x
        return vector

    def _steps(self, vector: Floats) -> Floats:
        """Roughly each parameter's standard error: in these units the search is quickest.

        The information is the variance of people's gradients, which sums with random signs reveal.
        """
        signs = np.random.default_rng(0).choice([-1.0, 1.0], (_PROBES, self.cohort.size))
        _, slopes = self.cohort.log_likelihood(self._setting(vector), list(signs))
        information = np.square([self._gather(slope) for slope in slopes]).mean(axis=0)
        return np.asarray((information + self._prior_sd**-2) ** -0.5)

    def _setting(self, vector: Floats) -> Setting:
        typical, loadings, salience, of_objects, of_pairs = np.split(vector, self._cuts)
        people = typical[:, None] + MOVES @ loadings.reshape(len(VARYING), -1) @ self._scores
        typicality = of_pairs + self._inside * of_objects[self._objects]
        return Setting(people, self._centred(salience), typicality)

    def _centred(self, salience: Floats) -> Floats:
        """Within a level, saliences average zero: otherwise they would take over from β."""
        means = salience @ self._by_level / np.maximum(self._by_level.sum(axis=0), 1)
        return np.asarray(salience - self._by_level @ means)

    def _gather(self, slope: Setting) -> Floats:
        objects = len(self.cohort.history.hypotheses.tree.objects)
        return np.concatenate(
            [
                slope.people.sum(axis=1),
                (MOVES.T @ slope.people @ self._scores.T).ravel(),
                self._centred(slope.salience),
                np.bincount(self._objects, slope.typicality * self._inside, objects),
                slope.typicality,
            ]
        )
