import re
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest

from blick_analysis import Dataset, InputError, fit, load_dataset
from tests.analysis import made

STATUSES = ["finished", "finished", "unfinished", "Excluded", "preview"]


@pytest.fixture
def tables():
    return {
        "objects": made.OBJECTS.assign(image=""),
        "choices": made.choices(5),
        "ratings": made.ratings(5, share=0.2).eval("rating = rating / 4"),
        "participants": made.participants(
            5, status=STATUSES, group=list("abaaa"), exclusion_reason=["", "", "", "too fast", ""]
        ),
    }


def numbers(source, **options):
    return made.without_models(fit(source, draws=100, **options)).to_json() | {"provenance": None}


def as_german_excel(table, path):
    table = table.rename(columns=str.title)
    if "Selected" in table:
        table["Selected"] = table["Selected"].map({0: "FALSCH", 1: "WAHR"})
    text = table.to_csv(sep=";", decimal=",", index=False, lineterminator="\r\n")
    path.write_bytes(f"Übersicht für März;;\r\n;;\r\n{text};;\r\n".encode("utf-8-sig"))


def as_r(table, path):
    table.replace("", np.nan).to_csv(path, na_rep="NA", quoting=1)


def as_unicode_text(table, path):
    table.to_csv(
        path.with_name(f"{path.stem.title()}.txt"), sep="\t", encoding="utf-16", index=False
    )


def as_workbook(table, path):
    table.to_excel(path.with_suffix(".xlsx"), startrow=2, startcol=1, index=False)


@pytest.mark.parametrize("save", [as_german_excel, as_r, as_unicode_text, as_workbook])
def test_other_programs_files_give_the_clean_result(tables, tmp_path, save):
    for name, table in tables.items():
        save(table, tmp_path / f"{name}.csv")
    assert numbers(tmp_path) == numbers(Dataset(**tables))


def test_a_zip_is_read_like_its_folder(tables, tmp_path):
    folder = made.write(tmp_path / "data", **tables)
    archive = shutil.make_archive(tmp_path / "data", "zip", tmp_path, "data")
    assert fit(archive, draws=100).to_json() == fit(folder, draws=100).to_json()
    with zipfile.ZipFile(archive, "a") as file:
        file.writestr("other/choices.csv", "")
    with pytest.raises(InputError, match="several data sets"):
        load_dataset(archive)


def test_a_huge_file_is_refused_before_it_is_unpacked(tables, tmp_path, monkeypatch):
    archive = shutil.make_archive(tmp_path / "data", "zip", made.write(tmp_path / "data", **tables))
    monkeypatch.setattr("blick_analysis.formats.folder.LARGEST_FILE", 30_000)
    with pytest.raises(InputError, match=r"choices\.csv is larger than the limit"):
        load_dataset(archive)


def test_choices_leave_out_three_statuses_and_the_tree_two(tables):
    results = fit(Dataset(**tables), where={"Group": "A"}, draws=100)
    assert set(results.dataset.choices["participant"]) == {"p0"}
    assert set(results.ratings["participant"]) == {"p0", "p1", "p2"}
    assert results.participants == {
        "total": 5,
        "analysed": 1,
        "people": 1,
        "flagged": 0,
        "exclusion_rules": {},
        "left_out": {
            "preview": 1,
            "excluded": 1,
            "unfinished": 1,
            "not_selected": 1,
            "no_choices": 0,
        },
        "exclusion_reasons": {"too fast": 1},
    }


def test_a_ratings_file_is_used_whole_but_a_data_set_keeps_its_exclusions(tables, tmp_path):
    folder = made.write(tmp_path, **tables)
    assert numbers(folder, ratings=folder / "ratings.csv")["tree"]["raters"] == 5
    assert numbers(folder, ratings=folder)["tree"]["raters"] == 3


def test_where_takes_alternatives_and_can_ask_for_a_status(tables):
    part = Dataset(**tables).select([("status", "finished"), ("status", "unfinished")])
    assert part.participants["participant"].tolist() == ["p0", "p1", "p2"]


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ({"grup": "a"}, "no column 'grup'.* has: participant, status"),
        ({"group": ["a", "c"]}, "group=c. The values are: a, b"),
        (
            {"group": "b", "status": "preview"},
            "no participant for whom group was b and status was preview",
        ),
    ],
)
def test_a_condition_that_selects_nobody_is_an_error(tables, where, message):
    with pytest.raises(InputError, match=message):
        Dataset(**tables).select(where)


@pytest.mark.parametrize(
    ("table", "column", "value", "message"),
    [
        ("choices", "object", "labradr", "unknown object 'labradr' in object"),
        ("choices", "examples", "pig|yeti", "unknown object 'yeti' in examples"),
        ("choices", "examples", "pig", "trial 1 of participant p0 has other examples"),
        ("choices", "selected", 2, "selected is '2'"),
        ("choices", "selected", "", "selected is ''"),
        ("choices", "trial", 1.5, "trial is '1.5'"),
        ("choices", "teacher_examples", 2, "teacher_examples is '2.0'"),
        ("choices", "participant", "p9", "participant 'p9' is not in participants.csv"),
        ("choices", "object", made.TEST[0], "a duplicate of choices.csv, line 2"),
        ("ratings", "rating", "high", "rating is 'high'"),
        ("ratings", "rating", "inf", "rating is 'inf'"),
        ("ratings", "object_b", "yeti", "unknown object 'yeti'"),
        ("participants", "participant", "p0", "a duplicate of participants.csv, line 2"),
    ],
)
def test_a_bad_cell_is_named_with_its_file_and_line(
    tables, tmp_path, table, column, value, message
):
    tables[table] = tables[table].astype(object)
    tables[table].loc[3, column] = value
    with pytest.raises(InputError, match=re.escape(f"{table}.csv, line 5: {message}")):
        load_dataset(made.write(tmp_path, **tables))


def test_a_repeated_rating_is_a_duplicate_unless_its_step_differs():
    twice = pd.concat([made.ratings(1)[:3]] * 2, ignore_index=True)
    with pytest.raises(InputError, match="ratings, row 3: a duplicate of ratings, row 0"):
        Dataset(ratings=twice)
    assert len(Dataset(ratings=twice.assign(step=range(6))).ratings) == 6


def test_a_comma_that_may_mark_thousands_is_not_guessed():
    with pytest.raises(InputError, match="'1,000' may mark decimals or thousands"):
        Dataset(ratings=made.ratings(1)[:3].assign(rating=["250", "1,000", "900"]))


def test_blank_and_far_out_ratings_are_reported(tmp_path):
    ratings = made.ratings(1)
    ratings.loc[[0, 1], "rating"] = [np.nan, 99]
    cautions = " ".join(fit(made.write(tmp_path, ratings=ratings)).cautions)
    assert "Skipped for want of a rating: 1 row" in cautions
    assert "ratings.csv, line 3 has 99" in cautions


def test_the_files_at_hand_decide_what_is_done(tables, tmp_path):
    with pytest.raises(InputError, match="is no data set"):
        load_dataset(tmp_path)
    made.write(tmp_path, objects=None, choices=tables["choices"])
    with pytest.raises(InputError, match=r"Choices need objects\.csv"):
        load_dataset(tmp_path)
    results = fit(made.write(tmp_path, objects=None, ratings=tables["ratings"]), draws=100)
    assert (results.summary, results.tree.source) == (None, "ratings")
    assert "no objects.csv" in results.cautions[0]


def test_without_objects_csv_letter_case_matters_only_between_objects_that_were_compared():
    def objects(*pairs):
        frame = pd.DataFrame(pairs, columns=["object_a", "object_b"])
        return fit(Dataset(ratings=frame.assign(participant="r", rating=[1, 2, 3]))).tree.objects

    assert objects(("a", "b"), ("a", "c"), ("d", "A")) == ("a", "b", "c", "d")
    assert objects(("a", "b"), ("a", "A"), ("b", "A")) == ("A", "a", "b")


def test_a_rater_missing_from_participants_is_pointed_out(tables, tmp_path):
    tables["ratings"] = tables["ratings"].replace("p3", "P3")
    assert "'P3'" in load_dataset(made.write(tmp_path, **tables)).notes[0]


def test_repeated_examples_and_other_evidence_are_kept(tables, tmp_path):
    choices = tables["choices"].query("trial == 1").assign(examples="Pig|pig|pig")
    choices["Negative examples"] = np.where(choices["participant"] == "p0", "PIG", "NA")
    loaded = load_dataset(made.write(tmp_path, **tables | {"choices": choices})).choices
    assert set(loaded["examples"]) == {"pig|pig|pig"}
    assert set(loaded["negative_examples"]) == {"pig", ""}
    assert set(loaded["contrast_examples"]) == set(loaded["unnamed_examples"]) == {""}
    choices.loc[1, "Negative examples"] = ""
    with pytest.raises(InputError, match="line 3: trial 1 of participant p0 has other examples"):
        load_dataset(made.write(tmp_path, choices=choices))


@pytest.mark.parametrize(
    ("text", "message"),
    [("[" * 100_000, "nested too deeply"), ("9" * 5000, "too many digits")],
    ids=["deep", "long"],
)
def test_an_absurd_study_json_is_refused(tables, tmp_path, text, message):
    (made.write(tmp_path, **tables) / "study.json").write_text(text)
    with pytest.raises(InputError, match=message):
        load_dataset(tmp_path)


def test_graded_and_typed_answers_are_checked_like_choices(tmp_path):
    trials = pd.DataFrame({"participant": ["a", "b"], "trial": 1, "examples": ["", "Pig"]})
    scales = trials.assign(object="PIG", rating=[1, 7], points=7)
    typed = trials.assign(object="pig", text=["NA", "12"])
    data = load_dataset(made.write(tmp_path, scale_ratings=scales, typed_answers=typed))
    assert data.scale_ratings[["examples", "object", "rating"]].to_numpy().tolist() == [
        ["", "pig", 1],
        ["pig", "pig", 7],
    ]
    assert data.select({"participant": "a"}).typed_answers["text"].tolist() == ["NA"]
    with pytest.raises(InputError, match=r"scale_ratings\.csv, line 3: rating is '7'"):
        load_dataset(made.write(tmp_path, scale_ratings=scales.assign(points=5)))
