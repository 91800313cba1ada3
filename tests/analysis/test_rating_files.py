import numpy as np
import pandas as pd
import pytest

from blick_analysis import Dataset, InputError, ratings_tree
from blick_analysis.dataset.rating_files import read_ratings

NAMES = ["red cabbage", "leek", "1st pea", "corn", "bean"]
FEATURES = pd.DataFrame(np.random.default_rng(0).normal(size=(5, 3)), NAMES).add_prefix("f")
UNIT = FEATURES.div(np.linalg.norm(FEATURES, axis=1), axis=0)
MATRIX = UNIT @ UNIT.T
LONG = pd.DataFrame(
    [("r", a, b, MATRIX.loc[a, b]) for a in NAMES for b in NAMES if a < b],
    columns=["participant", "object_a", "object_b", "rating"],
)


def tree_of(text):
    return ratings_tree(Dataset(ratings=read_ratings(text.encode(), "r.csv")).ratings)


@pytest.mark.parametrize(
    "text",
    [
        MATRIX.to_csv(),
        MATRIX.iloc[:, ::-1].to_csv(index_label="exemplar"),
        "Mean similarity\n\n" + MATRIX.to_csv(sep=";", decimal=","),
        MATRIX.where(np.tri(5, k=-1, dtype=bool)).to_csv(),
        MATRIX.where(~np.tri(5, k=-1, dtype=bool)).to_csv(na_rep="NA"),
        MATRIX.rename(columns={"red cabbage": "red.cabbage", "1st pea": "X1st.pea"}).to_csv(),
        MATRIX.to_csv(sep="\t", index_label=False),
        FEATURES.to_csv(index_label="object"),
        FEATURES.to_csv(header=False),
        FEATURES.set_axis(range(3), axis=1).to_csv(),
        FEATURES.assign(kind="vegetable").reset_index().to_csv(),
        FEATURES.assign(object=NAMES).to_csv(index=False),
    ],
    ids=lambda text: text[:20],
)
def test_matrices_and_feature_vectors_give_the_tree_of_their_pairs(text):
    expected, tree = ratings_tree(LONG), tree_of(text)
    assert tree.objects == expected.objects
    assert (tree.members == expected.members).all()
    assert tree.heights == pytest.approx(expected.heights)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ((1 - MATRIX).to_csv(), "looks like distances"),
        (MATRIX.rename(index={"leek": "leak"}).to_csv(), "line 3: the matrix has no column 'leak'"),
        (MATRIX[:4].to_csv(), "no row for the column 'bean'"),
        (FEATURES.rename(index={"corn": "leek"}).to_csv(), "line 5: 'leek' is already on line 3"),
        (FEATURES.mul([1, 0, 1, 1, 1], axis=0).to_csv(), "line 3: the feature vector is all zeros"),
        ("object,x,y\na,1,2\nb,1,high\n", "line 3: 'high' is not a number"),
        (LONG.drop(columns="rating").to_csv(), "the header lacks rating"),
        ("just some words\n", "no shape that can be read"),
    ],
    ids=lambda text: text[:20],
)
def test_a_faulty_file_is_explained(text, message):
    with pytest.raises(InputError, match=message):
        tree_of(text)
