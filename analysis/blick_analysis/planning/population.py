"""From what a user assumes to the learners and raters of a study."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from blick_analysis import sources
from blick_analysis.dataset.loading import Dataset
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.taxonomy import Item
from blick_analysis.formats.wording import count, listing
from blick_analysis.individual import ADULTS
from blick_analysis.models.library import ModelSource, built_in, load_models
from blick_analysis.planning import adults, expectations
from blick_analysis.planning.design import KIND, ONE, SEVERAL, Design, answers_in
from blick_analysis.planning.learners import (
    IndividualLearner,
    PictureLearner,
    ThresholdLearner,
    by_model,
    without_coincidence,
)
from blick_analysis.planning.places import column_called, columns_called
from blick_analysis.planning.raters import RATING_NOISE, Raters
from blick_analysis.tree.hierarchy import Tree, design_tree, ratings_tree

# On the design's tree these give the paper's one-example row: about .97, .76, .05 and under .01.
BETA = 8.0
NOISE = 0.03


@dataclass(frozen=True)
class Assumptions:
    """None is the default. `effects` and `rates` are by the words before `=` in their options."""

    learner: str | None = None
    models: ModelSource = ()
    beta: float | None = None
    parameters: Mapping[str, float] = field(default_factory=dict)
    noise: float | None = None
    effects: Mapping[str, float] = field(default_factory=dict)
    rates: Mapping[str, float] = field(default_factory=dict)
    ratings: Path | None = None
    features: Path | None = None
    rating_noise: float = RATING_NOISE
    seed: int = 0


@dataclass(frozen=True)
class SimulatedPeople:
    """`answers` has the values over which people are spread, for the questions that matter.

    `facts` are what a simulated data set records as its truth.
    """

    raters: Raters
    learner: PictureLearner
    answers: Mapping[str, Sequence[str]]
    facts: dict[str, Any]

    def answers_in(self, slot: int, cells: int) -> dict[str, str]:
        return answers_in(slot, cells, self.answers)

    @property
    def description(self) -> str:
        facts = self.facts
        values = facts["parameters"] | {name: facts[name] for name in ("noise",) if name in facts}
        parts = [f"learner {facts['learner']}", *(f"{k} {v:.3g}" for k, v in values.items())]
        for symbol, stated in (("d", facts["effects"]), ("rate", facts["rates"])):
            parts += [f"{symbol} = {v:g}" + f" for {at}" * bool(at) for at, v in stated.items()]
        tree = "the design's tree" if self.raters.tree.source == "design" else "the given tree"
        return ", ".join([*parts, f"rating noise {self.raters.noise:g}", tree])


def _raters(items: Mapping[str, Item], assumed: Assumptions) -> Raters:
    if assumed.ratings and assumed.features:
        raise InputError("A tree comes from --ratings or from --features. Give only one.")
    if not (pilot := assumed.ratings or assumed.features):
        return Raters(design_tree(items), assumed.rating_noise)
    table = sources.other_ratings(pilot, Dataset(items), features=not assumed.ratings).table
    rated = {*table["object_a"], *table["object_b"]}
    if unrated := [name for name, item in items.items() if not {name, item.rated_as} & rated]:
        raise InputError(
            f"{pilot.name} gives no tree for this study: it has no rating of "
            f"{count(len(unrated), 'object')}, such as {unrated[0]}."
        )
    return Raters(ratings_tree(table, items), assumed.rating_noise)


def population_of(
    items: Mapping[str, Item],
    assumed: Assumptions,
    usual: str,
    design_of: Callable[[Raters], Design],
    by: Sequence[str] = (),
) -> SimulatedPeople:
    """`usual` is the learner if no option implies another. A design is made only when needed."""
    raters, stated = _raters(items, assumed), bool(assumed.effects or assumed.rates)
    if assumed.beta is not None or assumed.parameters:
        usual = "bayes_basic" if usual == "adults" else usual
    elif stated:
        usual = "adults"
    learner, facts = _learner(usual, assumed, raters.tree, items)
    answers: dict[str, list[str]] = {}
    if stated or by:
        design = design_of(raters)
        expected = expectations.rate_expectations(assumed.rates, design)
        named = [*columns_called(by, design), *(column_called(e, design) for e in assumed.effects)]
        answers = expectations.expected_answers(named, expected, design)
        design = design.answering(answers)
        expected = [expectations.in_one_kind(rate, design) for rate in expected]
        # Among adults it is the rate after one example that differs from study to study.
        fixed = facts["learner"] != "adults" or any(e.place.levels[KIND] == ONE for e in expected)
        moved = SEVERAL if fixed else ONE
        expected += expectations.effect_expectations(assumed.effects, design, moved)
        if isinstance(learner, ThresholdLearner):
            learner = expectations.tuned(learner, expected, design, assumed.seed)
    tree = raters.tree
    nodes = [{"members": tree.names(n), "height": h} for n, h in enumerate(tree.heights.tolist())]
    facts |= {"effects": dict(assumed.effects), "rates": dict(assumed.rates), "tree": nodes}
    return SimulatedPeople(raters, learner, answers, facts)


def _learner(
    usual: str, assumed: Assumptions, tree: Tree, items: Mapping[str, Item]
) -> tuple[PictureLearner, dict[str, Any]]:
    users = {model.name: model for model in load_models(assumed.models)}
    models = built_in() | users
    names = {name.lower(): name for name in ("adults", *models, "individual", "null")}
    if len(users) > 1 and not assumed.learner:
        raise InputError(f"Say with --learner which to simulate: {listing(users, 20)}.")
    wanted = assumed.learner or next(iter(users), usual)
    if (name := wanted if wanted in models else names.get(wanted.lower())) is None:
        raise InputError(
            f"There is no learner {wanted}. Choose from {listing(names.values(), 20)}, "
            "or give your own with --models FILE.py."
        )
    model = models.get("bayes_basic" if name == "null" else name)
    unused = {
        "--beta": assumed.beta is not None
        and name != "individual"
        and not (model and "beta" in model.parameters),
        "--parameter": assumed.parameters and name == "adults",
        "--noise": assumed.noise is not None and name == "individual",
        "--effect": assumed.effects and name == "individual",
        "--rate": assumed.rates and name == "individual",
    }
    for option in (option for option, refused in unused.items() if refused):
        raise InputError(f"The learner {name} takes no {option}.")

    bias = "basic_bias" if name == "individual" else "beta"
    given = ({} if assumed.beta is None else {bias: assumed.beta}) | dict(assumed.parameters)
    if name == "individual":
        people = ADULTS.with_values(**given)
        beta = people.typical[bias]
        facts = {"beta": beta, "parameters": given, "typical_person": dict(people.typical)}
        return IndividualLearner(tree, people), {"learner": name, **facts}

    values: dict[str, float] = {}
    if model:
        values = model.typical | ({bias: BETA} if model.name == "bayes_basic" else {}) | given
        model.refuse_outside_ranges(given)
    predict = by_model(model, tree, values) if model else adults.like_adults(tree, items)
    noise = (NOISE if model else adults.NOISE) if assumed.noise is None else assumed.noise
    learner = ThresholdLearner(
        tree, without_coincidence(predict) if name == "null" else predict, noise
    )
    facts = {"learner": name, "parameters": values, "noise": noise}
    return learner, facts | ({bias: values[bias]} if bias in values else {})
