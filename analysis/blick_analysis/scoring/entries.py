"""What the comparison keeps of each model, of whatever sort."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from blick_analysis.arrays import Floats
from blick_analysis.formats.evidence import Evidence
from blick_analysis.models import table
from blick_analysis.models.fitting import Fit, fit_model
from blick_analysis.models.folds import Folds
from blick_analysis.models.model import Model
from blick_analysis.models.responses import Responses
from blick_analysis.tree.hierarchy import Tree


class Contestant(NamedTuple):
    """`logs` has each participant's log likelihood when they were left out. `score` gives the same
    for other responses, from the fit to everyone.

    Only a "theory" can win: a "yardstick" explains nothing, and an "individual" model has also
    seen the person's earlier answers. Only a theory has a `fit`.
    """

    name: str
    label: str
    role: Literal["theory", "yardstick", "individual"]
    parameters: dict[str, float]
    logs: Floats
    score: Callable[[Responses], Floats]
    fit: Fit | None = None


def theory(model: Model, responses: Responses, folds: Folds) -> Contestant:
    fits = fit_model(model, responses, folds.samples)
    return _entry(model.name, model.label, fits, folds)._replace(role="theory", fit=fits[0])


def yardsticks(responses: Responses, folds: Folds) -> list[Contestant]:
    """The table of rates, and a model to which neither its lapses nor anything else shows the
    examples."""

    def blind(tree: Tree, trial: Evidence, everything: float) -> Floats:
        return np.full(len(tree.objects), everything)

    model = Model("blind", blind, {"everything": (0, 1)}, reads_order=False)
    ignoring = fit_model(model, responses, folds.samples, ("elsewhere", "guess", "any_one"))
    return [
        _entry("table", table.LABEL, table.fit_table(responses, folds.samples), folds),
        _entry(model.name, "Blind (ignores the examples)", ignoring, folds),
    ]


def _entry(
    name: str, label: str, fits: Sequence[Fit | table.RateTable], folds: Folds
) -> Contestant:
    logs, whole = folds.unseen([fit.log_probabilities for fit in fits]), fits[0]
    return Contestant(
        name,
        label,
        "yardstick",
        whole.parameters,
        logs,
        lambda other: other.totals(whole.score(other)),
    )
