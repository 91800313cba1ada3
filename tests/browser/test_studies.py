"""Each study, from consent in a real browser through `blick export` to a report."""

import shutil

import numpy as np
import pytest

from tests.browser.exports import assert_holds_what_was_clicked, object_names, report_of
from tests.browser.participant import Participant, hurry
from tests.support.browsers import set_viewport
from tests.support.servers import Visitor, run_blick
from tests.support.sites import read_csv, set_key


def begin(browser, server, study, **options):
    return Participant(browser, f"{server.url}/s/{study}", **options).agree()


def checked_export(server, study, person, folder="classic"):
    export = server.export(server.data.with_name("export"))
    names = object_names(server, study, person.token(), folder)
    assert_holds_what_was_clicked(export, person, names)
    return export


def test_classic_with_a_reload_and_an_outage(serve, browser):
    server = serve("classic")
    person = begin(browser, server, "classic")
    person.answer_until("choose")
    person.answer()

    before = person.screen()
    browser.refresh()
    assert person.screen() == before
    person.answer()

    person.wait_for_pictures(46)
    server.kill()
    person.answer_until("rate")
    for _ in range(20):
        person.answer()
    assert "waiting to be sent" in person.text("#notice")
    server.start()
    person.answer_until("finished")

    assert [len(person.given(name)) for name in ("show", "choose", "rate")] == [24, 12, 403]
    export = checked_export(server, "classic", person)
    [row] = read_csv(export / "participants.csv")
    assert row["status"] == "finished"
    assert {int(r["step"]) for r in read_csv(export / "choices.csv") if r["gap_ms"]} == {
        before.step
    }
    assert report_of(export)["tree"]["source"] == "ratings"


@pytest.mark.parametrize("engine", ["firefox", "webkit"])
def test_online_in_another_browser(serve, request, engine):
    server, driver = serve("online"), request.getfixturevalue(engine)
    person = begin(driver, server, "online")
    person.answer_until("choose")
    assert person.sees_every_picture()
    person.answer_until("rate")
    before = person.screen()
    driver.refresh()
    assert person.screen() == before
    person.answer_until("finished")

    export = checked_export(server, "online", person)
    [row] = read_csv(export / "participants.csv")
    assert (row["status"], row["age"]) == ("finished", "48")
    checks = [row for row in read_csv(export / "steps.csv") if row["kind"] == "attention"]
    assert [check["correct"] for check in checks] == ["1", "1"]


def test_order_effects_one_example_at_a_time(serve, browser):
    server = serve("order-effects")
    # Take the first three cells of the design, which leaves three-first and sequential.
    others = [Visitor(server, "order-effects") for _ in range(3)]
    for other in others:
        other.enrol()
    hurry(browser)
    person = begin(browser, server, "order-effects")
    person.answer_until("finished")
    for other in others:
        other.withdraw()

    assert [screen.examples for screen, _ in person.given("choose")] == [[]] * 12
    export = checked_export(server, "order-effects", person)
    [row] = read_csv(export / "participants.csv")
    assert (row["order"], row["timing"]) == ("three-first", "sequential")
    assert report_of(export)["tree"]["source"] == "design"


def test_children_on_a_tablet(serve, browser):
    server = serve("children")
    set_viewport(browser, 1024, 768, touch=True)
    hurry(browser)
    child = begin(browser, server, "children", touch=True)
    child.answer_until("finished")

    assert len(child.given("ask")) == 30
    export = checked_export(server, "children", child)
    [row] = read_csv(export / "participants.csv")
    assert (row["status"], row["age_months"], row["touch"]) == ("finished", "48", "1")
    assert report_of(export)["generalization"]["one"]["basic"] is not None


def test_sentences(serve, browser, tmp_path):
    pytest.importorskip("gensim", reason="the text extra is not installed")
    server = serve("sentences")
    person = begin(browser, server, "sentences")
    person.answer_until("finished")

    export = server.export(tmp_path / "export")
    rows = read_csv(export / "probe_ratings.csv")
    assert len(rows) == 72
    for row, (screen, rating) in zip(rows, person.given("probe"), strict=True):
        assert int(row["rating"]) == rating
        assert f"{row['word']} {row['probe']}" in " ".join(screen.text.split())
        assert screen.text.count(row["word"]) == int(row["sentences"]) + 1

    # Random vectors: enough to carry the data through to a report, and to show nothing else.
    words = {row["probe"] for row in rows}
    for row in read_csv(export / "items.csv"):
        words |= set(filter(str.isalpha, row["sentence"].lower().split()))
    vectors = np.random.default_rng(0).normal(size=(len(words), 8))
    lines = (" ".join([word, *map(str, v)]) for word, v in zip(sorted(words), vectors, strict=True))
    (tmp_path / "random.txt").write_text("\n".join(lines), encoding="utf-8")
    assert report_of(export, ["--vectors", tmp_path / "random.txt"])


def test_a_labs_own_photographs(serve, browser, shared, tmp_path):
    study, source = tmp_path / "photographs", shared / "data" / "lewis-frank"
    assert run_blick("new", study, "--from", "classic").returncode == 0
    shutil.copyfile(source / "objects.csv", study / "objects.csv")
    shutil.copytree(source / "images", study / "images")
    set_key(study, "ratings", '"nobody"')
    set_key(study, "familiarization", "false")
    server = serve(study)
    person = begin(browser, server, "photographs")
    person.answer_until("finished")

    assert len(person.given("choose")) == 12
    assert "bayes" in report_of(checked_export(server, "photographs", person, study))["models"]
