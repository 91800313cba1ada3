"""Sentences claim only what the data show. benchmarks/verdicts.py measures how often they err."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks import verdicts as studies
from blick_analysis import Dataset, fit, ratings_tree
from blick_analysis.report.methods import methods
from blick_analysis.scoring.verdict import judge
from tests.analysis import made

KIND = {"|".join(examples): kind for kind, examples in made.example_sets()}
CHOICES = made.choices(16)


def analyse(choices, rated=None, participants=None, study=None, **options):
    return fit(Dataset(made.OBJECTS, choices, rated, participants, study), draws=100, **options)


def method(results):
    return " ".join(text for _, text in methods(made.without_models(results)))


@pytest.mark.parametrize("seed", range(3))
def test_coin_flippers_get_no_verdict(seed):
    flips = np.random.default_rng(seed).integers(2, size=len(CHOICES))
    text = repr(analyse(CHOICES.assign(selected=flips)))
    assert text.count("No model") == 1
    assert not any(
        claim in text for claim in ("favoured", "β fitted", "mostly covered", "paper had")
    )


def test_three_cells_cannot_tell_how_a_model_fits(tmp_path):
    few = CHOICES[
        (CHOICES["examples"] == "dalmatian-1")
        & CHOICES["object"].isin(["dalmatian-4", "labrador", "cat"])
    ]
    results = analyse(few)
    assert "cannot tell how well the paper's models fit" in repr(results)
    page = results.save(tmp_path).read_text(encoding="utf-8")
    assert "R²: Bayes" not in page
    assert "Fit to the cells" not in page


def test_a_few_ratings_give_no_verdict_on_the_papers_models():
    text = repr(made.without_models(analyse(CHOICES, made.ratings(1, share=0.08))))
    assert "too few ratings" in text
    assert "β fitted" not in text


def test_noisy_raters_widen_the_interval_of_beta_and_leave_the_cells_alone():
    ratings = made.ratings(6, noise=2)
    means = ratings.groupby(["object_a", "object_b"], as_index=False)["rating"].mean()
    resampled, fixed = analyse(CHOICES, ratings), analyse(CHOICES, means.assign(participant="all"))
    wide, narrow = (results.summary.model("bayes_basic") for results in (resampled, fixed))
    assert wide["beta"] == pytest.approx(narrow["beta"])
    assert np.log(wide["beta_high"] / wide["beta_low"]) > 2 * np.log(
        narrow["beta_high"] / narrow["beta_low"]
    )
    pd.testing.assert_frame_equal(resampled.generalization, fixed.generalization)
    assert "rebuilt the tree" in method(resampled)
    assert "tree held fixed" in method(fixed)


def test_a_noisy_tree_crowns_no_wrong_model():
    random = np.random.default_rng(7)
    tables = studies.choices("online", 60, 8, random), studies.ratings("online", 60, random)
    comparison = analyse(*tables).comparison
    assert judge(comparison.entries, comparison.folds, {}).winner not in (None, "bayes_basic")
    assert comparison.verdict.winner is None
    assert "may be noise in this one" in comparison.findings[0]


def test_d_and_p_come_from_everyone():
    person, kind = CHOICES["participant"].str[1:].astype(int), CHOICES["examples"].map(KIND)
    between = CHOICES[kind == np.where(person % 2, "one", "subordinate")]
    rates = (
        analyse(between)
        .tables["participant_rates"]
        .query("match == 'basic'")
        .groupby("kind")["rate"]
    )
    welch = stats.ttest_ind(rates.get_group("one"), rates.get_group("subordinate"), equal_var=False)
    assert analyse(between).summary.coincidence["p"] == pytest.approx(welch.pvalue)
    two_with_both = pd.concat([between[person[between.index] > 1], CHOICES[person <= 1]])
    assert analyse(two_with_both).summary.coincidence["p"] < 0.001


def shared_out(raters, seed=0):
    """Each rater has other pairs, and a habit of their own."""
    ratings = made.ratings(raters, seed, noise=0.5, share=2 / raters)
    habit = ratings["participant"].str[1:].astype(int) % 3 - 1
    return ratings.assign(rating=(ratings["rating"] + 1.5 * habit).round().clip(1, 9))


@pytest.mark.parametrize("careless", [lambda n: np.full(n, 9), lambda n: np.arange(n) * 7 % 9 + 1])
def test_a_careless_rater_hardly_moves_beta(careless):
    ratings = shared_out(8)
    careful = analyse(CHOICES, ratings[ratings["participant"] != "p0"])
    own = ratings["participant"] == "p0"
    ratings.loc[own, "rating"] = careless(own.sum())
    results = analyse(CHOICES, ratings)
    assert 0.6 < results.models["beta"][1] / careful.models["beta"][1] < 1.6
    assert any("1 rater who" in caution for caution in made.without_models(results).cautions)


def test_many_unvarying_raters_leave_the_reliability():
    ratings = shared_out(30)
    ratings.loc[ratings["participant"].str[1:].astype(int) < 9, "rating"] = 9
    quality = analyse(None, ratings).reliability
    assert (quality.unvarying, quality.calibrated) == (9, True)
    assert quality.split_half > 0.8


def test_random_raters_are_not_made_to_look_reliable():
    ratings = made.ratings(20, noise=100, share=0.2)
    assert analyse(None, ratings).reliability.split_half < 0.2


def test_raters_who_were_given_unlike_pairs_are_not_evened_out():
    ratings = made.ratings(4)
    across = np.vectorize(made.distance)(ratings["object_a"], ratings["object_b"]) == 3
    tree = ratings_tree(
        ratings[across == ratings["participant"].isin(["p0", "p1"])], Dataset(made.OBJECTS).items
    )
    assert all(c.overlap == 1 for c in tree.categories if c.level == "superordinate")


def test_the_method_counts_people_objects_and_raters_as_they_are():
    people = made.participants(16, person=[f"person {n % 12}" for n in range(16)])
    older = {"versions": [{"version": 1, "method": "Words. No similarity ratings were collected."}]}
    text = method(analyse(CHOICES, None, people, older, ratings=made.ratings(3)))
    assert "16 runs by 12 participants" in text
    assert "39 of the 45 objects" in text
    assert "3 raters" in text
    assert "6 unrated objects beside" in text
    assert "No similarity ratings" not in text


@pytest.mark.parametrize("seed", range(5))
def test_the_methods_procedure_follows_the_trials(seed):
    random = np.random.default_rng(seed)
    sizes = sorted(map(int, random.choice(4, random.integers(1, 4), replace=False) + 1))
    names, offered = ["dalmatian-1", "mutt", "pig", "toucan"], made.TEST[: 3 + seed]
    rows = [
        (person, size, "|".join(names[:size]), "car" * (size == sizes[0]) * (seed % 2), name, 1)
        for person in "ab"
        for size in sizes
        for name in offered
    ]
    columns = ["participant", "trial", "examples", "negative_examples", "object", "selected"]
    text = method(analyse(pd.DataFrame(rows, columns=columns)))
    shown = text.split("A trial showed ")[1].split(" example")[0]
    assert [int(word.strip(",")) for word in shown.split() if word != "or"] == sizes
    assert f"analysed {len(sizes)} trial" in text
    assert f"asked about {len(offered)} objects" in text
    assert ("said not to be an example" in text) == bool(seed % 2)
