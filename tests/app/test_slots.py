"""Slots that keep the finished sample balanced, the target, and the running totals."""

import heapq
from collections import Counter
from itertools import count
from random import Random

import pytest

from blick.participation.status_changes import erase, exclude, free_slot, include
from blick.participation.tally import read_pair_counts, read_tally
from tests.support.arrivals import STUDY, arrive, slots
from tests.support.servers import Visitor


@pytest.fixture
def app(site, either_database):
    return site(STUDY, url=either_database)


def test_withdrawal_exclusion_and_deletion_free_the_slot(app):
    visitors = [arrive(app) for _ in range(5)]
    for visitor in visitors[2:]:
        visitor.finish()
    ids = [person.id for person in app.people()]
    visitors[0].withdraw()
    app.act(exclude, ids[2], "Asleep")
    app.act(erase, ids[3], "deleted")
    for _ in range(4):
        arrive(app)
    assert slots(app)[-4:] == [0, 2, 3, 5]


def test_a_hold_without_answers_lapses_within_minutes_unless_the_page_shows_life(app):
    _, reading, answering, returned = (arrive(app) for _ in range(4))
    answering.answer(answering.steps[:1])
    returned.answer(returned.steps[:1])
    app.wait(2)
    reading.send()
    app.wait(2)
    assert [app.act(free_slot, app.people()[3].id) for _ in range(2)] == [True, False]
    for _ in range(3):
        arrive(app)
    assert slots(app)[4:] == [0, 3, 4]


@pytest.mark.parametrize("come_back", [False, True])
def test_nobody_is_let_in_once_the_target_has_finished(app, come_back):
    early = [arrive(app) for _ in range(2)]
    if come_back:
        app.wait(60)
    for visitor in [
        arrive(app),
        arrive(app),
        *(early if come_back else [arrive(app), arrive(app)]),
    ]:
        visitor.finish()
    app.wait(60)
    app.set(target=4)
    assert arrive(app).reply["error"] == "full"
    app.set(target=5)
    assert ["error" in arrive(app).reply for _ in range(2)] == [False, True]


def test_a_services_replacement_takes_the_place_of_someone_who_has_left(site, own_study):
    app = site(own_study("online", service='"prolific"', code='"DONE"'))
    app.set(target=2)
    stays, leaves = (arrive(app, "ours", PROLIFIC_PID=name) for name in "ab")
    leaves.answer(leaves.steps[:5])
    assert arrive(app, "ours", PROLIFIC_PID="c").reply["error"] == "full"
    app.wait(4)
    stays.answer(stays.steps[:1])
    arrive(app, "ours", PROLIFIC_PID="c")
    assert arrive(app, "ours", PROLIFIC_PID="d").reply["error"] == "full"
    assert slots(app) == [0, 1, 1]


def test_a_shared_device_takes_the_slots_of_other_devices_quiet_people_last(app):
    def at_a_tablet(*left):
        Visitor(app, STUDY).enrol(left_tokens=[each.token for each in left])
        return slots(app)[-1]

    _, _, left_here = (arrive(app) for _ in range(3))
    app.set(target=4)
    app.wait(120)
    assert [at_a_tablet(left_here), at_a_tablet(), at_a_tablet()] == [2, 3, 0]
    app.set(target=None)
    assert at_a_tablet() == 4
    app.wait(23 * 60)
    assert at_a_tablet() == 1


def test_rated_pairs_are_counted_and_follow_exclusion(site, either_database):
    app = site("online", url=either_database)

    def counts():
        with app.database.read() as connection:
            return Counter(read_pair_counts(connection, "online").values())

    arrive(app, "online").finish()
    assert counts() == {1: 60}
    app.act(exclude, app.people()[0].id, "Asleep")
    assert counts() == {}
    arrive(app, "online").finish()
    app.act(include, app.people()[0].id)
    assert counts() == {2: 60}


def test_someone_who_comes_back_late_finishes_as_surplus(app):
    late, steady = arrive(app), arrive(app)
    app.wait(14)
    steady.answer(steady.steps[:1])
    app.wait(2)
    arrive(app).finish()
    arrive(app)
    assert late.finish()["completion"] is not None
    assert slots(app) == [0, 1, 0, 2]
    assert [person.surplus for person in app.people()] == [True, False, False, False]

    filler = app.people()[2].id
    app.act(exclude, filler, "Asleep")
    arrive(app)
    assert slots(app)[-1] == 3
    assert not app.people()[0].surplus
    app.act(include, filler)
    assert (app.people()[2].status, app.people()[2].surplus) == ("finished", True)


def test_the_tally_follows_exclusion_and_its_undoing(app):
    def tally():
        with app.database.read() as connection:
            return {key: total for key, total in read_tally(connection, STUDY).items() if total}

    arrive(app).finish(choose=lambda step: step["objects"])
    alone = tally()
    assert (alone["sum|one|basic"], alone["people|one|basic"]) == (1, 1)
    arrive(app).finish(choose=[])
    both, second = tally(), app.people()[1].id
    assert (both["sum|one|basic"], both["people|one|basic"]) == (1, 2)
    for _ in range(2):
        app.act(exclude, second, "Asleep")
        assert tally() == alone
    for _ in range(2):
        app.act(include, second)
        assert tally() == both


@pytest.mark.parametrize(("seed", "target"), [(1, 50), (2, 37)])
def test_with_30_percent_dropping_out_first_finishers_fill_the_cells_to_within_one(
    site, seed, target
):
    app, rng = site(STUDY), Random(seed)
    app.set(target=target)
    drops_out = (fate for _ in count() for fate in rng.sample([True] * 3 + [False] * 7, 10))
    due = []
    for minute in range(400):
        app.wait(1)
        while due and due[0][0] <= minute:
            heapq.heappop(due)[2].finish()
        if "error" in (visitor := arrive(app)).reply:
            assert visitor.reply["error"] == "full"
            continue
        assert sum(person.in_sample for person in app.people()) < target
        visitor.answer(visitor.steps[:1])
        if not next(drops_out):
            heapq.heappush(due, (minute + rng.randint(4, 12), minute, visitor))
        elif rng.random() < 0.3:  # Some of those who went quiet come back much later.
            heapq.heappush(due, (minute + rng.randint(20, 90), minute, visitor))
    first_finishers = [p for p in app.people() if p.in_sample and not p.surplus]
    assert len(app.people()) > 1.25 * target
    assert sum(person.in_sample for person in app.people()) >= target
    assert len({person.slot for person in first_finishers}) == len(first_finishers) <= target
    cells = Counter((p.conditions["order"], p.conditions["timing"]) for p in first_finishers)
    assert len(cells) == 4
    assert max(cells.values()) - min(cells.values()) <= 1
