import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blick_analysis import Dataset, InputError, Tree, design_tree, predict, ratings_tree
from blick_analysis.models.paper import (
    MODELS,
    beliefs,
    generalization,
    likelihood,
    posterior,
    prior,
)
from blick_analysis.stats.cells import CellAnswers
from blick_analysis.stats.fitting import CellFitter
from tests.analysis import made

ITEMS = Dataset(made.OBJECTS).items
DESIGN = design_tree(ITEMS)
RATED = ratings_tree(made.ratings(noise=2), ITEMS)
NODE = {category.name: category.node for category in DESIGN.categories}
DALMATIANS = ["dalmatian-1", "dalmatian-2", "dalmatian-3"]


def test_the_papers_likelihood_ratios_are_4_and_65():
    one, three = likelihood(DESIGN, DALMATIANS[:1]), likelihood(DESIGN, DALMATIANS)
    dalmatian, dog = NODE["dalmatian"], NODE["dog"]
    assert (one[dalmatian], one[dog]) == pytest.approx((14.08, 3.50), abs=0.005)
    assert round(one[dalmatian] / one[dog]) == 4
    assert round(three[dalmatian] / three[dog]) == 65
    assert one[NODE["pepper"]] == 0


@pytest.mark.parametrize(("teacher_examples", "expected"), [(3, 0.84375), (1, 0.375)])
def test_examples_that_the_learner_picked_carry_no_size_principle(teacher_examples, expected):
    # Sizes of 5 and 15 stand in for heights, and a root at 65 makes the priors 1 to 5.
    members = np.tri(5, dtype=bool)[2:]
    tree = Tree(tuple("abcde"), members, np.array([5.0, 15.0, 65.0]), np.array([1, 2, 2]))
    assert prior(tree) == pytest.approx([1 / 6, 5 / 6, 0])
    weights = beliefs(tree, ["a", "b", "c"], teacher_examples=teacher_examples, epsilon=0)
    assert weights[0] == pytest.approx(expected)


def test_one_example_generalizes_as_worked_by_hand():
    weights = np.array([0.215 / 0.071, 0.364 / 0.286, 0.4 / 0.65])
    dalmatian, dog, animal = weights / weights.sum()
    p = dict(zip(DESIGN.objects, predict(DESIGN, ["dalmatian-1"]), strict=True))
    assert [p["dalmatian-4"], p["labrador"], p["cat"], p["carrot"]] == pytest.approx(
        [dalmatian + dog + animal, dog + animal, animal, 0]
    )


@given(
    tree=st.sampled_from([DESIGN, RATED]),
    examples=st.lists(st.sampled_from(sorted(ITEMS)), min_size=1, max_size=4),
    model=st.sampled_from(MODELS),
    beta=st.floats(0.01, 1000),
)
def test_the_posterior_sums_to_one_over_nodes_that_hold_the_examples(tree, examples, model, beta):
    weights = beliefs(tree, examples, model, beta=beta)
    assert weights.sum() == pytest.approx(1)
    assert weights.min() >= 0
    assert not weights[~tree.holds(examples)].any()
    assert generalization(tree, weights)[tree.index[examples[0]]] == pytest.approx(1)


def test_the_root_has_weight_only_when_nothing_else_holds_the_examples():
    assert posterior(prior(DESIGN), likelihood(DESIGN, ["pig", "toucan"]))[-1] == 0
    assert predict(DESIGN, ["pig", "carrot"]).tolist() == [1] * 45


def test_each_variant_changes_one_ingredient():
    one = DALMATIANS[:1]
    assert predict(DESIGN, DALMATIANS, "similarity") == pytest.approx(
        predict(DESIGN, one, "similarity")
    )
    assert predict(DESIGN, one, "rule").tolist() == DESIGN.members[NODE["dalmatian"]].tolist()
    plain, biased = (beliefs(DESIGN, one, model, beta=7) for model in ("bayes", "bayes_basic"))
    gain = biased[[NODE["dog"], NODE["animal"]]] / plain[[NODE["dog"], NODE["animal"]]]
    assert gain[0] / gain[1] == pytest.approx(7)


def test_unknown_names_are_refused():
    with pytest.raises(InputError, match="no object 'unicorn'"):
        predict(DESIGN, ["unicorn"])
    with pytest.raises(InputError, match="no model 'magic'"):
        predict(DESIGN, ["pig"], "magic")


def test_the_cells_are_fitted_on_any_tree_as_predict_would_with_negative_examples():
    denied = ("cat", "dalmatian-4")
    choices = made.choices(3).assign(negative_examples="|".join(denied))
    choices = Dataset(ITEMS, choices).choices
    fitter = CellFitter(CellAnswers(choices, ITEMS))
    for tree in (DESIGN, RATED):
        fits = fitter.fit(tree)
        settings = {"beta": fits.beta[0], "negative_examples": denied}
        for model in MODELS:
            by_set = {
                cell: predict(tree, cell.split("|"), model, **settings)
                for cell in choices["examples"].unique()
            }
            rows = zip(choices["examples"], choices["object"], strict=True)
            exact = choices.assign(selected=[by_set[cell][tree.index[one]] for cell, one in rows])
            rates = CellAnswers(exact, ITEMS).rates().mean(axis=0)
            assert fits.predicted[model][0] == pytest.approx(rates, abs=1e-6)
