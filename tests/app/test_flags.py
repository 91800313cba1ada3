import pytest

from blick.participation.tally import read_tally
from tests.support import designs
from tests.support.servers import Visitor, response_to
from tests.support.sites import read_csv

CAREFUL = {"choose": []}


def wrong_picture(step):
    return next(name for name in step["objects"] if name != step["target"])


@pytest.mark.parametrize(
    ("flag", "values", "first_step", "device"),
    [
        ("", {}, {"away_ms": 5000, "gap_ms": 60_000}, {"automated": False}),
        ("failed_attention", {"attention": wrong_picture}, {}, {}),
        ("other_domain", {"choose": lambda step: step["objects"][:9]}, {}, {}),
        ("fast_ratings", {"rt_ms": 200}, {}, {}),
        ("unvarying_ratings", {"rate": 5}, {}, {}),
        ("left_tab", {}, {"away_ms": 61_000}, {}),
        ("long_gap", {}, {"gap_ms": 700_000}, {}),
        ("automated", {}, {}, {"automated": True}),
    ],
)
def test_a_flag_is_exported_and_rejects_no_one(site, flag, values, first_step, device):
    app = site("online")
    visitor = Visitor(app, "online")
    visitor.enrol(device=device)
    app.wait(8)
    visitor.send(response_to(visitor.steps[0]) | first_step)
    visitor.answer(visitor.steps[:-1], **CAREFUL | values)
    assert read_csv(app.export() / "participants.csv")[0]["flags"] == flag
    assert visitor.finish()["completion"] is not None
    (row,) = read_csv(app.export() / "participants.csv")
    assert (row["flags"], row["status"]) == (flag, "finished")


def test_a_childs_yes_to_another_domain_is_flagged(site):
    app = site("children")
    for answer in (True, False):
        visitor = Visitor(app, "children")
        visitor.enrol()
        app.wait(5)
        visitor.finish(ask=answer)
    assert [person.flags for person in app.people()] == ["other_domain", ""]


@pytest.mark.parametrize(("minutes", "flags"), [(0, "too_fast"), (0.2, "too_fast"), (2, "")])
def test_speed_is_judged_by_the_servers_clock_whatever_the_client_claims(site, minutes, flags):
    app = site("online")
    visitor = Visitor(app, "online")
    visitor.enrol()
    app.wait(minutes)
    visitor.finish(rt_ms=5000, **CAREFUL)
    assert app.people()[0].flags == flags


@pytest.mark.parametrize("steps", [1, None])
def test_a_recording_that_did_not_play_is_flagged_before_or_after_the_finish(site, steps):
    app = site("children")
    visitor = Visitor(app, "children")
    visitor.enrol()
    app.wait(5)
    visitor.answer(visitor.steps[:steps], ask=False)
    for flag, status in [("unplayed_recording", 200)] * 2 + [("left_tab", 400)]:
        assert app.post("/api/flags", {"flag": flag}, visitor.token)[0] == status
    visitor.finish(ask=False)
    assert app.people()[0].flags == "unplayed_recording"
    with app.database.read() as connection:
        assert read_tally(connection, "children")["flag|unplayed_recording"] == 1


@pytest.mark.parametrize("is_right", [True, False])
def test_a_failed_practice_trial_is_told_from_a_failed_attention_check(site, tmp_path, is_right):
    app = site(designs.build("practice", tmp_path))
    visitor = Visitor(app, app.names[0])
    visitor.enrol()
    practice = next(step for step in visitor.steps if step.get("correct"))
    visitor.answer([practice], choose=practice["correct"] if is_right else [])
    flags = read_csv(app.export() / "participants.csv")[0]["flags"]
    assert flags == ("" if is_right else "failed_comprehension")
