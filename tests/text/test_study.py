import json
import shutil

import pytest

ITEMS = """item,position,sentence,author
i1,2,Its <b>fur</b> keeps the ___ warm.,model-written
i1,1,The ___ hunts.,model-written
i2,1,The ___ plays a tune.,model-written
i2,2,The ___ has wheels and an engine and drives on the road with brakes.,model-written
"""
PEOPLE = """participant,status,simulated,group
a,finished,1,x
b,finished,1,x
c,finished,1,y
d,excluded,1,y
"""
# The second sentence of i2 turns an instrument into a vehicle.
READINGS = [("i1", 1, "wolf", "bus"), ("i2", 1, "flute", "van"), ("i2", 2, "van", "flute")]
RATINGS = {"a": (5, 1), "b": (5, 1), "c": (2, 4), "d": (1, 5)}


@pytest.fixture
def dataset(tmp_path):
    rows = ["participant,item,sentences,probe,rating"]
    for person, (first, second) in RATINGS.items():
        for item, read, like, unlike in READINGS:
            rows.append(f"{person},{item},{read},{like},{first}")
            rows.append(f"{person},{item},{read},{unlike},{second}")
    folder = tmp_path / "data"
    folder.mkdir()
    files = {"items": ITEMS, "participants": PEOPLE, "probe_ratings": "\n".join(rows)}
    for name, text in files.items():
        (folder / f"{name}.csv").write_text(text, encoding="utf-8")
    return folder


@pytest.fixture
def fit(blick, tmp_path):
    def run(*arguments):
        blick("fit", *arguments, "--out", tmp_path / "out")
        page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
        return json.loads((tmp_path / "out/results.json").read_bytes()), page

    return run


def test_learners_read_what_people_read(fit, dataset, model, tmp_path):
    results, page = fit(shutil.make_archive(tmp_path / "d", "zip", dataset), "--vectors", model)
    assert list(results["learners"]) == ["ours", "sum", "nonce2vec", "w2v"]
    assert results["learners"]["ours"]["rho"] == 1
    assert results["one_person"]["rho"] == pytest.approx(1 / 3)  # a and b agree; c does not.
    assert results["participants"]["left_out"]["excluded"] == 1
    bus, wolf = results["probes"][:2]
    assert (wolf["probe"], wolf["n"], wolf["mean_rating"]) == ("wolf", 3, 4)
    assert wolf["cosine_ours"] > bus["cosine_ours"]
    assert "&lt;b&gt;fur" in page
    assert "Simulated data." in page
    assert "SIMULATED" in (tmp_path / "out/figures/agreement.svg").read_text(encoding="utf-8")


def test_without_the_extra_people_are_still_reported(fit, dataset, without):
    without("en_core_web_lg", "spacy", "gensim", "wordfreq", "pooch")
    results, page = fit(dataset, "--where", "group=y")
    assert (results["learners"], results["one_person"]) == ({}, None)
    assert [probe["mean_rating"] for probe in results["probes"][:2]] == [4, 2]
    assert "uv sync --extra text" in page


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a,i9,1,cat,3", "line 26: items.csv has no item 'i9'"),
        ("a,i1,3,cat,3", "'3' is not a number of sentences"),
        ("a,i1,1,cat,high", "not a number"),
        ("a,i1,1,Wolf,3", "a duplicate"),
        ("e,i1,1,cat,3", "not in participants.csv"),
    ],
)
def test_mistakes_are_named(blick, dataset, tmp_path, row, message):
    with (dataset / "probe_ratings.csv").open("a", encoding="utf-8") as file:
        file.write(f"\n{row}")
    assert message in blick("fit", dataset, "--out", tmp_path / "out", fails=True).stderr
