"""The model, told as how a person reaches an answer. Use it to simulate people.

>>> person = Person(tree, np.random.default_rng(0))
>>> chosen = person.choose(["dalmatian-1"], ["dalmatian-4", "labrador", "cat"])
"""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np
from scipy.special import expit

from blick_analysis.arrays import Booleans, Floats, Integers
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.evidence import Evidence
from blick_analysis.individual.meanings import ONE_EXAMPLE, Hypotheses, Meanings
from blick_analysis.individual.memory import Memory, read
from blick_analysis.individual.parameters import (
    ADULTS,
    LAPSE_ROWS,
    PARAMETERS,
    ROW,
    STRATEGIES,
    TRAITS,
    Population,
)
from blick_analysis.models.answering import Display, with_lapses
from blick_analysis.models.geometry import columns
from blick_analysis.models.lapses import lapses, rough_choices
from blick_analysis.models.responses import distinct_rows
from blick_analysis.tree.hierarchy import Tree

_FIRST_LAPSE, _MIX_UP = STRATEGIES.index("elsewhere"), STRATEGIES.index("mix_up")


class People:
    """People drawn from a population, any of whom can answer a display at once."""

    def __init__(
        self, hypotheses: Hypotheses, population: Population, size: int, random: np.random.Generator
    ) -> None:
        self.hypotheses, self.population, self.random = hypotheses, population, random
        self.parameters = population.people(random.standard_normal((len(TRAITS), size)))
        self.memory = Memory.blank(size)
        self._meanings = cache(partial(Meanings, hypotheses))

    def answer(self, who: Integers, display: Display) -> Booleans:
        """What each of these people chooses. They remember it."""
        if not display.objects:
            raise InputError("A trial needs at least one object to choose from.")
        meanings, tree = self._meanings(display.evidence), self.hypotheses.tree
        parameters, memory = self.parameters[:, who], self.memory.at(who)
        objects = columns(tree, display.objects)
        weights, hasty = (
            self._log_weights(meanings, parameters, memory),
            meanings.source == ONE_EXAMPLE,
        )

        one_example = np.logaddexp.reduce(weights[:, hasty], axis=1)
        strategy = self._draw(_strategy_log_odds(meanings, parameters, memory, one_example))
        weights[hasty != (strategy == STRATEGIES.index("one_example"))[:, None]] = -np.inf
        meaning = meanings.meaning[self._draw(weights)]
        chances = expit(self._choice_log_odds(meanings, parameters, meaning, objects))
        chosen = self.random.random(chances.shape) < chances

        mixed_up = strategy == _MIX_UP
        theirs = np.tile(meanings.mixed_up[objects], (mixed_up.sum(), 1))
        chosen[mixed_up] = rough_choices(theirs, self.random)
        lapse = np.where(mixed_up, -1, strategy - _FIRST_LAPSE)
        chosen = with_lapses(tree, display, chosen, lapse, self.random)
        self.memory.put(who, memory.after(_traces(meanings, objects, chosen)))
        return chosen

    def _log_weights(self, meanings: Meanings, parameters: Floats, memory: Memory) -> Floats:
        before, after = (parameters.T @ meanings.weight_effects(seen).T for seen in (False, True))
        logs = meanings.log_priors + np.where(memory.varied[:, None], after, before)
        if self.population.salience is not None:
            salience = self.population.salience[meanings.salient] * ~meanings.partial
            logs += salience[meanings.meaning]
        with np.errstate(divide="ignore"):
            return np.asarray(logs + np.log(memory.times[:, meanings.source]))

    def _choice_log_odds(
        self, meanings: Meanings, parameters: Floats, meaning: Integers, objects: Integers
    ) -> Floats:
        node, member = meanings.nodes[:, None], meanings.members[:, objects]
        strict = (meanings.forms == "strict")[:, None]
        amounts = self.hypotheses.choice_effects(node, objects, member, strict)
        log_odds = (amounts[meaning] @ parameters.T[:, :, None])[..., 0]
        if self.population.typicality is not None:
            in_place = member == self.hypotheses.tree.members[node, objects]
            log_odds += (self.population.typicality[node, objects] * in_place)[meaning]
        return np.asarray(log_odds)

    def _draw(self, log_weights: Floats) -> Integers:
        """One column from each row, with probability proportional to its weight."""
        return np.asarray((log_weights + self.random.gumbel(size=log_weights.shape)).argmax(axis=1))


def _strategy_log_odds(
    meanings: Meanings, parameters: Floats, memory: Memory, one_example: Floats
) -> Floats:
    practice = memory.practice.T
    lapsing = parameters[LAPSE_ROWS] + parameters[ROW["habit"]] * practice[_FIRST_LAPSE:]
    lapsing[~meanings.open_lapses] = -np.inf
    return np.vstack([parameters[ROW["focus"]] * practice[0], one_example, lapsing]).T


def _traces(meanings: Meanings, objects: Integers, chosen: Booleans) -> Memory:
    """What each of these answers to one display leaves in memory."""
    first, same = distinct_rows(chosen)
    chosen, rows = chosen[first], np.tile(objects, (len(first), 1))
    ways = lapses(meanings.hypotheses.tree, [meanings.evidence], 0 * first, rows, rows >= 0)
    log_lapses = np.column_stack([way.log_probability(chosen) for way in ways])
    return read(meanings, rows, rows >= 0, chosen, log_lapses)[1].at(same)


def simulate(
    tree: Tree,
    displays: Sequence[Display],
    people: int,
    random: np.random.Generator,
    population: Population = ADULTS,
) -> list[Booleans]:
    """For each display in turn, which of its objects (columns) each new person (rows) chooses."""
    group = People(Hypotheses(tree), population, people, random)
    return [group.answer(np.arange(people), display) for display in displays]


class Person:
    """A new person from the population, who learns from each trial that they answer."""

    def __init__(
        self, tree: Tree, random: np.random.Generator, population: Population = ADULTS
    ) -> None:
        self._alone = People(Hypotheses(tree), population, 1, random)

    @property
    def traits(self) -> dict[str, float]:
        """This person's true care, basic-level bias and strength of the size principle."""
        values = self._alone.parameters[:, 0]
        return {name: float(PARAMETERS[name].natural(values[ROW[name]])) for name in TRAITS}

    def choose(
        self,
        examples: Sequence[str] | Evidence,
        objects: Sequence[str],
        teacher_examples: int | None = None,
    ) -> list[str]:
        """Those of `objects` that the word applies to. Call it once for each word, in order.

        For yes/no questions, pass all the objects that will be asked about with this word.
        """
        if not isinstance(examples, Evidence):
            examples = Evidence(tuple(examples), teacher_examples=teacher_examples)
        chosen = self._alone.answer(np.zeros(1, dtype=np.intp), Display(examples, tuple(objects)))
        return [name for name, yes in zip(objects, chosen[0], strict=True) if yes]
