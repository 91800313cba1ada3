"""Enrolling, saving, completing and withdrawing."""

import json
import re

import pytest

from blick.participation.status_changes import finish_interrupted
from blick.study.folders import BUILT_INS
from tests.support.servers import Visitor, response_to
from tests.support.sites import built_in_study, read_csv, set_key


def first(visitor, kind):
    return next(step for step in visitor.steps if step["kind"] == kind)


def enrolled(app, study="classic", **options):
    visitor = Visitor(app, study, **options)
    assert visitor.enrol()[0] == 200
    return visitor


def test_nothing_is_stored_before_consent_and_no_cookie_is_set(site):
    app = site()
    page = app.get("/s/classic?PROLIFIC_PID=abc")
    assert page.status_code == 200
    assert "Set-Cookie" not in page.headers
    assert Visitor(app).enrol(consent=False)[1]["error"] == "no_consent"
    assert Visitor(app).enrol(consent="yes")[1]["error"] == "bad_request"
    assert app.people() == []


def test_enrolling_again_resumes_the_same_plan(site, either_database):
    app = site(url=either_database)
    visitor = enrolled(app)
    steps = visitor.steps
    visitor.answer([steps[5], steps[2]])
    _, again = visitor.enrol()
    assert (again["steps"], again["saved"], len(app.people())) == (steps, [2, 5], 1)


def test_the_first_answer_stands_and_a_repeat_counts_as_saved(site, either_database):
    app = site(url=either_database)
    visitor = enrolled(app)
    step = first(visitor, "rate")
    visitor.send(response_to(step, rate=2), response_to(step, rate=5))
    assert visitor.answer([step], rate=8)[1]["saved"] == [step["step"]]
    assert [row["rating"] for row in read_csv(app.export() / "ratings.csv")] == ["2"]


def test_completion_comes_only_with_the_last_missing_step_and_can_be_asked_again(site, own_study):
    app = site(own_study("online", code='"PAID123"'))
    visitor = Visitor(app, "ours")
    early = [app.get("/s/ours").text, visitor.enrol(), visitor.answer(visitor.steps[:0:-1])]
    assert "PAID123" not in json.dumps(early)
    assert early[-1][1]["completion"] is None
    assert visitor.answer(visitor.steps[:1])[1]["completion"]["code"] == "PAID123"
    for _, again in (visitor.send(), visitor.enrol()):
        assert again["completion"]["code"] == "PAID123"
    assert [(person.status, person.surplus) for person in app.people()] == [("finished", False)]


@pytest.mark.parametrize(
    ("study", "kind", "value", "reason"),
    [
        *(("classic", "rate", bad, "whole number from 1 to 9") for bad in (0, 10, "5", True, 4.5)),
        ("classic", "rate", None, "whole number"),
        ("classic", "show", 1, "takes null"),
        ("classic", "choose", "all", "list of objects"),
        ("classic", "choose", ["cat"], "not on offer"),
        ("classic", "choose", [["a"]], "not on offer"),
        ("classic", "choose", lambda step: step["examples"], "not on offer"),
        ("classic", "choose", lambda step: step["objects"][:1] * 2, "listed twice"),
        ("children", "ask", 1, "true or false"),
        ("children", "questionnaire", {}, "age_months must be answered"),
        ("children", "questionnaire", {"age_months": 4}, "at least 12"),
        ("children", "questionnaire", {"age_months": "48"}, "takes a number"),
        ("online", "questionnaire", {"english_first_language": "Oui"}, "one of its options"),
        ("online", "questionnaire", {"comments": "x" * 2001}, "at most 2000"),
        ("online", "questionnaire", {"name": "x"}, "unknown"),
        ("online", "attention", None, "not on offer"),
        ("sentences", "probe", 8, "from 1 to 7"),
    ],
)
def test_an_unfit_value_is_rejected_and_blocks_no_other(site, study, kind, value, reason):
    visitor = enrolled(site(study), study)
    step, page = first(visitor, kind), first(visitor, "page")
    status, reply = visitor.answer([step, page], **{kind: value})
    (rejection,) = reply["rejected"]
    assert (status, reply["saved"], rejection["step"]) == (200, [page["step"]], step["step"])
    assert reason in rejection["error"]
    assert visitor.enrol()[1]["saved"] == [page["step"]]


def test_malformed_items_are_rejected_one_by_one(site):
    visitor = enrolled(site())
    bad = [7, {"step": -1, "value": None}, {"step": 9999, "value": None}, {"value": None}]
    _, reply = visitor.send(
        *bad, {"step": 1, "value": None, "rt_ms": -5}, {"step": 0, "value": None}
    )
    assert reply["saved"] == [0]
    assert [rejection["step"] for rejection in reply["rejected"]] == [None, -1, 9999, None, 1]


def test_tokens_are_checked(site):
    app = site("classic", "online")
    visitor = enrolled(app)
    assert Visitor(app, "online", token=visitor.token).enrol()[0] == 409
    assert Visitor(app, token="short").enrol()[0] == 401
    assert Visitor(app, "children").enrol()[0] == 404
    assert Visitor(app).send()[1]["error"] == "unknown_token"


def test_only_new_tokens_count_towards_the_rate_limit(site):
    app = site(enrolments_per_minute=2)
    visitor = enrolled(app)
    assert [visitor.enrol()[0] for _ in range(3)] == [200] * 3
    assert [Visitor(app).enrol()[0] for _ in range(2)] == [200, 429]
    assert visitor.enrol()[0] == 200


def test_after_withdrawal_only_the_tokens_hash_remains(site, either_database):
    app = site("online", url=either_database)
    visitor = enrolled(app, "online", params={"PROLIFIC_PID": "recruit-4711"})
    visitor.finish(questionnaire={"comments": "a private remark"})
    assert visitor.withdraw() == (200, {})
    assert [visitor.enrol()[0], visitor.answer(visitor.steps)[0], visitor.withdraw()[0]] == [
        410
    ] * 3
    assert app.people() == []
    assert json.loads((app.export() / "study.json").read_bytes())["withdrawn"] == 1
    if not either_database:
        stored = b"".join(path.read_bytes() for path in app.location.data.iterdir())
        assert b"SQLite" in stored
        for trace in (b"recruit-4711", b"a private remark", visitor.token.encode(), b"127.0.0.1"):
            assert trace not in stored


def test_a_token_that_is_withdrawn_before_it_enrols_never_does(site, either_database):
    app = site("sentences", url=either_database)
    visitor = Visitor(app, "sentences")
    assert [visitor.withdraw()[0], visitor.enrol()[0], visitor.withdraw()[0]] == [404, 410, 410]
    assert app.people() == []


def test_a_learners_picks_come_back_with_the_run(site):
    app = site("sampling")
    visitors = [enrolled(app, "sampling") for _ in range(4)]
    learner, step = next((v, s) for v in visitors for s in v.steps if s["kind"] == "pick")
    picked = step["candidates"][: step["picks"]]
    learner.answer(learner.steps[: step["step"] + 1], pick=picked)
    assert learner.enrol()[1]["recalled"] == {str(step["step"]): picked}


def test_a_resume_token_continues_the_run_and_the_old_one_still_delivers(site):
    app = site()
    old = enrolled(app)
    token = app.resume_token(app.people()[0])
    new = enrolled(app, token=token)
    assert new.steps == old.steps
    old.answer(old.steps[:10])
    assert new.answer(new.steps[10:])[1]["completion"] is not None


@pytest.mark.parametrize("name", [name for name in BUILT_INS if name != "sentences"])
def test_nothing_sent_before_completion_names_a_category(site, name):
    app, objects = site(name), built_in_study(name).study.objects
    _, run = Visitor(app, name).enrol()
    page = app.get(f"/s/{name}").text
    linked = [*run["pictures"].values(), *re.findall(r'"(\.\./static/[^"]+)"', page)]
    files = [app.get(url.removeprefix("..")) for url in linked]
    assert len(files) > len(objects)
    assert {file.status_code for file in files} == {200}
    for step in run["steps"]:
        step.pop("prompt", None)  # A typicality question names its category on purpose.
    sent = " ".join([page, json.dumps(run), *(file.text for file in files)]).lower()
    names = {item.subordinate for item in objects.values()} | {i.basic for i in objects.values()}
    names |= {item.superordinate for item in objects.values()} | set(objects)
    names -= {"", "a", "b", "table", "apple"}  # Words of any page's code.
    assert [name for name in names if re.search(rf"\b{name}s?\b", sent)] == []
    assert list(run["pictures"]) == sorted(run["pictures"])


def test_editing_a_live_study_changes_nothing_for_those_who_have_begun(site, own_study):
    folder = own_study("order-effects")
    app = site(folder)
    early = Visitor(app, "ours")
    _, before = early.enrol()
    set_key(folder, "ratings", '"share"')
    (folder / "texts/story.md").write_text("A new story")
    (folder / "pictures/cat.svg").write_bytes((folder / "pictures/puppet.svg").read_bytes())
    app.register(folder)
    assert early.enrol()[1] == before
    assert {app.get(url[2:]).status_code for url in before["pictures"].values()} == {200}
    assert "A new story" in Visitor(app, "ours").enrol()[1]["pages"]["story"]
    assert [row["version"] for row in read_csv(app.export() / "participants.csv")] == ["1", "2"]


def test_a_finish_cut_short_by_a_crash_is_settled_at_the_next_start(site, monkeypatch):
    app = site("children")
    with monkeypatch.context() as crashed:
        crashed.setattr("blick.participation.saving.finish", lambda *_: None)
        Visitor(app, "children").finish()
    assert app.people()[0].finished_ms is None
    finish_interrupted(app.store)
    assert app.people()[0].in_sample
