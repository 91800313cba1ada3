"""What describes a population of learners: typical values, and how people depart from them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib.resources import files
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from blick_analysis.arrays import Floats
from blick_analysis.formats.errors import InputError
from blick_analysis.models import lapses
from blick_analysis.models.geometry import columns
from blick_analysis.tree.hierarchy import Tree

_SCALES: dict[str, tuple[np.ufunc, np.ufunc]] = {
    "linear": (np.positive, np.positive),
    "log": (np.log, np.exp),
    "logit": (logit, expit),
}
NEVER = -200.0
"""The log of a weight that is switched off. Unlike −∞, it can be multiplied by 0."""


class Parameter(NamedTuple):
    """Fitting works on the `scale`, where the prior is normal around `guess` with `prior_sd`."""

    scale: Literal["linear", "log", "logit"]
    guess: float
    prior_sd: float
    meaning: str

    def free(self, value: float) -> float:
        """From the value that people read to the scale of fitting."""
        with np.errstate(divide="ignore", invalid="ignore"):
            free = float(_SCALES[self.scale][0](value))
        return max(free, NEVER) if self.scale == "log" else free

    def natural(self, free: Floats) -> Floats:
        return np.asarray(_SCALES[self.scale][1](free))


# The guesses are the paper's learner with a little noise, and owe nothing to any data set.
PARAMETERS = {
    "basic_bias": Parameter("log", 1, 2, "β: the factor on a basic-level category’s prior"),
    "broad_bias": Parameter("log", 1, 2, "The factor on the prior of anything broader"),
    "size_principle": Parameter(
        "linear", 1, 1, "What each example counts for: 1 in the paper, 0 for no size principle"
    ),
    "learning_rate": Parameter(
        "log", 0.1, 2, "The prior that a level gains when a word turns out to be at that level"
    ),
    "narrow_learning": Parameter(
        "log", 1, 2, "The factor on that gain for words narrower than the basic level"
    ),
    "contrast": Parameter(
        "linear", 0, 1, "Examples’ worth of extra evidence once another word had varied examples"
    ),
    "negative": Parameter("log", 0.003, 2, "The factor on a meaning that holds a negative example"),
    "named": Parameter("log", 0.3, 2, "The factor on a meaning that holds a named alternative"),
    "unnamed": Parameter("log", 1, 2, "The factor on a meaning that holds an unnamed alternative"),
    "all_but": Parameter(
        "log", 0.1, 2, "The factor on a category less its alternatives, as in “dogs but not corgis”"
    ),
    "plus_one": Parameter(
        "log", 0.1, 2, "The factor on a category plus a neighbour, as in “dalmatians and corgis”"
    ),
    "strict": Parameter("log", 0.1, 2, "The factor on a category that is read strictly"),
    "strictness": Parameter("linear", 2, 1, "The fall in log odds of choosing a member, if strict"),
    "care": Parameter("logit", 0.95, 2, "The chance of choosing a member of the category in mind"),
    "false_alarm": Parameter("logit", 0.002, 3, "The chance of choosing an unrelated object"),
    "closeness": Parameter(
        "linear", 0, 3, "The rise in log odds of a false alarm, from unrelated to adjacent objects"
    ),
    "one_example": Parameter("log", 0.01, 3, "Odds of heeding only one of the examples"),
    "variety": Parameter(
        "linear", 0, 4, "The rise in those log odds, from identical to unrelated examples"
    ),
    "elsewhere": Parameter("log", 0.01, 2, "Odds of choosing any category, as from another domain"),
    "guess": Parameter("log", 0.01, 2, "Odds of choosing objects at random"),
    "same_number": Parameter("log", 0.01, 2, "Odds of choosing as many objects as examples"),
    "closest_one": Parameter("log", 0.01, 2, "Odds of choosing just one close object"),
    "any_one": Parameter("log", 0.01, 2, "Odds of choosing just one object at random"),
    "mix_up": Parameter("log", 0.01, 2, "Odds of taking the word to be the alternative’s"),
    "habit": Parameter("linear", 0, 2, "How strongly a lapse makes the same lapse more likely"),
    "focus": Parameter("linear", 0, 2, "How strongly a reasoned answer makes lapses less likely"),
}
ROW = {name: row for row, name in enumerate(PARAMETERS)}
LAPSES = (*lapses.LAPSES, "mix_up")
"""The strategies that have no parameter but their odds."""
LAPSE_ROWS = [ROW[name] for name in LAPSES]
STRATEGIES = ("reasoning", "one_example", *LAPSES)
OPTIONAL = (*STRATEGIES[1:], "learning_rate", "all_but", "plus_one", "strict")
"""Weights that can be 0, which switches their part of the model off."""

TRAITS = ("care", "basic_bias", "size_principle")
VARYING = (*TRAITS, "false_alarm", "one_example", "lapses")
"""What differs between people. The last three follow from the three traits."""
MOVES = np.array(
    [[name == v or (v == "lapses" and name in LAPSES) for v in VARYING] for name in PARAMETERS],
    dtype=float,
)


def effects(**amounts: ArrayLike) -> Floats:
    """How much of each named parameter goes into some log weights or log odds.

    The result's last axis runs over `PARAMETERS`, so `effects(…) @ people` gives their values.
    """
    table = np.zeros((*np.broadcast_shapes(*map(np.shape, amounts.values())), len(PARAMETERS)))
    for name, amount in amounts.items():
        table[..., ROW[name]] = amount
    return table


@dataclass(frozen=True, eq=False)
class Population:
    """A person is three independent standard normal scores z.

    On the scale of fitting, their parameters are the `typical` ones plus `loadings` @ z, where
    `loadings` has a row for each of `VARYING`. `salience[node]` is added to a hypothesis's log
    prior and `typicality[node, object]` to the log odds of a choice; both belong to one tree.
    """

    typical: Mapping[str, float]
    loadings: Floats = field(repr=False)
    salience: Floats | None = field(default=None, repr=False)
    typicality: Floats | None = field(default=None, repr=False)

    def with_values(self, **typical: float) -> "Population":
        """The same but for these typical values, such as `basic_bias=1`."""
        for name, value in typical.items():
            if name not in PARAMETERS:
                raise InputError(f"{name!r} is not one of {', '.join(PARAMETERS)}.")
            switched_off = value == 0 and name in OPTIONAL
            if not (switched_off or abs(PARAMETERS[name].free(value)) < -NEVER):
                raise InputError(f"{name} cannot be {value}. {PARAMETERS[name].meaning}.")
        return replace(self, typical={**self.typical, **typical})

    def with_spread(self, factor: float) -> "Population":
        """People differ `factor` times as much: at 0 they are all alike."""
        return replace(self, loadings=self.loadings * factor)

    def moved(self, fitted: Tree, other: Tree) -> "Population":
        """For another tree, with the salience and typicality of what the two have in common.

        That is nothing unless both are taxonomies: on a rated tree, these also mend its faults.
        """
        if other.objects == fitted.objects and np.array_equal(other.members, fitted.members):
            return self
        taxonomies = fitted.source == other.source == "design"
        if self.salience is None or self.typicality is None or not taxonomies:
            return replace(self, salience=None, typicality=None)
        names = [name for name in other.objects if name in fitted.index]
        here, there = columns(fitted, names), columns(other, names)
        nodes = {(one.level, one.name): one.node for one in fitted.categories}
        pairs = [(nodes.get((one.level, one.name)), one.node) for one in other.categories]
        salience, typicality = np.zeros(len(other.heights)), np.zeros(other.members.shape)
        for old, new in [*pairs, (-1, -1)]:
            if old is not None and (fitted.members[old, here] & other.members[new, there]).any():
                alike = fitted.members[old, here] == other.members[new, there]
                salience[new] = self.salience[old]
                typicality[new, there] = self.typicality[old, here] * alike
        return replace(self, salience=salience, typicality=typicality)

    def people(self, scores: Floats) -> Floats:
        """Parameters × people, on the scale of fitting, from scores of shape 3 × people."""
        centre = np.array([one.free(self.typical[name]) for name, one in PARAMETERS.items()])
        return np.asarray(centre[:, None] + MOVES @ self.loadings @ scores)

    @property
    def covariance(self) -> Floats:
        """Between people, over `VARYING`, on the scale of fitting."""
        return np.asarray(self.loadings @ self.loadings.T)


_adults = json.loads(files(__package__).joinpath("adults.json").read_text(encoding="utf-8"))
ADULTS = Population(_adults["typical"], np.array(_adults["loadings"]))
"""For simulation only. benchmarks/models.py fits it to public data and writes adults.json."""
