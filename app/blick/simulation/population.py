"""From what a user assumes to the learners and raters of a study."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from blick.simulation.design import design_of
from blick.study.definition import Study
from blick_analysis.formats.errors import InputError
from blick_analysis.models.paper import MODELS
from blick_analysis.planning.learners import BETA, NOISE, Learner, ModelLearner
from blick_analysis.planning.pool import Conditions, Design, with_effect
from blick_analysis.planning.raters import RATING_NOISE, Raters
from blick_analysis.tree.hierarchy import Tree, design_tree

EVERYONE = ""
_TAKEN_BY = {
    "beta": ("bayes_basic", "null", "individual"),
    "noise": (*MODELS, "null"),
    "effect": ("bayes_basic",),
}


@dataclass(frozen=True)
class Assumptions:
    """None is the default. `effects` gives d by a crossed factor's level, or for EVERYONE else."""

    learner: str | None = None
    beta: float | None = None
    noise: float | None = None
    effects: Mapping[str, float] = field(default_factory=dict)
    ratings: Path | None = None
    rating_noise: float = RATING_NOISE
    seed: int = 0


@dataclass(frozen=True)
class Population:
    """`learners` has one for EVERYONE, and may have others for the levels of one factor."""

    raters: Raters
    learners: Mapping[str, Learner]
    null: Learner
    facts: dict[str, Any]

    def learner_for(self, conditions: Conditions) -> Learner:
        level = next((level for level in conditions.values() if level in self.learners), EVERYONE)
        return self.learners[level]

    @property
    def description(self) -> str:
        facts = self.facts
        parts = [f"learner {facts['learner']}"]
        parts += [f"{name} {facts[name]:g}" for name in ("beta", "noise") if name in facts]
        parts += [f"d = {d:g}" + f" with {at}" * bool(at) for at, d in facts["effects"].items()]
        tree = "the design's tree" if self.raters.tree.source == "design" else "the given tree"
        return ", ".join([*parts, f"rating noise {self.raters.noise:g}", tree])


def population_of(study: Study, assumed: Assumptions) -> Population:
    model = assumed.learner or "bayes_basic"
    _refuse_unused_options(model, assumed)
    beta = BETA if assumed.beta is None else assumed.beta
    noise = NOISE if assumed.noise is None else assumed.noise
    tree = _known_tree(study, assumed.ratings)
    raters = Raters(tree, assumed.rating_noise)
    null = ModelLearner(tree, study.objects, "null", beta, noise)
    facts: dict[str, Any] = {"learner": model, "effects": dict(assumed.effects)}
    learners: dict[str, Learner] = {}
    if model == "individual":
        from blick_analysis.planning.individuals import IndividualLearner

        learners[EVERYONE] = people = IndividualLearner(tree, assumed.beta)
        typical = dict(people.population.typical)
        facts |= {"beta": typical["basic_bias"], "typical_person": typical}
    else:
        learners[EVERYONE] = learner = replace(null, model=model)
        facts |= {"noise": noise} | ({"beta": beta} if model in _TAKEN_BY["beta"] else {})
        if assumed.effects:
            design = design_of(study, raters, assumed.seed)
            tuned = _with_effects(learner, assumed.effects, design, assumed.seed)
            learners |= tuned
            facts["size_principle"] = {level: own.size_principle for level, own in tuned.items()}
    facts["tree"] = [
        {"members": tree.names(node), "height": height}
        for node, height in enumerate(tree.heights.tolist())
    ]
    return Population(raters, learners, null, facts)


def _refuse_unused_options(model: str, assumed: Assumptions) -> None:
    given = {"beta": assumed.beta, "noise": assumed.noise, "effect": assumed.effects or None}
    for option, value in given.items():
        if value is not None and model not in _TAKEN_BY[option]:
            takers = ", ".join(_TAKEN_BY[option])
            raise InputError(f"The learner {model} takes no --{option}. It is for {takers}.")


def _known_tree(study: Study, ratings: Path | None) -> Tree:
    if ratings is None:
        return design_tree(study.objects)
    from blick_analysis.dataset.loading import Dataset
    from blick_analysis.pipeline import DRAWS_RANGE, fit

    pilot = fit(Dataset(study.objects), ratings=ratings, draws=DRAWS_RANGE[0])
    rated = {*pilot.ratings["object_a"], *pilot.ratings["object_b"]}
    unrated = [name for name, item in study.objects.items() if not {name, item.rated_as} & rated]
    if unrated:
        raise InputError(
            f"{ratings.name} gives no tree for this study: {len(unrated)} of its objects have no "
            f"rating, such as {unrated[0]}."
        )
    return pilot.tree


def _with_effects(
    learner: ModelLearner, effects: Mapping[str, float], design: Design, seed: int
) -> dict[str, ModelLearner]:
    factor_of = {level: factor for factor, levels in design.factors.items() for level in levels}
    levels = [level for level in effects if level != EVERYONE]
    if unknown := [level for level in levels if level not in factor_of]:
        known = f"Choose from {', '.join(factor_of)}." if factor_of else "This study has none."
        raise InputError(f"--effect: {unknown[0]} is no level of a crossed factor. {known}")
    if len({factor_of[level] for level in levels}) > 1:
        raise InputError("--effect takes the levels of one factor at a time.")
    slots = {level: design.at(factor_of[level], level) for level in levels}
    if EVERYONE in effects:
        slots[EVERYONE] = ~np.any([*slots.values(), np.zeros(len(design.slots), bool)], axis=0)
        if not slots[EVERYONE].any():
            raise InputError("--effect: every level has its own d. Leave out the one for everyone.")
    taught = design.at("sampling", "teacher")
    tuned = {}
    for level, d in effects.items():
        if d and not (slots[level] & taught).any():
            raise InputError(
                "--effect: in the model, examples that the learner picks give no effect, "
                'so d is 0 with sampling = "learner".'
            )
        tuned[level] = with_effect(learner, d, design, slots[level] & taught, seed)
    return tuned
