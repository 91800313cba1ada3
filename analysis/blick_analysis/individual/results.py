"""The results of the model of individuals, as JSON, tables, figures and sentences."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from blick_analysis.arrays import Floats
from blick_analysis.formats.wording import count, decimal
from blick_analysis.individual.cohort import Cohort
from blick_analysis.individual.ingredients import savings
from blick_analysis.individual.meanings import Hypotheses
from blick_analysis.individual.memory import History
from blick_analysis.individual.order import ORDERS, SOURCES
from blick_analysis.individual.parameters import PARAMETERS, VARYING, Population
from blick_analysis.models.folds import Folds
from blick_analysis.models.responses import Responses
from blick_analysis.tree.hierarchy import Tree

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FEW_PEOPLE = 30
_REDRAWN = 1.3


@dataclass(frozen=True, eq=False)
class IndividualResults:
    """`logs` has each participant's cross-validated log likelihood, under "individual" and without
    each ingredient. It needs two people, and `order` needs d to be defined in both orders."""

    population: Population
    tree: Tree
    epsilon: float
    folds: Folds
    logs: dict[str, Floats]
    parameters: pd.DataFrame
    people: pd.DataFrame
    reliability: dict[str, float]
    typicality: pd.DataFrame
    order: pd.DataFrame | None
    sources = SOURCES

    def score(self, responses: Responses) -> Floats:
        """Each participant's log likelihood in other responses, as a stranger."""
        history = History(responses, Hypotheses(responses.tree, self.epsilon))
        population = self.population.moved(self.tree, responses.tree)
        return Cohort(history, responses.trial_counts > 0).predict(population).logs

    @property
    def typical(self) -> dict[str, float]:
        """NaN for a parameter that bears on none of the trials."""
        used = set(self.parameters["parameter"])
        return {n: self.population.typical[n] if n in used else np.nan for n in PARAMETERS}

    @property
    def tree_misleads(self) -> bool:
        """Whether typicality does so much that it is redrawing the tree's categories."""
        logs = self.logs
        return "typicality" in logs and bool(
            logs["typicality"].sum() < _REDRAWN * logs["individual"].sum()
        )

    @cached_property
    def effect(self) -> dict[str, Any] | None:
        """The order effect by source and order, and whether the model reproduces it.

        It does if people's difference in d lies within the model's range, and zero does not.
        """
        if self.order is None:
            return None
        found: dict[str, Any] = {source: {} for source in SOURCES}
        for row in self.order.to_dict("records"):
            found[row.pop("source")][row.pop("order")] = row
        model, observed = found["individual"]["difference"], found["observed"]["difference"]["d"]
        found["within_range"] = bool(model["low"] <= observed <= model["high"])
        found["reproduced"] = found["within_range"] and bool(model["low"] > 0)
        return found

    def to_json(self) -> dict[str, Any]:
        ingredients = self.tables.get("individual_ingredients", pd.DataFrame({"ingredient": []}))
        return {
            "participants": len(self.people),
            "people": self.folds.people,
            "trials": int(self.people["trials"].sum()),
            "folds": self.folds.count,
            "ingredients": ingredients.set_index("ingredient").to_dict("index"),
            "parameters": self.typical,
            "loadings": dict(zip(VARYING, self.population.loadings.tolist(), strict=True)),
            "reliability": self.reliability,
            "tree_misleads": self.tree_misleads,
            "order_effect": self.effect,
        }

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {
            "individual_parameters": self.parameters,
            "individual_people": self.people,
            "individual_typicality": self.typicality,
        }
        if self.logs:
            tables["individual_ingredients"] = savings(self.logs, self.folds)
        if self.order is not None:
            tables["individual_order"] = self.order
        return tables

    def figures(self) -> dict[str, "Figure"]:
        from blick_analysis.individual.figures import DRAWINGS

        tables = self.tables
        return {name: draw(tables[name]) for name, draw in DRAWINGS.items() if name in tables}

    @property
    def findings(self) -> list[str]:
        if not (effect := self.effect):
            return []

        def both(source: str) -> str:
            return " and ".join(decimal(effect[source][order]["d"]) for order in ORDERS)

        if effect["reproduced"]:
            verdict = "The individual model reproduces the order effect"
        elif effect["within_range"]:
            verdict = "These data and the individual model agree, but show no clear order effect"
        else:
            verdict = "The individual model does not reproduce the size of the order effect"
        return [
            f"{verdict}: with one example first and with several first, d is {both('observed')} in "
            f"people, {both('individual')} in the model, and {both('no_learning')} in the model "
            "without learning from earlier trials."
        ]

    @property
    def cautions(self) -> list[str]:
        sentences = []
        if self.folds.people < FEW_PEOPLE:
            sentences.append(
                f"With {count(self.folds.people, 'person', 'people')}, the parameters of the "
                "individual model owe much to their priors, and the standard errors are rough."
            )
        if self.tree_misleads:
            sentences.append(
                "The tree fits these choices badly, and the individual model’s typicality redraws "
                "its categories. Its predictions stand, but do not interpret its bias or its size "
                "principle."
            )
        return sentences
