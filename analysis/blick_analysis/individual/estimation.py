"""Fit a population to a cohort."""

from collections.abc import Collection

import numpy as np
from scipy.optimize import minimize

from blick_analysis.arrays import Booleans, Floats
from blick_analysis.individual.cohort import POINTS_AT_ONCE, Cohort, points
from blick_analysis.individual.likelihood import Setting
from blick_analysis.individual.parameters import (
    MOVES,
    PARAMETERS,
    STRATEGIES,
    TRAITS,
    VARYING,
    Population,
)
from blick_analysis.individual.question import LEVELS

_LOADING_SD, _SALIENCE_SD, _OBJECT_SD, _PAIR_SD = 1.0, 1.5, 0.7, 0.8
_REACH = 12.0  # In prior SDs. The search stays within it, so that no trial step overflows.
_TOLERANCE = 2e-5
_PROBES = 6


class Estimator:
    """Maximises the posterior of a population's parameters, with each person integrated out.

    A vector holds the typical values, the loadings, each node's salience, each object's typicality
    in any category that holds it, and each object's typicality for each node.
    """

    def __init__(self, cohort: Cohort) -> None:
        self.cohort, members = cohort, cohort.space.tree.members
        self._scores = points(POINTS_AT_ONCE)
        self._inside = members.flat[cohort.pair_codes]
        self._objects = cohort.pair_codes % members.shape[1]
        asked = [one.nodes for block in cohort.blocks for one in block.trials.questions]
        rivals = np.isin(np.arange(len(members)), np.concatenate(asked))
        rivals[-1] = False
        self._by_level = np.eye(len(LEVELS))[cohort.space.levels] * rivals[:, None]
        shape = (len(VARYING), len(TRAITS))
        sizes = [len(PARAMETERS), shape[0] * shape[1], *members.shape, len(self._inside)]
        self._cuts = np.cumsum(sizes)[:-1]
        self._names = np.concatenate(
            [
                list(PARAMETERS),
                np.repeat([f"own {name}" for name in VARYING], len(TRAITS)),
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

    def fit(
        self, who: Booleans, without: Collection[str] = (), start: Floats | None = None
    ) -> Floats:
        """The best vector for these participants.

        `without` switches off parameters by name, `salience`, `typicality`, or the differences
        between people in one of `VARYING`, as in `own care`.
        """
        vector = (self.start if start is None else start).copy()
        for name in without:
            is_odds = name in STRATEGIES or name == "learning_rate"
            vector[self._names == name] = -np.inf if is_odds else 0.0
        free = self._free & ~np.isin(self._names, list(without))
        if start is None:  # Step sizes that were judged this far from the summit soon go stale.
            vector = self._climb(vector, who, free, iterations=15)
        return self._climb(vector, who, free, iterations=150 if start is None else 50)

    def log_likelihood(self, vector: Floats, who: Booleans) -> tuple[float, Floats]:
        """Of these participants' choices, with its gradient."""
        values, (slope,) = self.cohort.log_likelihood(self._setting(vector), [who.astype(float)])
        return float(values[who].sum()), self._gather(slope)

    def population(self, vector: Floats) -> Population:
        typical, loadings, salience, of_objects, of_pairs = np.split(vector, self._cuts)
        typicality = self.cohort.space.tree.members * of_objects
        typicality.flat[self.cohort.pair_codes] += of_pairs
        values = zip(PARAMETERS.items(), typical, strict=True)
        return Population(
            {name: float(one.natural(value)) for (name, one), value in values},
            loadings.reshape(len(VARYING), -1),
            self._centred(salience),
            typicality,
        )

    def _climb(self, start: Floats, who: Booleans, free: Booleans, iterations: int) -> Floats:
        vector, step = start.copy(), self._steps(start, who)[free]
        centre, sd = self._centre[free], self._prior_sd[free]

        def cost(moves: Floats) -> tuple[float, Floats]:
            z = (start[free] + step * moves - centre) / sd
            vector[free] = centre + sd * z.clip(-_REACH, _REACH)
            value, slope = self.log_likelihood(vector, who)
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

    def _steps(self, vector: Floats, who: Booleans) -> Floats:
        """Roughly each parameter's standard error: in these units the search is quickest.

        The information is the variance of people's gradients, which sums with random signs reveal.
        """
        signs = np.zeros((_PROBES, len(who)))
        signs[:, who] = np.random.default_rng(0).choice([-1, 1], (_PROBES, who.sum()))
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
        objects = len(self.cohort.space.tree.objects)
        return np.concatenate(
            [
                slope.people.sum(axis=1),
                (MOVES.T @ slope.people @ self._scores.T).ravel(),
                self._centred(slope.salience),
                np.bincount(self._objects, slope.typicality * self._inside, objects),
                slope.typicality,
            ]
        )
