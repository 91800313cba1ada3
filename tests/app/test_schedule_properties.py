"""What holds for every taxonomy and every combination of settings that `check` accepts."""

from collections import Counter
from math import lcm

from hypothesis import assume, given
from hypothesis import strategies as st

from blick.participation.records import PackedPlan, pack
from blick.schedule.counterbalance import assignment, williams_rows
from blick.schedule.plan import schedule
from blick.schedule.ratings import all_pairs, dealt_pairs
from blick.schedule.review import design_lines
from blick.schedule.steps import Ask, Attention, Choose, Sample, Teach, WordStep
from blick.study.cells import cells
from blick.study.checks import design_problems
from blick.study.definition import Study
from blick.study.derived import derived_sets
from blick.study.settings import Settings
from blick_analysis.formats.taxonomy import Item

LEVELS = {
    "order": ["one-first", "three-first"],
    "timing": ["simultaneous", "sequential"],
    "blocking": ["mixed", "blocked"],
    "labels": ["different", "same"],
    "sampling": ["teacher", "learner"],
    "example_sets": ["all", "one", "three"],
    "ratings": ["everyone", "first", "share", "nobody"],
}


@st.composite
def taxonomies(draw, examples):
    objects = []
    for d in range(draw(st.integers(1, 4))):
        paths = [(f"sub{d}", f"basic{d}"), ("", f"basic{d}"), ("", "")]
        for depth, path in enumerate(paths):
            partners = draw(st.sampled_from([examples - 1, examples + 1, 0][: 3 if depth else 2]))
            sets = ["training"] * (partners + (depth == 0)) + ["test"] * draw(st.integers(1, 3))
            objects += [Item(f"{d}.{depth}.{n}", s, *path, f"dom{d}") for n, s in enumerate(sets)]
    return {item.name: item for item in draw(st.permutations(objects))}


@st.composite
def studies(draw, **fixed):
    examples, response = draw(st.integers(2, 4)), draw(st.sampled_from(["grid", "yes-no"]))
    crossed = draw(st.sets(st.sampled_from(sorted(LEVELS)), max_size=3))
    factors = {
        factor: levels if factor in crossed else [draw(st.sampled_from(levels))]
        for factor, levels in LEVELS.items()
    }
    if response == "yes-no":
        factors["sampling"] = ["teacher"]
    settings = {
        "title": "Random",
        "words": [f"word{n}" for n in range(16)],
        "factors": factors | fixed,
        "trials": {
            "response": response,
            "examples": examples,
            "attention_checks": draw(st.integers(0, 4)),
            "yes_no": {"subordinate": 1, "basic": 1, "superordinate": 1, "nonmatch": 0},
        },
        "ratings": {
            "pairs_each": draw(st.integers(1, 80)),
            "cross_domain_parts": draw(st.integers(1, 5)),
        },
    }
    study = Study(
        name="random",
        settings=Settings.model_validate(settings),
        texts={},
        pages={},
        objects=draw(taxonomies(examples)),
    )
    assume(not list(design_problems(study)))
    return study


def trials(plan):
    return [step for step in plan if isinstance(step, Choose | Sample | Teach)]


@given(studies(), st.integers(0, 500), st.integers(0, 2**62))
def test_a_plan_is_pure_storable_and_made_of_the_studys_objects(study, slot, seed):
    plan = schedule(study, slot, seed)
    assert plan == schedule(study, slot, seed)
    assert PackedPlan(pack(plan)).unpacked() == plan
    assert [step.trial for step in trials(plan)] == list(range(1, len(trials(plan)) + 1))
    checks = [step for step in plan if isinstance(step, Attention)]
    assert len(checks) == study.settings.trials.attention_checks
    assert all(check.objects.count(check.target) == 1 for check in checks)
    for step in plan:
        if isinstance(step, WordStep):
            assert set(step.examples) <= set(study.names_in("training"))
        if isinstance(step, Choose | Sample):
            assert sorted(step.objects) == sorted(study.names_in("test"))
        if isinstance(step, Ask):
            assert step.objects[0] in study.names_in("test")
    assert f"Conditions: {len(cells(study))}" in design_lines(study, [])


@given(studies(labels="different"), st.integers(0, 500))
def test_each_trial_has_a_word_of_its_own(study, slot):
    words = [step.word for step in trials(schedule(study, slot, 0))]
    assert len(set(words)) == len(words) > 0


@given(studies(), st.integers(0, 100), st.integers(1, 100))
def test_any_run_of_slots_fills_the_cells_to_within_one(study, first, count):
    seen = Counter(str(assignment(study, first + n).conditions) for n in range(count))
    sizes = [seen[str(cell)] for cell in cells(study)]
    assert sum(sizes) == count
    assert max(sizes) - min(sizes) <= 1


@given(studies(example_sets="all", blocking="mixed", sampling="teacher", ratings="nobody"))
def test_within_a_cell_each_set_meets_each_position_of_its_block_equally_often(study):
    sets, cell_count = derived_sets(study), len(cells(study))
    opening = sum(each.kind == "one" for each in sets)
    rounds = lcm(williams_rows(opening), williams_rows(len(sets) - opening))
    places = Counter(
        (place, tuple(step.examples))
        for round_ in range(rounds)
        for place, step in enumerate(trials(schedule(study, round_ * cell_count, 0)))
    )
    assert len(places) == opening**2 + (len(sets) - opening) ** 2
    for (place, _), count in places.items():
        assert count == rounds // (opening if place < opening else len(sets) - opening)


@given(studies(ratings=["nobody", "share"]), st.integers(2, 60))
def test_shared_out_pairs_stay_evenly_covered(study, slots):
    dealt = [dealt_pairs(study, assignment(study, slot)) for slot in range(slots)]
    assert all(len(set(own)) == len(own) for own in dealt)
    coverage = Counter(pair for own in dealt for pair in own)
    counts = [coverage[pair] for pair in all_pairs(study)[2]]
    assert max(counts) > 0
    assert max(counts) - min(counts) <= 1
