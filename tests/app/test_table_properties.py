"""What holds for every trial table and set of factors that `check` accepts."""

import csv
import io
import json
import re
from collections import Counter
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from blick.export.dataset import ExportSource, write_dataset
from blick.participation.records import PackedPlan, Participant, Record, pack
from blick.schedule.counterbalance import assignment
from blick.schedule.description import method_paragraph
from blick.schedule.plan import schedule
from blick.schedule.review import people_for_balance
from blick.schedule.steps import Attention, Rate, Show, WordStep
from blick.schedule.steps.words import TestingStep as Asking
from blick.simulation.answers import simulate_answers
from blick.study.cells import cells, rows_for
from blick_analysis.formats.taxonomy import example_kind
from tests.app.test_schedule_properties import studies as derived_studies
from tests.app.test_trial_tables import reading
from tests.support.sites import built_in_study, read_csv

CLASSIC = built_in_study("classic").study
TRAINING, TEST = CLASSIC.names_in("training"), CLASSIC.names_in("test")


def some(names, least, most, unique=True):
    return st.lists(st.sampled_from(names), min_size=least, max_size=most, unique=unique)


@st.composite
def rows(draw, learner):
    row = {"response": draw(st.sampled_from(["", "grid", "yes-no", "scale", "text"]))}
    examples = draw(some(TRAINING[:7], 0, 4, unique=False))
    objects = draw(some(TEST, 1, 4))
    lists = {"examples": examples, "objects": objects}
    for column in draw(some(["negative_examples", "contrast_examples", "unnamed_examples"], 0, 2)):
        lists[column] = draw(some(TRAINING[7:], 1, 2))
    if not examples or draw(st.booleans()):
        row["prompt"] = draw(st.sampled_from(["Which?", "A {word},\n“truly”?", "=1+1"]))
    if row["response"] in ("grid", "yes-no") and draw(st.integers(0, 3)) == 0:
        lists["correct"] = objects[: draw(st.integers(0, 2))] or ["none"]
    elif learner and examples and (row["response"] or draw(st.booleans())):
        lists["candidates"] = ["all animal"]
    elif examples and draw(st.booleans()):
        lists["objects"] = draw(st.sampled_from([[], ["2 nonmatch", "cat"]]))
    row["block"] = draw(st.sampled_from(["", "", "a", "b/1", "b/2"]))
    row["word"] = draw(st.sampled_from(["", "", "shared"]))
    row["one_of"] = draw(st.sampled_from(["", "", "", f"in {row['block']}"]))
    row["list"] = draw(st.sampled_from(["", "", "x", "y|z"]))
    return row | {column: "|".join(names) for column, names in lists.items()}


@st.composite
def table_studies(draw, order=("balanced", "shuffled", "listed")):
    sampling = draw(st.sampled_from([["teacher"], ["learner"], ["teacher", "learner"]]))
    table = draw(st.lists(rows("learner" in sampling), min_size=1, max_size=5))
    table = [row | {"row": number} for number, row in enumerate(table)]
    lists = any(row["list"] for row in table)
    if not lists:
        table = [{column: row[column] for column in row if column != "list"} for row in table]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(column for row in table for column in row)))
    writer.writeheader()
    writer.writerows(table)
    timings = ["simultaneous", "sequential"][: 1 if "learner" in sampling else 2]
    lines = [
        f"[factors]\nsampling = {sampling}\ntiming = {draw(some(timings, 1, 2))}",
        f"ratings = {draw(some(['nobody', 'share'], 1, 2))}",
        "list = ['x', 'y', 'z']" * lists,
        f"[ratings]\npairs_each = 3\n[trials]\norder = '{draw(st.sampled_from(order))}'",
        f"target_shown = '{draw(st.sampled_from(['first', 'second', 'balanced']))}'",
        f"attention_checks = {draw(st.integers(0, 2))}",
        f"familiarization = {str(draw(st.booleans())).lower()}",
    ]
    found = reading(text.getvalue(), "\n".join(lines))
    assume(found.loaded or not all("no row of" in str(each) for each in found.problems))
    return found.or_refuse("random").study


def trials_in(plan):
    asking = (step for step in plan if isinstance(step, Asking))
    return [list(steps) for _, steps in groupby(asking, lambda step: step.trial)]


def row_of(study, trial):
    return study.trials[int(trial[0].conditions["row"])]


@settings(max_examples=60)
@given(table_studies(), st.integers(0, 500), st.integers(0, 2**62))
def test_a_plan_holds_the_participants_rows_as_they_were_written(study, slot, seed):
    plan = schedule(study, slot, seed)
    assert plan == schedule(study, slot, seed) == PackedPlan(pack(plan)).unpacked()
    due, trials = rows_for(study, assignment(study, slot).conditions), trials_in(plan)
    got = [row_of(study, trial) for trial in trials]
    assert all(row in due for row in got)
    assert Counter(row.one_of or id(row) for row in got) == dict.fromkeys(
        (row.one_of or id(row) for row in due), 1
    )
    assert [trial[0].trial for trial in trials] == list(range(1, len(got) + 1))
    blocks = [block for block, _ in groupby(row.block[:1] for row in got)]
    assert blocks == list(dict.fromkeys(row.block[:1] for row in due))
    owners = {}
    for number, (row, trial) in enumerate(zip(got, trials, strict=True)):
        first, offered = trial[0], [name for step in trial for name in step.objects]
        assert first.examples == list(row.examples[:1] if first.picks else row.examples)
        assert (first.alternatives, first.prompt) == (list(row.alternatives), row.prompt)
        assert len(set(offered)) == len(offered) == len(row.objects or TEST) + 2 * bool(row.drawn)
        assert set(row.objects) <= set(offered)
        assert not first.display or {*offered, *row.evidence} <= set(first.display)
        assert bool(first.contrast_word) == bool(row.contrast_examples)
        if first.word:
            assert owners.setdefault(first.word, row.word or number) == (row.word or number)
    assert len(set(owners.values())) == len(owners)
    assert not owners.keys() & {trial[0].contrast_word for trial in trials}


@settings(max_examples=30)
@given(table_studies(order=["balanced"]))
def test_over_the_people_that_check_names_each_row_is_met_and_placed_equally_often(study):
    assume((people := people_for_balance(study)) <= 300)
    conditions = cells(study)
    met, places = Counter(), Counter()
    for slot in range(0, people, len(conditions)):
        got = [row_of(study, trial) for trial in trials_in(schedule(study, slot, 0))]
        met.update(map(id, got))
        for _, block in groupby(got, lambda row: row.block):
            places.update((row.block, at, row.one_of or id(row)) for at, row in enumerate(block))
    due = rows_for(study, conditions[0])
    for row in due:
        rivals = sum(each.one_of == row.one_of for each in due) if row.one_of else 1
        assert met[id(row)] * rivals * len(conditions) == people
        assert len({n for (block, *_), n in places.items() if block == row.block}) == 1


PERSON = dict.fromkeys(Participant.__dataclass_fields__, 0) | {
    "code": "p",
    "flags": "",
    "version": 1,
    "covariates": {},
    "exclusion_reason": None,
}


@settings(max_examples=30)
@given(table_studies(), st.integers(0, 50))
def test_every_step_is_masked_answered_exported_and_shown(study, slot):
    plan = schedule(study, slot, 0)
    keys = {name: f"#{number}" for number, name in enumerate(study.objects)}
    names = {key: name for name, key in keys.items()}
    sent = msgspec.json.encode([step.for_browser(keys) for step in plan]).decode()
    assert not [name for name in (*study.objects, "conditions") if f'"{name}"' in sent]
    answers = simulate_answers(study, plan, np.random.default_rng(slot))
    for number, answer in answers.items():
        assert plan[number].checked(plan[number].sent(answer.value, keys), names) == answer.value
    person = Participant(**PERSON | {"conditions": assignment(study, slot).conditions})
    record = Record(person, plan, answers)
    with TemporaryDirectory() as folder:
        source = ExportSource(
            {1: study.model_copy(update={"pictures": BLANK})}, [record], lambda _: b""
        )
        files = write_dataset(source, Path(folder)).columns
        exported = [row for file in files for row in read_csv(Path(folder, file)) if "step" in row]
    assert {int(row["step"]) for row in exported} == set(answers)
    asked = [(n, name) for n, s in enumerate(plan) if isinstance(s, Asking) for name in s.objects]
    tested = [row for row in exported if "trial" in row]
    assert sorted((int(row["step"]), row["object"]) for row in tested) == sorted(asked)
    for row in tested:
        step = plan[int(row["step"])]
        assert len(row["examples"].split("|")) == max(1, len(step.examples) + step.picks)
        assert row["unnamed_examples"] == "|".join(step.unnamed_examples)
        assert row.get("prompt", "").removeprefix("'") == step.prompt
        assert row["row"] == step.conditions["row"]
        assert (row.get("target_shown") == "second") == step.alternative_first
    entries = [entry for section in record.view(study).values() for entry in section]
    assert sum(entry.title[0].isdigit() for entry in entries) == len(trials_in(plan))


BLANK = dict.fromkeys(CLASSIC.objects, "blank.webp")


def stated(pattern, text):
    """The numbers that a phrase such as `2 to 4` or `1, 2 or 6` allows, and its two ends."""
    if not (found := re.search(pattern.replace("#", r"(\d[\d, tor]*?)"), text)):
        return None
    numbers = [int(number) for number in re.findall(r"\d+", found[1])]
    return (numbers[0], numbers[-1]) if " to " in found[1] else set(numbers)


def holds(claim, values):
    values = set(values)
    if claim is None:
        return values <= {0}
    return claim == (values if isinstance(claim, set) else (min(values), max(values)))


@settings(max_examples=80)
@given(table_studies() | derived_studies(), st.integers(1, 2**32))
def test_the_method_says_only_what_other_plans_bear_out(study, seed):
    text = method_paragraph(study)
    plans = [schedule(study, slot, seed + slot) for slot in range(6 * len(cells(study)))]
    firsts = [[trial[0] for trial in trials_in(plan)] for plan in plans]
    taught = [
        [s for s in theirs if s.examples and getattr(s, "correct", None) is None]
        for theirs in firsts
    ]

    def counts(test):
        return [sum(bool(test(step)) for step in theirs) for theirs in firsts]

    def kinds(trials):
        return [example_kind([study.objects[n] for n in step.examples]) for step in trials]

    sizes = {len(step.examples) + step.picks for theirs in taught for step in theirs}
    assert holds(stated("participants saw # examples? of", text), sizes)
    assert holds(stated("On # trials? participants saw", text), map(len, taught))
    for phrase, test in {
        "there was a right answer": lambda step: getattr(step, "correct", None) is not None,
        "the same example was": lambda step: len(set(step.examples)) < len(step.examples),
        "[^.]* said not to be one": lambda step: step.negative_examples,
        "[^.]* named with another": lambda step: step.contrast_examples,
        "[^.]* and not named": lambda step: step.unnamed_examples,
        "[^.]* stayed on the screen, with": lambda step: step.display,
    }.items():
        assert holds(stated(f"On # trials? {phrase}", text), counts(test)), phrase
    for phrase, kind in {"Attention checks .#\\)": Attention, "first saw # test": Show}.items():
        numbers = [sum(isinstance(step, kind) for step in plan) for plan in plans]
        assert holds(stated(phrase, text), numbers), phrase
    every = [step for plan in plans for step in plan]
    words = [step for step in every if isinstance(step, WordStep)]
    marked = {name: f"<{name}>" for name in study.objects}
    met = set(re.findall(r'"<(.*?)>"', json.dumps([step.for_browser(marked) for step in every])))
    (pictures,) = stated("stimuli were (?:drawn from )?# picture", text)
    assert len(met) == pictures or (len(met) < pictures and re.search("drawn from|imilarity", text))
    assert ("imilarity" in text) == any(isinstance(step, Rate) for step in every)
    assert "ratings were" not in text
    if "one at a time for" in text:
        assert any(step.sequence for step in words)
    if "the learner picked" in text:
        assert any(step.picks for step in words)
    if "Williams" in text:
        assert max(map(len, firsts)) > 1
    if "Each trial had its own word" in text:
        assert all(len({step.word for step in theirs}) == len(theirs) for theirs in firsts)
    if "The one-example trials came first" in text:
        for theirs in firsts:
            single = [len(step.examples) + step.picks == 1 for step in theirs]
            assert single == sorted(single, reverse=True) != [True] * len(theirs)
    if "The trials were blocked by kind" in text and not any(step.picks for step in words):
        assert all(
            len(list(groupby(kinds(theirs)))) == len(set(kinds(theirs))) for theirs in firsts
        )
    sides = {step.alternative_first for step in words if step.examples and step.alternatives}
    assert ("came before these" in text) == (sides == {False})
    assert ("came after these" in text) == (sides == {True})
