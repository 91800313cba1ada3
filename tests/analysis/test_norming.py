"""The report's norming section, against sums made by hand and SciPy's t interval."""

import json

import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats

from blick.cli import main
from blick_analysis import Dataset
from blick_analysis.formats.taxonomy import Item
from blick_analysis.norming import norming_of
from blick_analysis.norming.names import tidied
from blick_analysis.report.page import render

ITEMS = {name: Item(name, "test") for name in ("truck", "dog")}


def answers(column, given, **further):
    rows = [
        {"participant": f"p{person}", "trial": 1, "examples": "", "object": name, column: value}
        for name, values in given.items()
        for person, value in enumerate(values)
    ]
    return pd.DataFrame(rows).assign(**further)


@pytest.mark.parametrize(
    ("text", "language", "name"),
    [
        ("  The  Fire\u00a0Truck. ", "en", "fire truck"),
        ("an apple", "en", "apple"),
        ("anchor", "en", "anchor"),
        ("A", "en", "a"),
        ("die cast", "en", "die cast"),
        ("Die Katze", "de", "katze"),
        ("L’éléphant", "fr", "éléphant"),
        ("犬。", "ja", "犬"),
    ],
)
def test_names_are_tidied(text, language, name):
    assert tidied(text, language) == name


def test_agreement_counts_one_name_however_it_was_typed():
    given = {
        "truck": [
            "a firetruck",
            "Fire truck",
            "fire truck ",
            "FIRE-TRUCK",
            "lorry",
            "lorry",
            "NA",
            "7",
        ],
        "dog": ["dog", "puppy", "?"],
    }
    again = answers("text", {"dog": ["cat"]}, trial=2)
    taught = answers("text", {"dog": ["fep"] * 5}, trial=3, examples="truck")
    typed = pd.concat([again, answers("text", given), taught])
    table = norming_of(Dataset(ITEMS, typed_answers=typed)).naming.set_index("object")
    columns = ["n", "modal_name", "share", "h", "other_names"]
    assert table.loc["truck", columns].tolist() == [
        8,
        "fire truck",
        0.5,
        1.75,
        "lorry (2), 7 (1), na (1)",
    ]
    assert table.loc["dog", columns].tolist() == [2, "dog / puppy", 0.5, 1, ""]
    assert norming_of(Dataset(ITEMS, typed_answers=taught)) is None


def test_typicality_has_the_t_interval_and_keeps_questions_apart():
    ratings = [3, 4, 4, 5, 6, 2]
    vehicle = answers("rating", {"truck": [7] * 6, "dog": ratings}, points=7, prompt="Vehicle?")
    pet = answers("rating", {"dog": [5]}, points=5, prompt="Pet?", trial=2)
    norming = norming_of(Dataset(ITEMS, scale_ratings=pd.concat([vehicle, pet])))
    lone, truck, dog = norming.typicality.to_dict("records")
    assert (dog["low"], dog["high"]) == pytest.approx(
        stats.ttest_1samp(ratings, 0).confidence_interval()
    )
    assert (truck["mean"], lone["mean"], lone["n"]) == (7, 5, 1)
    assert pd.isna([truck["low"], lone["low"]]).all()
    assert "from 4.00 (dog) to 7.00 (truck)" in norming.findings[1]
    assert "fewer than 20 people's ratings" in norming.cautions[0]
    assert list(norming.figures()) == ["typicality"]


def test_typed_text_stays_text():
    typed = answers("text", {"dog": ["<script>$x^$"]}, prompt="<b>What?")
    norming = norming_of(Dataset(ITEMS, typed_answers=typed))
    page = render(norming.template, figures={}, section=norming)
    assert "&lt;script&gt;" in page
    assert "<b>" not in page
    assert list(norming.figures()) == ["name_agreement"]


def test_a_simulated_norming_study_gives_its_report(tmp_path):
    data, out = str(tmp_path / "data"), tmp_path / "report"
    for command in (["simulate", "norming", "--out", data], ["fit", data, "--out", str(out)]):
        assert CliRunner().invoke(main, command, catch_exceptions=False).exit_code == 0
    norms = json.loads((out / "results.json").read_bytes())["norming"]
    dalmatian = next(row for row in norms["name_agreement"] if row["object"] == "dalmatian-4")
    assert (dalmatian["modal_name"], dalmatian["n"]) == ("dog", 36)
    assert len({row["prompt"] for row in norms["typicality"]}) == 6
    assert "Name agreement averaged" in (out / "report.html").read_text(encoding="utf-8")
    for name in ("name_agreement", "typicality"):
        assert b"<image" in (out / f"figures/{name}.svg").read_bytes()
        assert (out / f"tables/{name}.csv").exists()
