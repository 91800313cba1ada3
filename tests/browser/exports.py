"""Holding an export against what was clicked."""

import csv
import json
from collections import defaultdict
from hashlib import sha256
from pathlib import PurePosixPath

from click.testing import CliRunner

from blick.cli import main
from blick.study.folders import find_study
from tests.support.servers import Visitor
from tests.support.sites import read_csv

TRIAL_TABLES = [
    f"{name}.csv"
    for name in ("choices", "practice", "selections", "scale_ratings", "typed_answers")
]
EVIDENCE_COLUMNS = {
    "example": "examples",
    **{role: f"{role}_examples" for role in ("negative", "contrast", "unnamed")},
}


def rows(person, way, table):
    """A table of the export, once the person's answers have arrived."""
    person.screen()
    person.wait_until_sent()
    return read_csv(way.site.export() / table)


def object_names(server, study, token, folder):
    """The page's opaque strings, traced through the pictures that they showed to their names."""
    _, session = Visitor(server, study, token=token).enrol(consent=False)
    source = find_study(str(folder))
    files = {
        sha256(source.read(row["image"])).hexdigest()[:24]: row["object"]
        for row in csv.DictReader(source.read("objects.csv").decode().splitlines())
    }
    return {key: files.get(PurePosixPath(url).stem) for key, url in session["pictures"].items()}


def assert_holds_what_was_clicked(export, person, names):
    """Every table of trials has just what was shown and answered, and so have the ratings."""
    exported = defaultdict(list)
    for table in TRIAL_TABLES:
        for row in read_csv(export / table) if (export / table).exists() else []:
            exported[int(row["step"])].append(row)
    trials = {step: given for step, given in person.answers.items() if given[0].name in CHECKS}
    assert exported.keys() == trials.keys()
    for step, (screen, value) in trials.items():
        for row in exported[step]:
            _assert_same_evidence(row, screen, names)
        assert [row["object"] for row in exported[step]] == [names[key] for key in screen.objects]
        CHECKS[screen.name](exported[step], screen, value)

    ratings = read_csv(export / "ratings.csv") if (export / "ratings.csv").exists() else []
    assert trials or ratings
    assert [
        (int(row["step"]), [row["object_a"], row["object_b"]], int(row["rating"]))
        for row in ratings
    ] == sorted((s.step, [names[key] for key in s.objects], n) for s, n in person.given("rate"))


def _assert_same_evidence(row, screen, names):
    shown = any(screen.evidence.values())  # Timed examples are gone by now.
    for role, column in EVIDENCE_COLUMNS.items():
        listed = row[column].split("|") if row[column] else []
        seen = [names[key] for key in screen.evidence[role]]
        # On a display they stand in their places, not in their order.
        assert not shown or (sorted(listed) == sorted(seen) if screen.display else listed == seen)
    if row.get("target_shown") and screen.first_role:
        assert (row["target_shown"] == "first") == (screen.first_role == "example")
    assert not row["examples"] or row["word"] in screen.text
    assert not row["contrast_examples"] or row["contrast_word"] in screen.text


def _check_grid(rows, screen, chosen):
    orders = [str(chosen.index(key) + 1) if key in chosen else "" for key in screen.objects]
    assert [(int(row["position"]), row["selected"], row["click_order"]) for row in rows] == [
        (position, "1" if order else "0", order) for position, order in enumerate(orders, 1)
    ]


def _check_column(column, form):
    def check(rows, screen, value):
        assert [row[column] for row in rows] == [str(form(value))], (rows, screen)

    return check


CHECKS = {
    "choose": _check_grid,
    "ask": _check_column("selected", int),
    "judge": _check_column("rating", int),
    "write": _check_column("text", str),
}


def report_of(export, options=("--draws", "100")):
    """Runs `blick fit`, and returns its results."""
    out = export.with_name("report")
    done = CliRunner().invoke(main, [*map(str, ["fit", export, "--out", out, *options])])
    assert done.exit_code == 0, done.output
    assert "</html>" in (out / "report.html").read_text(encoding="utf-8")
    return json.loads((out / "results.json").read_text(encoding="utf-8"))
