"""A pragmatic learner, after Frank & Goodman (2014).

The speaker is taken to be informative: to use a word the more readily, the less of the context it
applies to. Our context is the tree, in which a meaning's size is its height, and whatever else the
speaker pointed out. So a meaning that also covers an alternative is a poor way to single out the
example. And where the speaker has another word for some objects, this one is understood to leave
them out.
"""

from blick_analysis.arrays import Floats
from blick_analysis.formats.evidence import Evidence
from blick_analysis.models.geometry import columns, kin, ruling_out
from blick_analysis.models.model import Model
from blick_analysis.models.paper import BETA_RANGE, EPSILON, generalization, posterior, prior
from blick_analysis.tree.hierarchy import Tree


def pragmatic(
    tree: Tree,
    trial: Evidence,
    beta: float,
    rationality: float,
    named: float,
    unnamed: float,
    implicature: float,
) -> Floats:
    """An alternative adds `named` or `unnamed` to the size of each meaning that holds it."""
    size = tree.heights + EPSILON
    for weight, others in ((named, trial.contrast_examples), (unnamed, trial.unnamed_examples)):
        if others:
            size = size + weight * tree.members[:, columns(tree, others)].sum(axis=1)
    possible = tree.holds(trial.examples)
    informativeness = (size[possible].min() / size).clip(max=1)
    speaker = possible * informativeness ** (rationality * trial.n)
    applies = generalization(tree, posterior(prior(tree, beta), speaker))
    if trial.contrast_examples:
        applies[kin(tree, trial, trial.contrast_examples)] *= 1 - implicature
    return ruling_out(tree, applies, trial.negative_examples)


MODELS = [
    Model(
        "pragmatic",
        pragmatic,
        parameters={
            "beta": BETA_RANGE,
            "rationality": (0.05, 5),
            "named": (0.001, 100),
            "unnamed": (0.001, 100),
            "implicature": (0, 1),
        },
        defaults={"beta": 2, "rationality": 1, "named": 2, "unnamed": 0.3, "implicature": 0.8},
        label="Pragmatic (Frank & Goodman)",
        reads_order=False,
    )
]
