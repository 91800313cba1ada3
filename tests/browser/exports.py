"""Holding an export against what was clicked."""

import json
from hashlib import sha256
from pathlib import PurePosixPath

from tests.support.servers import Visitor, run_blick
from tests.support.sites import read_csv


def rows(person, way, table):
    """A table of the export, once the person's answers have arrived."""
    person.screen()
    person.wait_until_sent()
    return read_csv(way.site.export() / table)


def object_names(server, study, token, folder):
    """The page's opaque strings, traced through the pictures that they showed to their names."""
    _, session = Visitor(server, study, token=token).enrol(consent=False)
    files = {
        sha256((folder / row["image"]).read_bytes()).hexdigest()[:24]: row["object"]
        for row in read_csv(folder / "objects.csv")
    }
    return {key: files[PurePosixPath(url).stem] for key, url in session["pictures"].items()}


def assert_holds_what_was_clicked(export, person, names):
    def named(objects):
        return [names[each] for each in objects]

    choices = read_csv(export / "choices.csv")
    expected = {
        (screen.step, names[each], position, chosen.index(each) + 1 if each in chosen else None)
        for screen, chosen in person.given("choose")
        for position, each in enumerate(screen.objects, 1)
    }
    assert len(choices) == len(expected) > 0
    assert expected == {
        (int(r["step"]), r["object"], int(r["position"]), int(r["click_order"] or 0) or None)
        for r in choices
    }
    for row in choices:
        assert (row["selected"] == "1") == bool(row["click_order"])
        screen, _ = person.answers[int(row["step"])]
        assert row["word"] in screen.text
        assert not screen.examples or row["examples"].split("|") == named(screen.examples)
    assert [
        (int(row["step"]), [row["object_a"], row["object_b"]], int(row["rating"]))
        for row in read_csv(export / "ratings.csv")
    ] == sorted((s.step, named(s.objects), rating) for s, rating in person.given("rate"))


def report_of(export, options=("--draws", "100")):
    """Runs `blick fit`, and returns its results."""
    out = export.with_name("report")
    done = run_blick("fit", export, "--out", out, *options)
    assert done.returncode == 0, done.stderr
    assert "</html>" in (out / "report.html").read_text(encoding="utf-8")
    return json.loads((out / "results.json").read_text(encoding="utf-8"))
