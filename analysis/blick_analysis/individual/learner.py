"""The model, told as how a person reaches an answer. Use it to simulate people.

>>> person = Person(tree, np.random.default_rng(0))
>>> chosen = person.choose(["dalmatian-1"], ["dalmatian-4", "labrador", "cat"])
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from blick_analysis.arrays import Booleans, Floats, Integers
from blick_analysis.individual.parameters import (
    ADULTS,
    PARAMETERS,
    ROW,
    STRATEGIES,
    TRAITS,
    Population,
)
from blick_analysis.individual.question import NARROW, Memory, Question, Space
from blick_analysis.tree.hierarchy import Tree


class Crowd:
    """People drawn from a population, any of whom can answer a question at once."""

    def __init__(
        self, space: Space, population: Population, size: int, random: np.random.Generator
    ) -> None:
        self.space, self.population, self.random = space, population, random
        self.parameters = population.people(random.standard_normal((len(TRAITS), size)))
        self.memory = Memory.blank(size)

    def answer(self, who: Integers, question: Question) -> Booleans:
        """What each of these people chooses. They remember it."""
        own = dict(zip(PARAMETERS, self.parameters[:, who, None], strict=True))
        memory = self.memory.at(who)
        strategy = self._draw(_strategy_log_odds(own, memory, question))
        node = question.nodes[self._draw(self._log_posterior(own, memory, question))]
        if (hasty := strategy == STRATEGIES.index("one_example")).any():
            node[hasty] = self.random.choice(
                question.partial, hasty.sum(), p=question.partial_weights
            )
        chances = expit(self._choice_log_odds(own, node, question))
        chosen = self.random.random(chances.shape) < chances
        for code, lapse in enumerate(question.lapses, len(STRATEGIES) - len(question.lapses)):
            if (lapsed := strategy == code).any():
                chosen[lapsed] = lapse.sample(int(lapsed.sum()), self.random)
        self.memory.put(who, memory.after(question.read(chosen)[1]))
        return np.asarray(chosen)

    def _log_posterior(self, own: dict[str, Floats], memory: Memory, question: Question) -> Floats:
        bias = np.exp(np.hstack([0 * own["basic_bias"], own["basic_bias"], own["broad_bias"]]))
        learned = np.exp(own["learning_rate"]) * memory.levels / question.level_priors
        learned[:, [NARROW]] *= np.exp(own["narrow_learning"])
        nodes = question.nodes
        prior = np.log(self.space.priors[nodes] * (bias + learned)[:, self.space.levels[nodes]])
        if self.population.salience is not None:
            prior += self.population.salience[nodes]
        evidence = own["size_principle"] * question.n + own["contrast"] * memory.varied[:, None]
        return np.asarray(prior + evidence * question.log_likelihoods)

    def _choice_log_odds(
        self, own: dict[str, Floats], node: Integers, question: Question
    ) -> Floats:
        pairs = np.ix_(node, question.objects)
        outside = own["false_alarm"] + own["closeness"] * self.space.closeness[pairs]
        log_odds = np.where(self.space.tree.members[pairs], own["care"], outside)
        typicality = self.population.typicality
        return log_odds if typicality is None else log_odds + typicality[pairs]

    def _draw(self, log_weights: Floats) -> Integers:
        """One column from each row, with probability proportional to its weight."""
        return np.asarray((log_weights + self.random.gumbel(size=log_weights.shape)).argmax(axis=1))


def _strategy_log_odds(own: dict[str, Floats], memory: Memory, question: Question) -> Floats:
    practice = memory.practice
    lapses = np.hstack([own[name] for name in STRATEGIES[2:]])
    log_odds = np.hstack(
        [
            own["focus"] * practice[:, :1],
            own["one_example"] + own["variety"] * question.variety,
            lapses + own["habit"] * practice[:, 2:],
        ]
    )
    return np.where(question.open, log_odds, -np.inf)


class Person:
    """A new person from the population, who learns from each trial that they answer."""

    def __init__(
        self, tree: Tree | Space, random: np.random.Generator, population: Population = ADULTS
    ) -> None:
        """Many people can share one `Space(tree)`, which also sets ε."""
        self._crowd = Crowd(tree if isinstance(tree, Space) else Space(tree), population, 1, random)

    @property
    def traits(self) -> dict[str, float]:
        """This person's true care, basic-level bias and strength of the size principle."""
        own = self._crowd.parameters[:, 0]
        return {name: float(PARAMETERS[name].natural(own[ROW[name]])) for name in TRAITS}

    def choose(
        self, examples: Sequence[str], objects: Sequence[str], teacher_examples: int | None = None
    ) -> list[str]:
        """Those of `objects` that the word applies to. Call it once for each word, in order.

        For yes/no questions, pass all the objects that will be asked about with this word.
        """
        question = Question(self._crowd.space, examples, objects, teacher_examples)
        chosen = self._crowd.answer(np.zeros(1, dtype=np.intp), question)[0]
        return [name for name, yes in zip(objects, chosen, strict=True) if yes]
