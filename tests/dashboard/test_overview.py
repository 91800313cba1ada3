"""The overview's figures and controls, against what participants really did."""

from collections import Counter, defaultdict
from itertools import combinations
from statistics import mean, stdev

import lxml.html
import pytest

from blick.accounts.passwords import add_account
from blick.editing.drafts import insert_draft
from blick.monitoring import coverage
from blick.monitoring.balance import SLOTS_SHOWN
from blick.monitoring.findings import generalization
from blick.participation.tally import read_tally
from blick.schedule.ratings import all_pairs
from blick.study.folders import BUILT_INS
from blick.web.dashboard import studies
from tests.dashboard.desk import PASSWORD, Desk, finisher, rows, simulate, starter, text
from tests.support.designs import build
from tests.support.servers import Visitor
from tests.support.sites import Site, built_in_study, edit, read_csv, set_key

COUNTS = ("started", "active", "finished", "dropped", "duration")


def counts(desk):
    page = desk.page()
    return [text(page.get_element_by_id(name)) for name in COUNTS]


def panel(desk, name):
    return desk.page().get_element_by_id(name)


def slots(desk):
    return [title.split(": ")[1] for title in panel(desk, "balance").xpath(".//@title")]


def test_counts_dropouts_and_flags(desk, either_database):
    admin = desk("online", url=either_database)
    site = admin.site
    assert counts(admin) == ["0", "0", "0", "0", "–"]
    for steps in (0, 5, 30, 50, 60, 70):
        starter(site, steps)
    for minutes in (5, 7, 30):
        finisher(site, minutes=minutes, choose=[])
    finisher(site, minutes=8, choose=[], rate=5)
    finisher(site).withdraw()
    finisher(site, rate=5)
    admin.act(f"/participants/{site.people()[-1].code}/exclude", reason="pilot")
    starter(site, 3)
    admin.act("/preview")

    assert counts(admin) == ["13", "1", "4", "6", "7.5 min"]
    assert "1 excluded, 1 withdrawn" in text(panel(admin, "counts"))
    assert rows(panel(admin, "dropouts")) == [
        ["Story", "1", "1 of 1"],
        ["Familiarization", "1", "5 of 25"],
        ["Trials", "1", "5 of 13"],
        ["Ratings", "3", "22 of 63"],
        ["Questionnaire", "0"],
    ]
    raised = {flag: count for flag, count in rows(panel(admin, "flags")) if count != "0"}
    assert raised == {"Unvarying ratings": "1"}
    assert text(panel(admin, "pairs-rated")) == "240"


def test_balance_tells_filled_held_and_surplus_apart(desk, either_database):
    admin = desk("children", url=either_database)
    site = admin.site
    admin.act("/target", target="6")
    late = starter(site)
    site.wait(11)
    for _ in range(3):
        finisher(site)
    late.finish()
    starter(site)
    assert rows(panel(admin, "balance")) == [["one", "2", "0", "1"], ["three", "1", "1", "0"]]
    assert slots(admin) == ["filled"] * 3 + ["held", "free", "free"]
    site.wait(11)
    assert slots(admin) == ["filled"] * 3 + ["free"] * 3

    admin.act("/target", target="1000000")
    assert len(slots(admin)) == SLOTS_SHOWN
    assert "999,997 free" in text(panel(admin, "balance"))


def test_an_edited_study_keeps_its_earlier_conditions_and_answers(desk, own_study):
    folder = own_study("children")
    admin = desk(folder)
    finisher(admin.site)
    set_key(folder, "example_sets", '"three"')
    admin.site.register(folder)
    assert rows(panel(admin, "balance")) == []
    assert "1 person who finished under another design" in text(panel(admin, "balance"))
    assert "one example" in text(admin.page(f"/participants/{admin.site.people()[0].code}"))


@pytest.mark.parametrize(
    ("study", "column", "plots", "pooled"),
    [
        ("order-effects", "example_kind", 4, "order and timing"),
        ("contrast", "alternative", 3, "list and target_shown"),
        ("how-many", "examples", 5, None),
    ],
)
def test_the_plots_agree_with_the_export_and_pool_nothing_in_silence(
    desk, tmp_path, study, column, plots, pooled
):
    admin = desk(study if study in BUILT_INS else build(study, tmp_path))
    simulate(admin.site, study, 1, 1, 1, 1, 1, 0.9)
    admin.act(f"/participants/{admin.site.people()[0].code}/exclude", reason="pilot")
    export = admin.site.export()
    people = read_csv(export / "participants.csv")
    kept = {row["participant"] for row in people if row["status"] == "finished"}
    choices = defaultdict(lambda: defaultdict(list))
    for row in read_csv(export / "choices.csv"):
        if row["participant"] in kept:
            sort = row[column].count("|") if column == "examples" else row[column]
            cell = choices[row["example_kind"], row["match"], sort]
            cell[row["participant"]].append(int(row["selected"]))

    with admin.site.database.read() as connection:
        plot = generalization(read_tally(connection, study))
    cells = [(kind, match, c) for (kind, _), own in plot.items() for match, c in own.items()]
    expected = []
    for (kind, match, *_), own in choices.items():
        rates = [mean(each) for each in own.values()]
        error = stdev(rates) / len(rates) ** 0.5 if rates[1:] else 0
        expected.append((kind, match, len(rates), round(mean(rates), 4), round(error, 3)))
    assert sorted(expected) == sorted(
        (kind, match, c.people, round(c.mean, 4), round(c.standard_error or 0, 3))
        for kind, match, c in cells
    )
    shown = panel(admin, "generalization")
    assert shown.xpath(".//text/text()") == [f"{100 * cell.mean:.0f}" for *_, cell in cells]
    assert len({text(caption) for caption in shown.iter("figcaption")}) == plots
    notes = [text(note) for note in shown.xpath(".//*[@id='pooled']")]
    assert notes == ([f"Not drawn apart: {pooled}."] if pooled else [])


def test_own_factors_are_in_the_balance_the_list_the_preview_and_the_plots(desk, tmp_path):
    admin = desk(build("instructions", tmp_path))
    simulate(admin.site, "instructions", 1, 1, 1)
    assert rows(panel(admin, "balance")) == [["expert", "2", "0", "0"], ["novice", "1", "0", "0"]]
    listed = rows(admin.page("/participants"))
    assert ["novice" in row for row in listed] == [False, True, False]
    options = admin.page().xpath("//select[@name='slot']/option")
    assert list(map(text, options)) == ["teacher: expert", "teacher: novice"]
    admin.act("/preview", slot=options[1].get("value"))
    assert admin.site.people()[-1].conditions["teacher"] == "novice"
    assert "teacher: novice" in text(panel(admin, "generalization"))
    assert "teacher" in admin.page("/report").xpath("//input[@name='by']/@value")


def test_every_kind_of_study_has_its_pages_and_marks_simulated_people(desk, tmp_path):
    admin = desk(*BUILT_INS, *(build(name, tmp_path) for name in ("confidence", "ratings-only")))
    sections = {}
    for study in admin.site.names:
        admin.home = f"/studies/{study}"
        paths = ["", "/participants", "/payments", "/report", "/downloads", "/log", "/projector"]
        assert not any("Simulated" in text(admin.page(path)) for path in paths)
        simulate(admin.site, study, 1, 0.6)
        paths += [f"/participants/{person.code}" for person in admin.site.people()[-2:]]
        assert all("Simulated data" in text(admin.page(path)) for path in paths)
        assert all("Simulated" in row[1] for row in rows(admin.page("/participants")))
        answers = admin.page(paths[-2])
        sections[study] = answers.xpath("//*[@class='stack']//h2/text()")
        assert bool(answers.find_class("picture")) == (study != "sentences")
        plotted = bool(panel(admin, "generalization").xpath(".//figure"))
        assert plotted == ("Choices" in sections[study]), study
        assert "The plot appears" not in text(panel(admin, "generalization"))
    assert all(sections.values())
    assert "Similarity ratings" in sections["ratings-only"]
    assert admin.get("/studies").text.count(">Simulated<") == len(sections)


def test_state_and_target_stop_newcomers_only(desk):
    admin = desk("children")
    begun = starter(admin.site)

    def newcomer():
        return Visitor(admin.site, "children").enrol()[1].get("error")

    for state in ("paused", "closed"):
        admin.act("/state", state=state)
        assert newcomer() == state
    assert begun.finish()["completion"]
    for _ in range(2):
        admin.act("/state", state="open")
        admin.act("/target", target="1")
    assert newcomer() == "full"
    assert "Full" in text(panel(admin, "heading"))
    assert "A multiple of 2" in text(admin.page())

    for wrong in ("0", "-3", "2.5", "many", "9" * 30):
        admin.act("/target", target=wrong)
        assert "whole number from 1" in text(admin.page())
    admin.act("/state", state="full")
    assert newcomer() == "full"
    for _ in range(2):
        admin.act("/target", target="")
    assert newcomer() is None
    assert [what for _, _, what in rows(admin.page("/log"))] == [
        "removed the target",
        "set the target to 1",
        "opened the study",
        "closed the study",
        "paused the study",
    ]


def test_a_preview_starts_at_any_phase_and_counts_for_nothing(desk):
    admin = desk("online")
    phases = admin.page().xpath("//select[@name='phase']/option/@value")
    assert phases == ["", "familiarization", "trials", "ratings", "questionnaire"]
    for phase in phases:
        link = admin.post(f"{admin.home}/preview", phase=phase).location
        visitor = Visitor(admin.site, "online", token=link.removeprefix("/s/online#token="))
        assert visitor.enrol(consent=False)[1]["preview"]
        assert visitor.steps[0].get("page", visitor.steps[0]["kind"]) == (phase or "story")
    visitor.finish()
    assert counts(admin)[:4] == ["0"] * 4
    assert slots(admin) == []
    admin.act("/preview", phase="dessert")
    assert "no phase called dessert" in text(admin.page())


def test_the_link_suits_the_recruiter_and_the_network(desk, own_study):
    folder = own_study("sentences", service='"prolific"')
    edit(folder / "study.toml", 'code = ""', 'code = "DONE"')
    link = panel(desk(folder), "link").value
    assert link.startswith("http://localhost/s/ours?PROLIFIC_PID={{%PROLIFIC_PID%}}&")

    admin = desk("children", network_sites=("http://192.0.2.7:8000",))
    (warning,) = admin.page().find_class("warning")
    assert "only on this computer" in text(warning)
    assert warning.xpath("a/@href") == ["http://192.0.2.7:8000/dashboard/"]


def test_the_list_has_every_study_in_the_database_or_says_that_there_is_none(desk, tmp_path):
    site = Site(tmp_path, [])
    add_account(site.database, "admin", PASSWORD)
    empty = Desk(site)
    empty.log_in()
    assert empty.get("/").location == "/dashboard/studies"
    assert "There is no study yet" in empty.get("/studies").text
    site.register("sentences")
    site.database.close()
    page = lxml.html.fromstring(desk("children").get("/studies").text)
    titles = page.xpath("//*[@id='studies']//*[@class='title']")
    assert [text(title) for title in titles] == ["children Open", "sentences Not served"]


def test_the_login_leads_to_the_only_study_unless_a_draft_is_waiting(desk):
    admin = desk("children")
    assert admin.get("/").location == "/dashboard/studies/children"
    assert admin.page().xpath("//header//a[. = 'New study']")
    with admin.site.database.write() as connection:
        insert_draft(connection, "next", "classic", {})
    assert admin.get("/").location == "/dashboard/studies"


@pytest.mark.parametrize("most", [64, 7])
def test_the_map_of_pairs_agrees_with_the_export(desk, monkeypatch, most):
    for module in (coverage, studies):
        monkeypatch.setattr(module, "MAP_OBJECTS", most)
    admin = desk("online")
    simulate(admin.site, "online", 1, 1, 1)
    rated = read_csv(admin.site.export() / "ratings.csv")
    times = Counter(frozenset((row["object_a"], row["object_b"])) for row in rated)
    assert bool(admin.page().xpath("//*[@id='pairs-rated']")) == (most == 64)
    assert text(admin.page("/pairs").get_element_by_id("pairs-rated")) == str(len(times))

    study = built_in_study("online").study
    with admin.site.database.read() as connection:
        found = coverage.read_coverage(connection, study)
    for group, pairs in zip(found.groups.values(), all_pairs(study), strict=False):
        assert group == Counter(times[frozenset(pair)] for pair in pairs)
    objects = sorted(
        coverage.rated_objects(study), key=lambda o: (o.superordinate, o.basic, o.subordinate)
    )
    squares, step = defaultdict(list), found.objects_per_side
    for (low, a), (high, b) in combinations(enumerate(objects), 2):
        squares[(high - 1) // step, low // step].append(times[frozenset((a.name, b.name))])
    assert found.squares == pytest.approx({place: mean(own) for place, own in squares.items()})
    assert found.side <= most
