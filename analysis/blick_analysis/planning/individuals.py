"""The `individual` model as a simulated learner."""

from collections.abc import Sequence

import numpy as np

from blick_analysis.arrays import Booleans
from blick_analysis.individual.learner import Crowd
from blick_analysis.individual.parameters import ADULTS
from blick_analysis.individual.question import Question, Space
from blick_analysis.planning.learners import Trial
from blick_analysis.tree.hierarchy import Tree


class IndividualLearner:
    """People who differ, lapse and learn from earlier trials. `beta` is the typical person's."""

    def __init__(self, tree: Tree, beta: float | None = None) -> None:
        self.population = ADULTS if beta is None else ADULTS.with_values(basic_bias=beta)
        self._space = Space(tree)

    def choose(
        self, trials: Sequence[Trial], people: int, rng: np.random.Generator
    ) -> list[Booleans]:
        crowd, everyone = Crowd(self._space, self.population, people, rng), np.arange(people)
        return [
            crowd.answer(everyone, Question(self._space, examples, offered, taught))
            for examples, taught, offered in trials
        ]
