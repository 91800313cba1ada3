import numpy as np
import pandas as pd
import pytest

from blick_analysis import Dataset, InputError, ratings_tree
from blick_analysis.dataset.rating_files import read_features, read_ratings

NAMES = ["red cabbage", "leek", "1st pea", "corn", "bean"]
FEATURES = pd.DataFrame(np.random.default_rng(0).normal(size=(5, 3)), NAMES).add_prefix("f")
UNIT = FEATURES.div(np.linalg.norm(FEATURES, axis=1), axis=0)
MATRIX = UNIT @ UNIT.T
LONG = pd.DataFrame(
    [("r", a, b, MATRIX.loc[a, b]) for a in NAMES for b in NAMES if a < b],
    columns=["participant", "object_a", "object_b", "rating"],
)


def tree_of(text, read=read_ratings):
    return ratings_tree(Dataset(ratings=read(text.encode(), "r.csv")).ratings)


def assert_is_the_tree_of_the_pairs(tree):
    expected = ratings_tree(LONG)
    assert tree.objects == expected.objects
    assert (tree.members == expected.members).all()
    assert tree.heights == pytest.approx(expected.heights)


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
    ],
    ids=lambda text: text[:20],
)
def test_a_matrix_gives_the_tree_of_its_pairs(text):
    assert_is_the_tree_of_the_pairs(tree_of(text))


def test_a_matrix_is_read_from_a_workbook(tmp_path):
    MATRIX.to_excel(tmp_path / "r.xlsx", startrow=3, startcol=2)
    ratings = read_ratings((tmp_path / "r.xlsx").read_bytes(), "r.xlsx")
    assert_is_the_tree_of_the_pairs(ratings_tree(Dataset(ratings=ratings).ratings))


@pytest.mark.parametrize(
    "text",
    [
        FEATURES.to_csv(index_label="object"),
        FEATURES.to_csv(header=False),
        FEATURES.set_axis(range(3), axis=1).to_csv(),
        FEATURES.assign(kind="vegetable").reset_index().to_csv(),
        FEATURES.assign(object=NAMES).to_csv(index=False),
    ],
    ids=lambda text: text[:20],
)
def test_feature_vectors_give_a_tree_only_when_asked_for(text):
    assert_is_the_tree_of_the_pairs(tree_of(text, read_features))
    with pytest.raises(InputError, match="Give feature vectors as --features"):
        tree_of(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ((1 - MATRIX).to_csv(), "looks like distances"),
        (MATRIX.rename(index={"leek": "leak"}).to_csv(), "line 3: the matrix has no column 'leak'"),
        (MATRIX[:4].to_csv(), "no row for the column 'bean'"),
        (MATRIX.rename(index="{}.png".format).to_csv(), "the rows' and the columns' names differ"),
        (MATRIX.to_csv(index=False, header=False), "the matrix has no names"),
        (MATRIX.to_csv(index=False), "the matrix has no names down its side"),
        (
            "subject,trial,a,b,sim\n1,1,pug,cat,8\n2,1,pug,dog,5\n3,1,dog,cat,4\n",
            "has the headings subject, trial, a, b and sim. Ratings need the headings participant,",
        ),
        (LONG.drop(columns="rating").to_csv(), "the header lacks rating"),
        ("just some words\n", "holds no table"),
    ],
    ids=lambda text: text[:20],
)
def test_a_faulty_file_is_explained(text, message):
    with pytest.raises(InputError, match=message):
        tree_of(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FEATURES.rename(index={"corn": "leek"}).to_csv(), "line 5: 'leek' is already on line 3"),
        (FEATURES.mul([1, 0, 1, 1, 1], axis=0).to_csv(), "line 3: the feature vector is all zeros"),
        ("object,x,y\na,1,2\nb,1,high\n", "line 3: 'high' is not a number"),
        ("object,x\na,1\nb,2\n", "Features need a name and two or more numbers"),
    ],
    ids=lambda text: text[:20],
)
def test_faulty_features_are_explained(text, message):
    with pytest.raises(InputError, match=message):
        tree_of(text, read_features)
