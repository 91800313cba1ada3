"""The individual model as a probability distribution, and the recovery of its parameters."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

from blick_analysis.dataset.loading import Dataset
from blick_analysis.formats.errors import InputError
from blick_analysis.individual import ADULTS, Person, Space, cohort
from blick_analysis.individual.baseline import Baseline
from blick_analysis.individual.cohort import Cohort
from blick_analysis.individual.estimates import people_table
from blick_analysis.individual.estimation import Estimator
from blick_analysis.individual.learner import Crowd
from blick_analysis.individual.parameters import PARAMETERS, ROW, STRATEGIES, TRAITS
from blick_analysis.individual.question import Question
from blick_analysis.models import paper as models
from blick_analysis.stats.cells import Answers
from blick_analysis.tree.hierarchy import design_tree, ratings_tree
from tests.analysis import made

ITEMS = Dataset(made.OBJECTS).items
DESIGN = design_tree(ITEMS)
TREES = {"design": DESIGN, "untidy": ratings_tree(made.ratings(1, noise=2.5), ITEMS)}
SETS = [examples for _, examples in made.example_sets()]
FEW = ["dalmatian-4", "dalmatian-5", "labrador", "cat", made.TEST[-1]]
SUBSETS = np.array(list(product([0, 1], repeat=len(FEW))))
COLUMNS = ["participant", "trial", "examples", "teacher_examples", "object", "selected"]
NO_LAPSES = dict.fromkeys(STRATEGIES[1:], 0)


def rows(name, trial, examples, chosen, taught=None):
    taught = len(examples) if taught is None else taught
    cell = "|".join(examples)
    return [(name, trial, cell, taught, *answer) for answer in zip(FEW, chosen, strict=True)]


def bits(table, population, tree=DESIGN):
    return Cohort(pd.DataFrame(table, columns=COLUMNS), Space(tree)).predict(population).bits


def busy(tree):
    """A population in which every ingredient has a large effect."""
    random = np.random.default_rng(0)
    return replace(
        ADULTS.with_values(
            **dict.fromkeys(STRATEGIES[1:], 0.1), variety=1, false_alarm=0.01
        ).with_values(narrow_learning=4),
        loadings=ADULTS.loadings / 2,
        salience=random.normal(size=len(tree.heights)),
        typicality=random.normal(size=tree.members.shape),
    )


def simulate(population, people, seed):
    """The choices of ten groups, each with its own order of trials, and the true parameters."""
    random, space = np.random.default_rng(seed), Space(DESIGN)
    crowd, frames = Crowd(space, population, people, random), []
    for who in np.array_split(np.arange(people), 10):
        for trial, index in enumerate(random.permutation(len(SETS))):
            chosen = crowd.answer(who, Question(space, SETS[index], made.TEST))
            names = np.repeat([f"p{one:04}" for one in who], len(made.TEST))
            values = (names, trial, "|".join(SETS[index]), len(SETS[index]))
            values += (made.TEST * len(who), chosen.ravel().astype(int))
            frames.append(pd.DataFrame(dict(zip(COLUMNS, values, strict=True))))
    return pd.concat(frames, ignore_index=True), crowd.parameters


@pytest.mark.parametrize("tree", TREES.values(), ids=TREES)
@pytest.mark.parametrize(
    ("examples", "taught"),
    [(SETS[0], 1), (SETS[1], 1), (SETS[2], 3), (SETS[3], 0), (["pig", SETS[4][0]], 2)],
)
def test_probabilities_of_all_subsets_sum_to_one(tree, examples, taught):
    table = []
    for number, chosen in enumerate(SUBSETS):
        table += rows(f"p{number:02}", 1, SETS[2], [1, 0, 1, 0, 1])
        table += rows(f"p{number:02}", 2, examples, chosen, taught)
    assert np.exp2(-bits(table, busy(tree), tree)[1::2]).sum() == pytest.approx(1, abs=1e-9)


@pytest.mark.parametrize("tree", TREES.values(), ids=TREES)
def test_simulated_people_answer_with_the_probabilities_that_are_scored(tree):
    size, space, population = 30_000, Space(tree), busy(tree)
    crowd = Crowd(space, population, size, np.random.default_rng(1))
    answers = [crowd.answer(np.arange(size), Question(space, SETS[i], FEW)) for i in (2, 0)]
    first, second = (chosen @ 2 ** np.arange(len(FEW))[::-1] for chosen in answers)
    observed = np.bincount(first * len(SUBSETS) + second, minlength=len(SUBSETS) ** 2)

    table = []
    for number, (one, two) in enumerate(product(SUBSETS, repeat=2)):
        table += rows(f"p{number:04}", 1, SETS[2], one) + rows(f"p{number:04}", 2, SETS[0], two)
    expected = size * np.exp2(-bits(table, population, tree).reshape(-1, 2).sum(axis=1))
    common = expected > 5
    assert ((observed - expected) ** 2 / expected)[common].mean() < 1.25


def test_without_its_ingredients_it_draws_from_the_papers_posterior():
    plain = ADULTS.with_spread(0).with_values(
        **NO_LAPSES, basic_bias=5, broad_bias=1, size_principle=1, care=1 - 1e-9, false_alarm=1e-12
    )
    for examples, taught in ((SETS[0], 1), (SETS[1], 3), (SETS[1], 1)):
        table = [r for n, s in enumerate(SUBSETS) for r in rows(f"p{n:02}", 1, examples, s, taught)]
        papers = models.predict(DESIGN, examples, "bayes_basic", beta=5, teacher_examples=taught)
        assert np.exp2(-bits(table, plain)) @ SUBSETS == pytest.approx(
            papers[[DESIGN.index[name] for name in FEW]], abs=1e-3
        )


def test_a_trial_sees_earlier_trials_but_no_later_one_and_nobody_else():
    def scores(first, last, other):
        table = rows("a", 10, SETS[3], last) + rows("a", 9, SETS[0], SUBSETS[24])
        table += rows("a", 2, SETS[1], first) + rows("b", 1, SETS[0], other)
        return bits(table, ADULTS)[:3]

    usual = scores(*SUBSETS[[24, 30, 24]])
    assert scores(*SUBSETS[[24, 1, 24]])[:2] == pytest.approx(usual[:2], abs=1e-12)
    assert scores(*SUBSETS[[24, 30, 5]]) == pytest.approx(usual, abs=1e-12)
    assert scores(*SUBSETS[[28, 30, 24]])[1] > usual[1] + 0.5


@pytest.mark.parametrize("tree", TREES.values(), ids=TREES)
def test_gradient_matches_finite_differences_in_blocks_of_any_size(tree, monkeypatch):
    choices, who = Dataset(ITEMS, made.choices(6)).choices, np.arange(6) != 2
    whole = Estimator(Cohort(choices, Space(tree)))
    monkeypatch.setattr(cohort, "_BLOCK_TRIALS", 30)
    split = Estimator(Cohort(choices, Space(tree)))
    assert len(split.cohort.blocks) == 3

    random = np.random.default_rng(0)
    vector = whole.start + random.normal(0, 0.3, len(whole.start))
    _, slope = split.log_likelihood(vector, who)
    each_shared = np.eye(len(PARAMETERS) + ADULTS.loadings.size, len(vector))
    for direction in (*each_shared, *random.normal(size=(3, len(vector)))):
        up, down = (whole.log_likelihood(vector + h * direction, who)[0] for h in (1e-6, -1e-6))
        assert slope @ direction == pytest.approx((up - down) / 2e-6, rel=1e-4, abs=1e-5)


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"basic_bias": 10, "size_principle": 1.2, "care": 0.9, "learning_rate": 0.1, "contrast": 0},
    ],
    ids=["adults", "others"],
)
def test_known_parameters_are_recovered(values):
    truth = ADULTS.with_values(**values)
    choices, own = simulate(truth, 600, seed=0)
    estimator = Estimator(Cohort(choices, Space(DESIGN)))
    found = estimator.population(estimator.fit(np.ones(600, bool), ["salience", "typicality"]))

    # About three standard errors, on the scale of fitting: 0.35 for β is a factor of 1.4.
    margins = {"basic_bias": 0.35, "size_principle": 0.2, "care": 0.3}
    for name, margin in (margins | {"contrast": 0.5, "same_number": 1.1, "habit": 0.7}).items():
        free = PARAMETERS[name].free
        assert free(found.typical[name]) == pytest.approx(free(truth.typical[name]), abs=margin)
    # Under a strong bias, what is learned shows mainly at the narrow level.
    gains = [
        one.typical["learning_rate"] * one.typical["narrow_learning"] for one in (found, truth)
    ]
    assert np.log(gains[0] / gains[1]) == pytest.approx(0, abs=0.8)
    assert np.diag(found.covariance)[:3] ** 0.5 == pytest.approx(
        np.diag(truth.covariance)[:3] ** 0.5, rel=0.4
    )
    people = people_table(estimator.cohort, found)
    for name in TRAITS:
        true = PARAMETERS[name].natural(own[ROW[name]])
        assert people[name].corr(pd.Series(true), "spearman") > 0.4
        assert ((people[f"{name}_low"] < true) & (true < people[f"{name}_high"])).mean() > 0.75


def test_baseline_recovers_its_bias_and_noise():
    choices = Dataset(ITEMS, made.choices(300)).choices
    predicted = {
        (cell, name): chance
        for cell in choices["examples"].unique()
        for name, chance in zip(
            DESIGN.objects,
            models.predict(DESIGN, cell.split("|"), "bayes_basic", beta=6),
            strict=True,
        )
    }
    p = np.array([predicted[key] for key in zip(choices.examples, choices.object, strict=True)])
    chance = p * 0.9 + (1 - p) * 0.02
    choices["selected"] = yes = np.random.default_rng(0).random(len(p)) < chance
    baseline = Baseline(Answers(choices, ITEMS), Space(DESIGN))
    fitted = baseline.fit(np.ones(300, bool))
    assert fitted == pytest.approx((6, 0.1, 0.02), rel=0.12)
    true_bits = -np.log2(np.where(yes, chance, 1 - chance)).sum()
    assert true_bits - 10 < baseline.bits(fitted).sum() <= true_bits


def test_a_person_is_repeatable_and_follows_the_population():
    def answers(seed, population):
        person = Person(DESIGN, np.random.default_rng(seed), population)
        return person.traits, [person.choose(examples, made.TEST) for examples in SETS]

    assert answers(1, ADULTS) == answers(1, ADULTS) != answers(2, ADULTS)
    strict = ADULTS.with_spread(0).with_values(
        **NO_LAPSES, size_principle=20, care=1 - 1e-9, false_alarm=1e-12
    )
    traits, chosen = answers(0, strict)
    assert traits["size_principle"] == 20
    assert [len(one) for one in chosen] == [2, 2, 4, 8] * 3


@pytest.mark.parametrize("values", [{"care": 1.5}, {"basic_bias": -1}, {"bias": 2}])
def test_impossible_values_are_named(values):
    with pytest.raises(InputError, match=next(iter(values))):
        ADULTS.with_values(**values)
