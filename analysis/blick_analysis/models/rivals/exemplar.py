"""An exemplar model: Nosofsky's generalized context model, with response scaling.

The learner stores the examples and no meaning. An object draws the word as strongly as it is
similar to them in sum. Against that stand the objects that were called something else, and a
criterion, without which the word would apply to everything when only one category was taught.
"""

import numpy as np

from blick_analysis.arrays import Floats
from blick_analysis.formats.evidence import Evidence
from blick_analysis.models.geometry import distances
from blick_analysis.models.model import Model
from blick_analysis.tree.hierarchy import Tree


def exemplar(
    tree: Tree, trial: Evidence, sensitivity: float, criterion: float, determinism: float
) -> Floats:
    """Sᵞ / (Sᵞ + Rᵞ + kᵞ), where S and R sum exp(−c × distance) over the word's exemplars and over
    the others, c is the sensitivity, k the criterion and γ the determinism."""
    others = trial.negative_examples + trial.contrast_examples
    similarity = np.exp(-sensitivity * distances(tree, trial.examples + others))
    support = similarity[: len(trial.examples)].sum(axis=0) ** determinism
    against = similarity[len(trial.examples) :].sum(axis=0) ** determinism
    return np.asarray(support / (support + against + criterion**determinism))


MODELS = [
    Model(
        "exemplar",
        exemplar,
        parameters={"sensitivity": (0.1, 50), "criterion": (0.001, 10), "determinism": (0.2, 20)},
        defaults={"sensitivity": 5, "criterion": 0.3, "determinism": 3},
        label="Exemplar (Nosofsky)",
        reads_order=False,
    )
]
