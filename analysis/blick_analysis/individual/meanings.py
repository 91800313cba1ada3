"""What a word could mean after some evidence, and how the parameters weigh each meaning.

Both the simulated learner and the likelihood take steps 2 and 3 of the model from here.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from blick_analysis.arrays import Booleans, Floats, Integers
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.evidence import Evidence
from blick_analysis.individual.parameters import LAPSES, effects
from blick_analysis.models.geometry import columns, joins, kin
from blick_analysis.models.paper import EPSILON, size_principle
from blick_analysis.tree.hierarchy import DESIGN_HEIGHTS, Tree

NARROW, BASIC, BROAD = LEVELS = range(3)
INITIAL, ONE_EXAMPLE = 3, 4
SOURCES = 5
"""A meaning's weight comes from earlier words at its level (one of `LEVELS`), from the `INITIAL`
prior, or from heeding only `ONE_EXAMPLE`."""
ROOT_PRIOR = 0.003
"""The paper gives the root none, but some people do choose everything."""
_LEAST_LEVEL_PRIOR = 0.01


class Hypotheses:
    """A tree's nodes, each narrower than, at or broader than the basic level."""

    def __init__(self, tree: Tree, epsilon: float = EPSILON) -> None:
        self.tree = tree
        self.priors = np.append(tree.branch_lengths[:-1], ROOT_PRIOR)
        self.log_likelihoods = np.log(size_principle(tree, 1, epsilon))
        """Of a single example."""
        self.levels = _levels(tree)

    def choice_effects(
        self, node: Integers, column: Integers, member: Booleans, strict: Booleans
    ) -> Floats:
        """Step 3: the log odds of choosing an object, with a meaning at this node in mind."""
        return effects(
            care=member,
            strictness=-1.0 * (member & strict),
            false_alarm=~member,
            closeness=~member * (1 - joins(self.tree)[node, column]),
        )


class _Meaning(NamedTuple):
    """It has the prior and the size of `node`, and the salience of the node `salient`."""

    form: Literal["whole", "strict", "all_but", "plus_one", "partial"]
    node: int
    salient: int
    members: Booleans


def _meanings(hypotheses: Hypotheses, evidence: Evidence, held: Booleans) -> Iterator[_Meaning]:
    """`held` is nodes × examples. The lowest node that holds them all comes first."""
    tree, possible = hypotheses.tree, hypotheses.priors > 0
    left_out = kin(tree, evidence, evidence.negative_examples + evidence.contrast_examples)
    below = None
    for node in np.flatnonzero(held.all(axis=1) & possible).tolist():
        members = tree.members[node]
        yield _Meaning("whole", node, node, members)  # Dogs.
        if hypotheses.levels[node] != NARROW:
            yield _Meaning("strict", node, node, members)  # Dogs, but only clear cases.
        if members @ left_out:
            yield _Meaning("all_but", node, node, members & ~left_out)  # Dogs but not corgis.
        if below is not None and node != tree.parents[node]:
            for child in np.flatnonzero((tree.parents == node) & ~held.any(axis=1)).tolist():
                if (both := below | tree.members[child]).sum() < members.sum():
                    yield _Meaning("plus_one", node, child, both)  # Dalmatians and corgis.
        below = members
    for node in np.flatnonzero(held.any(axis=1) & ~held.all(axis=1) & possible).tolist():
        yield _Meaning("partial", node, node, tree.members[node])  # That of just one example.


class Meanings:
    """Each meaning has a place in `forms`, `nodes`, `salient`, `levels` and `members`.

    A *weight* is the support that `meaning[w]` has from `source[w]`, one of the `SOURCES`. Its log
    is `log_priors[w]` + `weight_effects(…)[w] @ parameters`, plus a salience unless it is partial.
    """

    def __init__(self, hypotheses: Hypotheses, evidence: Evidence) -> None:
        if not evidence.examples:
            raise InputError("A trial needs at least one example.")
        self.hypotheses, self.evidence, tree = hypotheses, evidence, hypotheses.tree
        held = tree.members[:, np.unique(columns(tree, evidence.examples))]
        found = zip(*_meanings(hypotheses, evidence, held), strict=True)
        self.forms, self.nodes, self.salient, self.members = map(np.array, found)
        self.levels, self.partial = hypotheses.levels[self.nodes], self.forms == "partial"

        several = held.shape[1] > 1
        self.varied = several and self.levels[0] != NARROW
        self.mixed_up = kin(tree, evidence, evidence.alternatives)
        """What someone means who takes the word to be the alternative's."""
        closed = {"same_number": not several, "mix_up": not evidence.alternatives}
        self.open_lapses = np.array([not closed.get(name) for name in LAPSES])

        full, partial = np.flatnonzero(~self.partial), np.flatnonzero(self.partial)
        self.meaning = np.concatenate([full, full, partial])
        fixed = np.repeat([INITIAL, ONE_EXAMPLE], [len(full), len(partial)])
        self.source = np.append(self.levels[full], fixed)
        through_examples = hypotheses.priors * held.mean(axis=1)
        after_one = (through_examples * np.exp(hypotheses.log_likelihoods))[self.nodes[partial]]
        self.after_one: Floats = after_one / after_one.sum()
        """The posterior over the partial meanings."""
        priors = hypotheses.priors[self.nodes[full]]
        mass = np.bincount(hypotheses.levels, through_examples, len(LEVELS))
        learned = priors / mass.clip(_LEAST_LEVEL_PRIOR)[self.levels[full]]
        self.log_priors = np.log(np.concatenate([learned, priors, self.after_one]))

    def weight_effects(self, seen_variety: bool) -> Floats:
        """Step 2. `seen_variety` says whether an earlier word's examples were `varied`."""
        tree, evidence, source = self.hypotheses.tree, self.evidence, self.source
        level, form = self.levels[self.meaning], self.forms[self.meaning]
        # Relative to the lowest meaning, so that no number of examples can overflow.
        fit = self.hypotheses.log_likelihoods[self.nodes]
        fit = (fit - fit[0])[self.meaning]

        def holds(names: tuple[str, ...]) -> Booleans:
            return np.asarray(self.members[self.meaning][:, columns(tree, names)].any(axis=1))

        reasoned = effects(
            basic_bias=(source == INITIAL) & (level == BASIC),
            broad_bias=(source == INITIAL) & (level == BROAD),
            learning_rate=source != INITIAL,
            narrow_learning=source == NARROW,
            strict=form == "strict",
            all_but=form == "all_but",
            plus_one=form == "plus_one",
            size_principle=fit * evidence.n,
            contrast=fit * seen_variety,
            negative=holds(evidence.negative_examples),
            named=holds(evidence.contrast_examples),
            unnamed=holds(evidence.unnamed_examples),
        )
        hasty = effects(one_example=1, variety=tree.heights[self.nodes[0]])
        return np.where((source == ONE_EXAMPLE)[:, None], hasty, reasoned)


def _levels(tree: Tree) -> Integers:
    """A node that neither lies in a basic-level node nor holds one goes by its height."""
    basic = tree.members[tree.basic]
    shared = tree.members.astype(float) @ basic.T
    inside = (shared == tree.members.sum(axis=1, keepdims=True)).any(axis=1)
    around = (shared == basic.sum(axis=1)).any(axis=1)
    usual = np.median(tree.heights[tree.basic]) if len(basic) else DESIGN_HEIGHTS["basic"]
    narrow = inside | (~around & (tree.heights < usual))
    return np.where(tree.basic, BASIC, np.where(narrow, NARROW, BROAD))
