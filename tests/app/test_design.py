"""The built-in studies against the designs that they claim to run."""

from collections import Counter
from itertools import combinations, pairwise

import pytest

from blick.schedule.counterbalance import assignment, williams, williams_rows
from blick.schedule.description import expected_minutes, method_paragraph
from blick.schedule.plan import schedule
from blick.schedule.steps import Ask, Attention, Choose, Rate, Read, Sample, Show, Teach
from blick.study.loading import load_study
from blick_analysis.formats.taxonomy import example_kind, match_level
from tests.support.sites import built_in_study

CLASSIC = built_in_study("classic").study


def steps(kind, slot=0, study=CLASSIC, seed=None):
    plan = schedule(study, slot, slot if seed is None else seed)
    return [step for step in plan if isinstance(step, kind)]


def kind(step, study=CLASSIC):
    return example_kind([study.objects[name] for name in step.examples])


def domain(name):
    return CLASSIC.objects[name].superordinate


def pairs(slot, study=CLASSIC):
    return [frozenset(step.objects) for step in steps(Rate, slot, study)]


def test_classic_has_the_papers_objects():
    assert Counter(map(domain, CLASSIC.objects)) == {"animal": 15, "vegetable": 15, "vehicle": 15}
    assert sorted(step.objects[0] for step in steps(Show)) == sorted(CLASSIC.names_in("test"))
    for trial in steps(Choose):
        examples = [CLASSIC.objects[name] for name in trial.examples]
        matches = Counter(match_level(CLASSIC.objects[name], examples) for name in trial.objects)
        assert matches == {"subordinate": 2, "basic": 2, "superordinate": 4, "nonmatch": 16}


def test_three_single_examples_come_before_nine_sets_that_start_with_them():
    trials = steps(Choose)
    assert [len(trial.examples) for trial in trials] == [1] * 3 + [3] * 9
    assert Counter(map(kind, trials)) == dict.fromkeys(
        ["one", "subordinate", "basic", "superordinate"], 3
    )
    assert {trial.examples[0] for trial in trials} == {trial.examples[0] for trial in trials[:3]}
    assert len({trial.word for trial in trials}) == 12


def test_over_18_slots_each_set_stands_equally_often_in_each_position_of_its_block():
    orders = [[tuple(trial.examples) for trial in steps(Choose, slot)] for slot in range(18)]
    places = Counter((place, sets) for order in orders for place, sets in enumerate(order))
    assert Counter(places.values()) == {6: 3 * 3, 2: 9 * 9}
    successions = Counter(pair for order in orders for pair in pairwise(order[3:]))
    assert Counter(successions.values()) == {2: 9 * 8}


@pytest.mark.parametrize("size", range(2, 13))
def test_williams_squares_balance_positions_and_successions(size):
    rows = [williams(range(size), row) for row in range(williams_rows(size))]
    each = len(rows) // size
    assert Counter(Counter(p for row in rows for p in enumerate(row)).values()) == {each: size**2}
    successions = Counter(pair for row in rows for pair in pairwise(row))
    assert Counter(successions.values()) == {each: size * (size - 1)}


@pytest.mark.parametrize("first_slot", [0, 1, 17])
def test_three_consecutive_slots_rate_every_cross_pair_once(first_slot):
    across = Counter()
    for slot in range(first_slot, first_slot + 3):
        own = [pair for pair in pairs(slot) if len(set(map(domain, pair))) == 2]
        assert (len(set(pairs(slot))) - len(own), len(own)) == (234, 169)
        across.update(own)
    assert Counter(across.values()) == {1: 507}


def test_the_look_alikes_are_not_rated():
    rated = {name for pair in pairs(0) for name in pair}
    left_out = [item for name, item in CLASSIC.objects.items() if name not in rated]
    assert (len(rated), len({item.rated_as for item in left_out})) == (39, 6)
    for item in left_out:
        twin = CLASSIC.objects[item.rated_as]
        assert (item.set, twin.set, twin.subordinate) == ("training", "test", item.subordinate)


def test_the_seed_shuffles_words_grids_and_sides_but_not_the_order_of_sets():
    one, other = steps(Choose, seed=1), steps(Choose, seed=2)
    assert one == steps(Choose, seed=1)
    assert [trial.examples for trial in one] == [trial.examples for trial in other]
    assert [trial.word for trial in one] != [trial.word for trial in other]
    assert one[0].objects != other[0].objects
    assert 150 < sum(step.objects == sorted(step.objects) for step in steps(Rate)) < 253


def test_online_shares_the_pairs_out_evenly_in_about_eight_minutes():
    online = built_in_study("online").study
    coverage = Counter(pair for slot in range(30) for pair in pairs(slot, online))
    assert (len(coverage), set(coverage.values())) == (741, {2, 3})
    assert len(pairs(0, online)) == 60
    assert len(steps(Attention, study=online)) == 2
    assert round(expected_minutes(schedule(online, 0, 0))) == 8


def test_order_effects_crosses_order_with_timing():
    study = built_in_study("order-effects").study
    seen = Counter()
    for slot in range(8):
        opening, conditions = steps(Choose, slot, study)[:3], assignment(study, slot)
        (opening_kind,) = set(map(kind, opening))
        seen[opening_kind, opening[0].sequence is not None] += 1
        assert (opening_kind == "one") == (conditions.conditions["order"] == "one-first")
        assert not pairs(slot, study)
    assert Counter(seen.values()) == {2: 4}


def test_children_get_three_words_of_ten_questions_at_rotating_levels():
    study = built_in_study("children").study
    levels = Counter()
    for slot in range(6):
        taught = steps(Teach, slot, study)
        assert len({domain(word.examples[0]) for word in taught}) == 3
        assert {len(word.examples) * word.labellings for word in taught} == {3}
        assert len(set(map(kind, taught))) == (3 if slot % 2 else 1)
        levels.update((domain(word.examples[0]), kind(word)) for word in taught)
        for word in taught:
            asked = [ask.objects[0] for ask in steps(Ask, slot, study) if ask.trial == word.trial]
            first = [study.objects[word.examples[0]]]
            matches = Counter(match_level(study.objects[name], first) for name in set(asked))
            assert matches == {"subordinate": 2, "basic": 2, "superordinate": 4, "nonmatch": 2}
    assert Counter(levels.values()) == {3: 3, 1: 9}


def test_each_item_is_read_at_each_length_over_three_slots():
    study = built_in_study("sentences").study
    read = [(s.item, len(s.sentences)) for slot in range(3) for s in steps(Read, slot, study)]
    assert sorted(read) == [(item, count) for item in study.passages for count in (2, 4, 6)]


def test_blocked_trials_with_shared_labels(own_study):
    study = load_study(str(own_study(blocking='"blocked"', labels='"same"'))).study
    trials = steps(Choose, 4, study)
    assert [len(set(map(kind, trials[n : n + 3]))) for n in (0, 3, 6, 9)] == [1] * 4
    sharing = [(a, b) for a, b in combinations(trials, 2) if a.word == b.word]
    assert [(kind(a), kind(b), a.examples[0] == b.examples[0]) for a, b in sharing] == [
        ("one", "subordinate", True)
    ] * 3
    assert "blocked by kind" in method_paragraph(study)


def test_a_learner_is_offered_the_teachers_examples_among_less_similar_objects(own_study):
    study = load_study(str(own_study(sampling='"learner"'))).study
    for picked, shown in zip(steps(Sample, study=study), steps(Choose)[3:], strict=True):
        assert (picked.examples, picked.picks) == (shown.examples[:1], 2)
        assert set(shown.examples[1:]) < set(picked.candidates) <= set(study.names_in("training"))


def test_only_the_first_nine_rate_in_the_papers_setting(own_study):
    study = load_study(str(own_study(ratings='"first"'))).study
    assert [len(pairs(slot, study)) for slot in range(11)] == [403] * 9 + [0] * 2


def test_listed_sets_follow_the_derived_ones_or_replace_them(own_study):
    listed = '[["pig", "carrot"], ["labrador"]]'
    further = load_study(str(own_study(listed=listed))).study
    trials = steps(Choose, study=further)
    assert [trial.examples for trial in trials[12:]] == [["pig", "carrot"], ["labrador"]]
    assert "labrador" not in trials[-1].objects
    alone = load_study(str(own_study(folder="alone", listed=listed, derived="false"))).study
    assert len(steps(Choose, study=alone)) == 2
