from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import linkage

from blick_analysis import Dataset, design_tree, fit, predict, ratings_tree
from blick_analysis.models.paper import prior
from blick_analysis.tree.linkage import average_linkage
from tests.analysis import made

ITEMS = Dataset(made.OBJECTS).items


def rated(**pairs):
    rows = [("r", *pair, rating) for pair, rating in pairs.items()]
    return pd.DataFrame(rows, columns=["participant", "object_a", "object_b", "rating"])


def nodes(tree):
    return {"".join(tree.names(node)): height for node, height in enumerate(tree.heights)}


def test_the_design_tree_is_the_taxonomy():
    tree = design_tree(ITEMS)
    assert tree.heights.tolist() == [0.021] * 3 + [0.236] * 3 + [0.6] * 3 + [1]
    assert tree.members.sum(axis=1).tolist() == [5] * 3 + [9] * 3 + [15] * 3 + [45]
    assert tree.branch_lengths == pytest.approx([0.215] * 3 + [0.364] * 3 + [0.4] * 3 + [0])
    assert np.flatnonzero(tree.basic).tolist() == [3, 4, 5]


def test_heights_are_merge_heights_from_0_to_1():
    tree = ratings_tree(rated(ab=9, ac=6, bc=4, ad=1, bd=1, cd=1))
    assert nodes(tree) == pytest.approx({"ab": 0, "abc": 0.5, "abcd": 1})
    assert prior(tree) == pytest.approx([0.5, 0.5, 0])


def test_a_missing_pair_is_left_out_and_not_imputed():
    tree = ratings_tree(rated(ab=9, ac=7, ad=1, cd=1))
    assert nodes(tree) == pytest.approx({"ab": 0, "abc": 0.25, "abcd": 1})


def test_groups_that_no_rating_links_join_at_the_root():
    results = fit(Dataset(ratings=rated(ab=9, bc=5, de=7, ef=1)), draws=100)
    assert nodes(results.tree) == pytest.approx(
        {"ab": 0, "de": 0.25, "abc": 0.5, "def": 1, "abcdef": 1}
    )
    assert results.reliability.coverage == 4 / 15
    assert any("2 groups that no rating links" in caution for caution in results.cautions)


@given(seed=st.integers(0, 999), size=st.integers(4, 12), missing=st.floats(0, 0.6))
def test_linkage_with_gaps_agrees_with_its_definition(seed, size, missing):
    random = np.random.default_rng(seed)
    pairs = list(combinations(range(size), 2))
    # A chain of rated pairs keeps every object linked.
    known = {p: random.random() for p in pairs if p[1] == p[0] + 1 or random.random() > missing}
    top, span = max(known.values()), np.ptp(list(known.values()))
    clusters, expected = [{leaf} for leaf in range(size)], []

    def distance(pair):
        between = [v for (a, b), v in known.items() if {a, b} & pair[0] and {a, b} & pair[1]]
        return (top - np.mean(between)) / span if between else np.inf

    while len(clusters) > 1:
        a, b = min(combinations(clusters, 2), key=distance)
        expected.append(distance((a, b)))
        clusters = [cluster for cluster in clusters if cluster not in (a, b)] + [a | b]
    merges = average_linkage(np.array([known.get(pair, np.nan) for pair in pairs]))
    assert merges[:, 2] == pytest.approx(expected, abs=1e-8)


def test_complete_ratings_give_scipys_average_linkage(shared):
    ratings = pd.read_csv(shared / "data/leuven-vegetables/ratings.csv")
    ordered = np.sort(ratings[["object_a", "object_b"]].to_numpy(str), axis=1)
    means = ratings["rating"].groupby([ordered[:, 0], ordered[:, 1]]).mean()
    heights = linkage(21 - means.to_numpy(), "average")[:, 2]
    expected = (heights - heights[0]) / np.ptp(heights)
    assert ratings_tree(ratings).heights == pytest.approx(expected, abs=1e-7)


@given(
    seed=st.integers(0, 99),
    people=st.integers(1, 3),
    share=st.sampled_from([0.2, 1.0]),
    scale=st.floats(0.01, 100),
    shift=st.floats(-100, 100),
)
def test_the_tree_ignores_row_order_sides_and_rating_scale(seed, people, share, scale, shift):
    ratings = made.ratings(people, seed, share=share)  # whole numbers, so ties abound
    other = ratings.sample(frac=1, random_state=seed).rename(
        columns={"object_a": "object_b", "object_b": "object_a"}
    )
    tree = ratings_tree(ratings, ITEMS)
    again = ratings_tree(other.assign(rating=other["rating"] * scale + shift), ITEMS)
    assert (again.members == tree.members).all()
    assert again.heights == pytest.approx(tree.heights, abs=1e-7)
    assert again.categories == tree.categories
    assert tree.branch_lengths.min() >= 0


def test_an_unrated_object_follows_its_twin_or_else_joins_only_the_root():
    ratings = made.ratings()
    tree = ratings_tree(ratings[(ratings[["object_a", "object_b"]] != "bee").all(axis=1)], ITEMS)
    assert (tree.holds(["dalmatian-2"]) == tree.holds([ITEMS["dalmatian-2"].rated_as])).all()
    assert np.flatnonzero(tree.holds(["bee"])).tolist() == [len(tree.heights) - 1]


def test_ratings_that_are_all_alike_leave_only_the_root():
    tree = ratings_tree(made.ratings(3).assign(rating=0.1), ITEMS)
    assert not prior(tree).any()
    assert predict(tree, ["pig"]).tolist() == [1] * 45


def test_real_clusters_have_support_and_noise_has_little():
    def assessed(noise):
        ratings = made.ratings(8, noise=noise)
        results = fit(Dataset(made.OBJECTS, ratings=ratings), draws=100)
        return results.tree, results.reliability

    tree, clear = assessed(0.5)
    assert all(category.overlap == 1 for category in tree.categories)
    assert clear.support[[category.node for category in tree.categories]].min() > 0.95
    assert clear.split_half > 0.95
    _, noisy = assessed(100)
    assert np.median(noisy.support) < 0.3
    assert noisy.split_half < 0.15


def test_split_half_reliability_is_stepped_up_by_spearman_brown():
    ratings = made.ratings(2, noise=2)
    r = np.corrcoef(ratings["rating"].to_numpy().reshape(2, -1))[0, 1]
    quality = fit(Dataset(ratings=ratings), draws=100).reliability
    assert quality.split_half == pytest.approx(2 * r / (1 + r))


def test_an_edited_picture_keeps_its_place_in_the_tree():
    edited = made.OBJECTS[made.OBJECTS["object"] == "pig"].assign(object="pig@v2")
    results = fit(Dataset(pd.concat([made.OBJECTS, edited]), ratings=made.ratings(2)), draws=100)
    assert (results.tree.holds(["pig"]) == results.tree.holds(["pig@v2"])).all()
    assert any("other version: pig@v2" in text for text in results.cautions)


def test_a_rule_takes_its_raters_out_of_a_study_of_ratings_alone():
    data = Dataset(ratings=made.ratings(3), participants=made.participants(3, slot=[0, 1, 2]))
    assert fit(data, exclude="slot=0", draws=100).reliability.raters == 2


def test_features_give_the_tree_of_their_cosines(tmp_path):
    vectors = pd.DataFrame([[1, 0], [1, 0.1], [0, 1]], index=["pig", "cat", "car"], columns=[*"xy"])
    vectors.to_csv(tmp_path / "vectors.csv")
    for features in (vectors, tmp_path / "vectors.csv"):
        results = fit(Dataset(made.OBJECTS), features=features, draws=100)
        assert results.tree.names(0) == ["cat", "pig"]
        assert "cosine similarity of 2 features" in repr(results)
