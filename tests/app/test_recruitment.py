"""Recruiting services and their ids, study states, and previews."""

import json

import pytest

from blick.participation.enrolment import start_preview
from blick.study.recruitment import Recruitment
from tests.support import designs
from tests.support.arrivals import STUDY, arrive, slots
from tests.support.servers import Visitor
from tests.support.sites import edit, read_csv

SONA = "https://school.example/webstudy_credit.aspx?experiment_id=1&credit_token=T0K&survey_code="


@pytest.fixture
def app(site, either_database):
    return site(STUDY, url=either_database)


def test_prolific_gets_a_code_for_each_outcome(site, own_study):
    folder = own_study("online", service='"prolific"', code='"DONE"')
    edit(folder / "study.toml", 'declined]\ncode = ""', 'declined]\ncode = "NOPE"')
    app = site(folder)
    assert "https://app.prolific.com/submissions/complete?cc=NOPE" in app.get("/s/ours").text
    assert arrive(app, "ours", PROLIFIC_PID="{{%PROLIFIC_PID%}}").reply["error"] == "no_id"
    completion = arrive(app, "ours", PROLIFIC_PID="5f3a").finish()["completion"]
    assert completion["url"] == "https://app.prolific.com/submissions/complete?cc=DONE"


def test_sonas_credit_address_comes_only_at_completion_and_is_never_exported(site, own_study):
    folder = own_study("online", service='"sona"\nid_parameter = "id"', url=f'"{SONA}{{id}}"')
    app = site(folder)
    visitor = arrive(app, "ours", id="12&x=3")
    assert "T0K" not in app.get("/s/ours?id=12").text + json.dumps(visitor.reply)
    assert visitor.finish()["completion"]["url"] == SONA + "12%26x%3D3"
    assert "T0K" not in (app.export() / "study.json").read_text(encoding="utf-8")
    preview = Visitor(app, "ours", token=start_preview(app.store, "ours"))
    assert preview.finish()["completion"]["url"] is None


def test_connect_returns_to_the_pasted_address(site, own_study):
    app = site(own_study("online", service='"connect"', url='"https://connect.example/done/1"'))
    completion = arrive(app, "ours", participantId="C1").finish()["completion"]
    assert completion["url"] == "https://connect.example/done/1"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"finished": {"code": "A"}, "full": {"code": "A"}}, "codes of their own"),
        ({"declined": {"url": SONA}}, "must not grant credit"),
        ({"keep_parameters": ["PROLIFIC_PID"]}, "into the data set"),
        ({"service": "sona", "finished": {"url": SONA + "XXXX"}}, "must end in survey_code"),
    ],
)
def test_settings_that_would_leak_or_not_pay_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        Recruitment.model_validate(settings)


def test_an_id_takes_part_once_and_gives_access_to_nothing(app):
    owner = arrive(app, PROLIFIC_PID="5f3a")
    owner.answer(owner.steps[:3])
    second = arrive(app, PROLIFIC_PID="5f3a")
    assert (second.reply.keys(), second.reply["error"]) == ({"error", "message"}, "duplicate")
    assert "resume link" in second.reply["message"]
    assert [second.answer(owner.steps)[0], second.withdraw()[0]] == [404, 404]
    assert owner.enrol()[1]["saved"] == [0, 1, 2]


def test_an_id_with_its_session_resumes_the_run_whatever_the_studys_state(app):
    link = {"PROLIFIC_PID": "5f3a", "SESSION_ID": "s1"}
    unfilled = {"PROLIFIC_PID": "other", "SESSION_ID": "{{%SESSION_ID%}}"}
    owner, _ = arrive(app, **link), arrive(app, **unfilled)
    owner.answer(owner.steps[:3])
    app.set(state="closed")
    for consent in (True, False):
        assert Visitor(app, STUDY, link).enrol(consent=consent)[1]["saved"] == [0, 1, 2]
    for params in (link | {"SESSION_ID": "s2"}, link | {"SESSION_ID": "é"}, unfilled):
        assert arrive(app, **params).reply["error"] == "duplicate"
        assert Visitor(app, STUDY, params).enrol(consent=False)[1]["error"] == "no_consent"
        assert app.get(f"/api/studies/{STUDY}", query_string=params).json["state"] == "duplicate"
    assert len(app.people()) == 2


def test_ids_stay_out_of_the_data_set_and_come_in_the_payment_list(site, own_study):
    app = site(own_study("online", service='"link"\nkeep_parameters = ["section"]'))
    params = {"PROLIFIC_PID": "=secret-id", "SESSION_ID": "secret-session", "mail": "secret-mail"}
    arrive(app, "ours", section="B", **params).finish()
    arrive(app, "ours")
    files = [path for path in app.export().rglob("*") if path.is_file()]
    assert not [path for path in files if b"secret" in path.read_bytes()]
    assert read_csv(app.export() / "participants.csv")[0]["section"] == "B"
    (paid,) = read_csv(app.export("pay.csv", "payments"))
    assert (paid["recruiter_id"], paid["SESSION_ID"]) == ("'=secret-id", "secret-session")
    assert paid["status"] == "finished"
    assert "secret-mail" not in repr(app.people())


@pytest.mark.parametrize("state", ["paused", "closed"])
def test_those_who_have_begun_finish_a_study_that_takes_no_one_else(app, state):
    begun = arrive(app)
    app.set(state=state)
    assert arrive(app).reply["error"] == state
    assert begun.enrol()[0] == 200
    assert begun.finish()["completion"] is not None


def test_previews_take_no_slot_and_stay_out_of_exports(app):
    preview = Visitor(app, STUDY, token=start_preview(app.store, STUDY, 3, "trials"))
    preview.finish()
    assert [step["kind"] for step in preview.steps] == ["page"] + ["choose"] * 12
    arrive(app)
    assert slots(app)[-1] == 0
    assert read_csv(app.export() / "choices.csv") == []
    everyone = read_csv(app.export(previews=True) / "participants.csv")
    assert [row["status"] for row in everyone] == ["preview", "unfinished"]


def test_previews_reach_every_condition_with_its_own_texts(site, tmp_path):
    app = site(designs.build("instructions", tmp_path))
    [name] = app.names
    tokens = [start_preview(app.store, name, slot) for slot in range(2)]
    first, second = (Visitor(app, name, token=token).enrol()[1]["pages"] for token in tokens)
    assert first["story"] != second["story"]
