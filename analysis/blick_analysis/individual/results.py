"""The results of the model of individuals, as JSON, tables, figures and sentences."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from blick_analysis.formats.wording import count, decimal, percent, significant
from blick_analysis.individual import estimates
from blick_analysis.individual.baseline import Noisy
from blick_analysis.individual.order import SOURCES
from blick_analysis.individual.parameters import VARYING, Population
from blick_analysis.individual.scoring import CrossValidation

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FEW_PEOPLE = 30
_REDRAWN = 1.3
MODELS = ("bayes_basic", "individual")


class Holdout(NamedTuple):
    summary: dict[str, Any]
    table: pd.DataFrame


@dataclass(frozen=True)
class Learners:
    """`validation` needs two people, and `order` needs d to be defined in both orders."""

    population: Population
    people: pd.DataFrame
    typicality: pd.DataFrame
    validation: CrossValidation | None
    order: pd.DataFrame | None

    @cached_property
    def bits(self) -> dict[str, tuple[float, float]]:
        """Each model's cross-validated bits per trial, and their standard error."""
        done = self.validation
        return {name: done.per_trial(done.bits[name]) for name in MODELS} if done else {}

    @cached_property
    def tree_misleads(self) -> bool:
        """Whether typicality does so much that it is redrawing the tree's categories."""
        bits = self.validation.bits if self.validation else {}
        return "typicality" in bits and bool(
            bits["typicality"].sum() > _REDRAWN * bits["individual"].sum()
        )

    @cached_property
    def reliability(self) -> dict[str, float]:
        return estimates.reliabilities(self.people)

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


@dataclass(frozen=True)
class IndividualResults:
    """`learners` is there with `--individual`, and `holdout` with `--holdout`."""

    baseline: Noisy
    learners: Learners | None = None
    holdout: Holdout | None = None
    sources = SOURCES

    def to_json(self) -> dict[str, Any]:
        results: dict[str, Any] = {}
        baseline = {"bayes_basic": self.baseline._asdict()}
        if self.holdout:
            results["holdout"] = self.holdout.summary | baseline
        if learners := self.learners:
            done, population = learners.validation, learners.population
            ingredients = done.ingredients().set_index("ingredient") if done else pd.DataFrame()
            results["individual"] = {
                "participants": len(learners.people),
                "people": learners.people["person"].nunique(),
                "trials": int(learners.people["trials"].sum()),
                "folds": done.folds if done else 0,
                "bits_per_trial": {name: bits for name, (bits, _) in learners.bits.items()},
                "standard_error": {name: error for name, (_, error) in learners.bits.items()},
                "ingredients": ingredients.to_dict("index"),
                "parameters": dict(population.typical),
                "loadings": dict(zip(VARYING, population.loadings.tolist(), strict=True)),
                "reliability": learners.reliability,
                "tree_misleads": learners.tree_misleads,
                "order_effect": learners.effect,
            } | baseline
        return results

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {}
        if learners := self.learners:
            tables["individual_parameters"] = estimates.parameter_table(learners.population)
            tables["individual_people"] = learners.people
            tables["individual_typicality"] = learners.typicality
            if learners.validation:
                tables["individual_ingredients"] = learners.validation.ingredients()
            if learners.order is not None:
                tables["individual_order"] = learners.order
        if self.holdout:
            tables["holdout"] = self.holdout.table
        return tables

    def figures(self) -> dict[str, "Figure"]:
        from blick_analysis.individual import figures

        return {
            name: draw(self.tables[name])
            for name, draw in figures.DRAWINGS.items()
            if name in self.tables
        }

    @property
    def findings(self) -> list[str]:
        sentences = []
        if learners := self.learners:
            sentences.append(_prediction(learners))
            if learners.effect:
                sentences.append(_order(learners.effect))
        if self.holdout:
            sentences.append(_holdout(self.holdout.summary))
        return sentences

    @property
    def cautions(self) -> list[str]:
        sentences = []
        if self.learners and (people := self.learners.people["person"].nunique()) < FEW_PEOPLE:
            sentences.append(
                f"With {count(people, 'person', 'people')}, the parameters of the individual model "
                "owe much to their priors, and the standard errors are rough."
            )
        if self.learners and self.learners.tree_misleads:
            sentences.append(
                "The tree fits these choices badly, and typicality redraws its categories. The "
                "predictions stand, but do not interpret the bias or the size principle."
            )
        return sentences


def _prediction(learners: Learners) -> str:
    if not learners.bits:
        return "With only one person, the individual model cannot be tested on anyone new."
    basic, own = (learners.bits[name][0] for name in MODELS)
    beta = significant(learners.population.typical["basic_bias"])
    learner = f"Its typical learner begins with β = {beta}."
    if learners.tree_misleads:
        learner = "It owes much of this to redrawing the tree’s categories."
    return (
        f"On people it has not seen, the individual model needs {decimal(own)} bits per trial to "
        f"predict the whole chosen set, against {decimal(basic)} for Bayes with basic-level bias "
        f"({percent(own / basic)} as many). {learner}"
    )


def _order(effect: dict[str, Any]) -> str:
    def both(source: str) -> str:
        return " and ".join(decimal(effect[source][o]["d"]) for o in ("one-first", "three-first"))

    if effect["reproduced"]:
        verdict = "The individual model reproduces the order effect"
    elif effect["within_range"]:
        verdict = "These data and the individual model agree, but show no clear order effect"
    else:
        verdict = "The individual model does not reproduce the size of the order effect"
    return (
        f"{verdict}: with one example first and with several first, d is {both('observed')} in "
        f"people, {both('individual')} in the model, and {both('no_learning')} in the model "
        "without learning from earlier trials."
    )


def _holdout(summary: dict[str, Any]) -> str:
    bits, overlap = summary["bits_per_trial"], summary["overlap"]
    own = f" and the individual model {decimal(bits['individual'])}" if "individual" in bits else ""
    shared = f"The two data sets share {count(overlap['people'], 'person', 'people')}."
    if overlap["matched_by"] == "participant":
        shared = (
            f"The two data sets share {count(overlap['people'], 'participant name')}; only a "
            "“person” column in both can say whether anyone took part in both."
        )
    return (
        f"On the {count(summary['participants'], 'participant')} of the other data set, Bayes with "
        f"basic-level bias needs {decimal(bits['bayes_basic'])} bits per trial{own}. {shared}"
    )
