"""Psych-DS, Excel, and reading the CSV files in R."""

import json
import re
import subprocess
from functools import partial
from pathlib import Path

import openpyxl
import pytest

from blick.export import workbook
from tests.support.programs import find_program
from tests.support.servers import Visitor
from tests.support.sites import read_csv

# The last would close its own cell and open a formula's, if it were taken for markup.
COMMENTS = [
    "=1+1",
    'Zoë, "hi"\nthere',
    "007",
    "<r><t>a</t></r></is></c><c><f>1+1</f></c><c><is><r><t>b</t></r>",
]


@pytest.fixture
def app(site):
    app = site("online")
    for comment in COMMENTS:
        Visitor(app, "online").finish(questionnaire={"comments": comment, "age": 30})
    return app


def test_psych_ds_names_its_files_and_describes_every_column(app):
    out = app.export(form="psych-ds")
    description = json.loads((out / "dataset_description.json").read_bytes())
    assert (description["@type"], description["@context"]) == ("Dataset", "https://schema.org")
    assert description["name"]
    assert "12 trials" in description["description"]
    files = list((out / "data").iterdir())
    assert all(re.fullmatch(r"task-[a-zA-Z0-9]+_data\.csv", path.name) for path in files)
    columns = {column for path in files for column in read_csv(path)[0]}
    assert columns == {variable["name"] for variable in description["variableMeasured"]}
    assert len(read_csv(out / "data/task-choices_data.csv")) == 4 * 12 * 24


def test_psych_ds_gives_dates_only(app):
    out = app.export(form="psych-ds")
    people = read_csv(out / "data/task-participants_data.csv")
    assert {(p["started_utc"], p["finished_utc"]) for p in people} == {("2027-01-15",) * 2}
    assert [p["comments"] for p in people][1:] == COMMENTS[1:]
    tables = [*out.rglob("*.csv"), *out.glob("*.json")]
    assert [path for path in tables if re.search(rb"\d\d:\d\d:\d\d", path.read_bytes())] == []
    assert app.export(form="psych-ds") == out


def test_a_workbook_can_have_any_name_and_no_participants(site):
    with site().export("dataset", "excel").open("rb") as file:
        header, *_ = openpyxl.load_workbook(file)["choices"].values
    assert header[:2] == ("participant", "trial")


def test_a_workbook_has_typed_cells_and_continues_past_the_last_row(app, monkeypatch):
    monkeypatch.setattr(
        workbook, "write_workbook", partial(workbook.write_workbook, sheet_rows=601)
    )
    book = openpyxl.load_workbook(app.export("data.xlsx", "excel"))
    header, *people = book["participants"].rows
    cells = {title.value: [row[place] for row in people] for place, title in enumerate(header)}
    assert [cell.value for cell in cells["comments"]] == COMMENTS
    assert {cell.data_type for cell in cells["comments"]} == {"s"}
    assert [cell.value for cell in cells["age"]] == [30] * 4
    first, second = (list(book[name].values) for name in ("choices", "choices 2"))
    assert (len(first), first[0]) == (601, second[0])
    objects = [row["object"] for row in read_csv(app.export() / "choices.csv")]
    assert [row[4] for row in first[1:] + second[1:]] == objects


def test_the_documented_r_recipe_gives_the_codebooks_types(app):
    rscript = find_program("Rscript")
    page = (Path(__file__).parents[2] / "docs/data.md").read_text(encoding="utf-8")
    recipe = re.search(r"(?s)```r\n(.*?)```", page)[1]
    checks = """
        stopifnot(identical(participants$comments[2:3], c('Zo\\u00eb, "hi"\\nthere', "007")))
        stopifnot(is.double(participants$age), is.character(participants$exclusion_reason))
        stopifnot(is.integer(choices$selected), is.integer(choices$gap_ms), nrow(choices) == 1152)
        plain <- read.csv("my-data/ratings.csv")
        stopifnot(is.integer(plain$rating), is.character(plain$participant), nrow(plain) == 240)
    """
    script = app.export("my-data").parent / "read.R"
    script.write_text(recipe + checks, encoding="utf-8")
    done = subprocess.run([rscript, script], cwd=script.parent, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
