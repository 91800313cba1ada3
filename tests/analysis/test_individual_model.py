"""The individual model as a probability distribution, and the recovery of its parameters."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

from blick_analysis import Dataset, Evidence, InputError, design_tree, predict
from blick_analysis.individual import ADULTS, Person, cohort, simulate
from blick_analysis.individual.cohort import Cohort
from blick_analysis.individual.estimates import people_table
from blick_analysis.individual.estimation import Estimator
from blick_analysis.individual.learner import People
from blick_analysis.individual.meanings import Hypotheses
from blick_analysis.individual.memory import History
from blick_analysis.individual.parameters import OPTIONAL, PARAMETERS, ROW, TRAITS
from blick_analysis.models.answering import Display
from blick_analysis.models.responses import Responses
from tests.analysis import made, simulated
from tests.analysis.simulated import ALTERNATIVES, CLASSIC, DESIGN, ITEMS, SETS, TREES

FEW = ("dalmatian-4", "terrier", "labrador", "cat", made.TEST[-1])
SUBSETS = np.array(list(product([0, 1], repeat=len(FEW))))
PLAIN = ADULTS.with_spread(0).with_values(
    **dict.fromkeys(OPTIONAL, 0), care=1 - 1e-9, false_alarm=1e-12
)
# Terriers and labradors are one kind here, so that a terrier has kin and dalmatians a neighbour.
KINDS = made.OBJECTS.assign(
    subordinate=made.OBJECTS["subordinate"].mask(made.OBJECTS["object"].isin(FEW[1:3]), "other")
)
WITH_KIN = design_tree(Dataset(KINDS).items)
EVERY_TREE = pytest.mark.parametrize("tree", [WITH_KIN, TREES["untidy"]], ids=["design", "untidy"])
NAMED = Evidence(SETS[0], contrast_examples=["terrier"], unnamed_examples=["pig"])


def everyone(choices, tree=DESIGN):
    responses = Responses(Dataset(ITEMS, choices), tree)
    return Cohort(History(responses, Hypotheses(tree)), responses.trial_counts > 0)


def chances(population, tree, *trials):
    """The probability of each row of answers to some evidence, one trial after another."""
    displays, answers = [Display(one, FEW) for one, _ in trials], [rows for _, rows in trials]
    return np.exp(everyone(simulated.choices(displays, answers), tree).predict(population).logs)


def busy(tree):
    """A population in which every ingredient has a large effect."""
    random = np.random.default_rng(0)
    return replace(
        ADULTS.with_values(**dict.fromkeys(OPTIONAL, 0.2)).with_values(
            variety=1, false_alarm=0.01, narrow_learning=4, named=0.3, all_but=1, strict=1
        ),
        loadings=ADULTS.loadings / 2,
        salience=random.normal(size=len(tree.heights)),
        typicality=random.normal(size=tree.members.shape),
    )


@EVERY_TREE
@pytest.mark.parametrize(
    "evidence",
    [
        NAMED,
        Evidence(SETS[1], ["dalmatian-4"], teacher_examples=1),
        Evidence(SETS[3], teacher_examples=0),
        Evidence(["pig", SETS[4][0]]),
    ],
)
def test_probabilities_of_all_subsets_sum_to_one(tree, evidence):
    first = Evidence(SETS[2]), np.tile([1, 0, 1, 0, 1], (len(SUBSETS), 1))
    both = chances(busy(tree), tree, first, (evidence, SUBSETS))
    assert both.sum() == pytest.approx(chances(busy(tree), tree, first)[0], rel=1e-9)


@EVERY_TREE
def test_simulated_people_answer_with_the_probabilities_that_are_scored(tree):
    size, shown = 30_000, (Evidence(SETS[2]), NAMED)
    displays = [Display(one, FEW) for one in shown]
    answers = simulate(tree, displays, size, np.random.default_rng(1), busy(tree))
    first, second = (chosen @ 2 ** np.arange(len(FEW))[::-1] for chosen in answers)
    observed = np.bincount(first * len(SUBSETS) + second, minlength=len(SUBSETS) ** 2)
    pairs = np.array(list(product(SUBSETS, repeat=2))).swapaxes(0, 1)
    expected = size * chances(busy(tree), tree, *zip(shown, pairs, strict=True))
    assert ((observed - expected) ** 2 / expected)[expected > 5].mean() < 1.25


@pytest.mark.parametrize(("examples", "taught"), [(SETS[0], 1), (SETS[1], 3), (SETS[1], 1)])
@pytest.mark.parametrize("denied", [(), ("pig",)])
def test_without_its_ingredients_it_draws_from_the_papers_posterior(examples, taught, denied):
    plain = PLAIN.with_values(basic_bias=5, broad_bias=1, size_principle=1, negative=1e-9)
    evidence = {"negative_examples": denied, "teacher_examples": taught}
    papers = predict(DESIGN, examples, "bayes_basic", beta=5, **evidence)
    assert chances(
        plain, DESIGN, (Evidence(examples, **evidence), SUBSETS)
    ) @ SUBSETS == pytest.approx(papers[[DESIGN.index[name] for name in FEW]], abs=1e-3)


def test_a_person_can_mean_every_dog_but_the_named_kind():
    people = PLAIN.with_values(all_but=1, named=1e-6, size_principle=0, basic_bias=1e6)
    dogs = ["dalmatian-4", "labrador", "terrier", "mutt", "cat"]
    chosen = Person(WITH_KIN, np.random.default_rng(0), people).choose(NAMED, dogs)
    assert chosen == ["dalmatian-4", "mutt"]


def test_a_trial_sees_the_persons_earlier_trials_by_their_numbers_and_nobody_else():
    def memory(first, last, other):
        trials = [(3, last, 10, 0), (0, 24, 9, 0), (1, first, 2, 0), (0, other, 1, 1)]
        frames = [
            simulated.rows(Display(Evidence(SETS[shown]), FEW), SUBSETS[[answer]], number, [who])
            for shown, answer, number, who in trials
        ]
        return everyone(pd.concat(frames, ignore_index=True)).history.memory.levels

    usual = memory(16, 30, 16)
    assert not usual[[0, 3]].any()
    assert memory(16, 1, 5) == pytest.approx(usual)
    assert memory(28, 30, 16)[1, 1] > usual[1, 1] + 0.5


@EVERY_TREE
def test_gradient_matches_finite_differences_in_blocks_of_any_size(tree, monkeypatch):
    displays, random = CLASSIC[:6] + ALTERNATIVES, np.random.default_rng(0)
    choices = simulated.choices(displays, simulate(tree, displays, 6, random, busy(tree)))
    whole = Estimator(everyone(choices, tree))
    monkeypatch.setattr(cohort, "_BLOCK_TRIALS", 20)
    split = Estimator(everyone(choices, tree))

    vector = whole.start + random.normal(0, 0.3, len(whole.start))
    _, slope = split.log_likelihood(vector)
    each_shared = np.eye(len(PARAMETERS) + ADULTS.loadings.size, len(vector))
    for direction in (*each_shared, *random.normal(size=(3, len(vector)))):
        up, down = (whole.log_likelihood(vector + h * direction)[0] for h in (1e-6, -1e-6))
        assert slope @ direction == pytest.approx((up - down) / 2e-6, rel=1e-4, abs=1e-5)


@pytest.mark.parametrize(
    "values",
    [{}, {"basic_bias": 10, "size_principle": 1.2, "care": 0.9, "contrast": 0, "named": 0.2}],
    ids=["adults", "others"],
)
def test_known_parameters_are_recovered(values):
    truth, random, frames = ADULTS.with_values(**values), np.random.default_rng(0), []
    displays, group = CLASSIC + ALTERNATIVES, People(Hypotheses(DESIGN), truth, 600, random)
    for who in np.array_split(np.arange(600), 10):
        for trial, index in enumerate(random.permutation(len(displays))):
            frames.append(
                simulated.rows(displays[index], group.answer(who, displays[index]), trial, who)
            )
    fitted = everyone(pd.concat(frames, ignore_index=True))
    found = Estimator(fitted).fit(["salience", "typicality"])

    # About three standard errors, on the scale of fitting: 0.4 for β is a factor of 1.5.
    margins = {"basic_bias": 0.4, "size_principle": 0.2, "care": 0.3, "contrast": 0.5}
    for name, margin in (margins | {"unnamed": 0.5, "same_number": 1.1, "habit": 0.7}).items():
        free = PARAMETERS[name].free
        assert free(found.typical[name]) == pytest.approx(free(truth.typical[name]), abs=margin)
    assert np.diag(found.covariance)[:3] ** 0.5 == pytest.approx(
        np.diag(truth.covariance)[:3] ** 0.5, rel=0.45
    )
    people = people_table(fitted, found).table
    for name in TRAITS:
        assert people[name].corr(pd.Series(group.parameters[ROW[name]]), "spearman") > 0.35


def test_a_person_is_repeatable_and_follows_the_population():
    def answers(seed, population):
        person = Person(DESIGN, np.random.default_rng(seed), population)
        return person.traits, [person.choose(examples, made.TEST) for examples in SETS]

    assert answers(1, ADULTS) == answers(1, ADULTS) != answers(2, ADULTS)
    traits, chosen = answers(0, PLAIN.with_values(size_principle=20))
    assert traits["size_principle"] == 20
    assert [len(one) for one in chosen] == [2, 2, 4, 8] * 3


@pytest.mark.parametrize(
    "values", [{"care": 1.5}, {"basic_bias": -1}, {"basic_bias": 0}, {"bias": 2}]
)
def test_impossible_values_are_named(values):
    with pytest.raises(InputError, match=next(iter(values))):
        ADULTS.with_values(**values)
