"""All that `blick check` has to say about a study."""

import re
from collections.abc import Iterator
from math import lcm
from textwrap import fill

from blick.schedule.arrangement import blocks_for
from blick.schedule.counterbalance import williams_rows
from blick.schedule.description import expected_minutes, method_paragraph
from blick.schedule.plan import sample_plans
from blick.schedule.spread import span
from blick.schedule.steps import Step
from blick.study.cells import acting_factors, cells, compared_factors, rows_for
from blick.study.definition import Study
from blick.study.derived import main_and_further_sets
from blick.study.folders import SETTINGS_FILE, StudyFolder
from blick.study.loading import Reading, read_study
from blick.study.problems import Problem
from blick.study.queries import queries
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.wording import count


def review(folder: StudyFolder) -> Reading:
    """The study with all its problems: mistakes, a length that nobody could finish, and queries."""
    reading = read_study(folder)
    if reading.loaded is None:
        return reading
    study = reading.loaded.study
    try:
        plans = sample_plans(study)
    except InputError as error:
        return Reading(None, [Problem(SETTINGS_FILE, "", str(error)), *reading.problems])
    return Reading(reading.loaded, [*reading.problems, *queries(study), *_promise(study, plans)])


def _promise(study: Study, plans: list[list[Step]]) -> Iterator[Problem]:
    """The consent that was copied with a study outlasts changes to its length."""
    said = re.search(r"takes about (?:<\w+>)?(\d{1,3}) minutes", study.pages["consent"])
    minutes = [round(expected_minutes(plan)) for plan in plans]
    if said and not min(minutes) / 1.5 - 1 <= int(said[1]) <= max(minutes) * 1.5 + 1:
        text = f"this promises {said[1]} minutes, but the study takes about {span(minutes)}."
        yield Problem("texts/consent.md", "", text, "query")


def people_for_balance(study: Study) -> int:
    """After how many finishers the conditions, and the trials' rotations and orders, are even."""
    rounds = [1]
    for conditions in cells(study):
        seen = study.at(conditions)
        rounds += [len(seen.settings.sentences.counts)] * bool(study.passages)
        if seen.settings.trials.target_shown == "balanced":
            rounds += [2] * any(row.alternatives for row in rows_for(study, conditions))
        balanced = seen.settings.trials.order == "balanced"
        for block in blocks_for(study, conditions):
            rounds += [len(options) for inner in block for options in inner]
            sizes = (len(block), *map(len, block)) if balanced else ()
            rounds += [williams_rows(size) for size in sizes if size > 1]
    return len(cells(study)) * lcm(*rounds)


def design_lines(study: Study, problems: list[Problem]) -> list[str]:
    plans = sample_plans(study)
    lines = [f"{study.name}: no mistakes found."]
    lines += [fill(f"Is this meant? {each}", 100, subsequent_indent="  ") for each in problems]
    lines += ["", fill(method_paragraph(study), 100), ""]
    if study.trials:
        lines += [f"Trial table: {count(len(study.trials), 'row')}"]
    elif study.objects and any(sets := main_and_further_sets(study)):
        lines += ["Example sets:"]
        lines += [f"  {each.kind:14} {', '.join(each.examples)}" for each in sets[0] + sets[1]]
    for factor in compared_factors([study]):
        how = "Crossed" if factor["name"] in acting_factors(study) else "By trial"
        lines += [fill(f"{how}: {factor['name']} ({', '.join(factor['levels'])})", 100)]
    return [
        *lines,
        f"Conditions: {len(plans)}",
        f"Conditions and orders are even after: {count(people_for_balance(study), 'participant')}",
        *(f"Excluded from the analysis: {rule}" for rule in study.settings.exclude),
        f"Recruitment: {study.settings.recruitment.service}",
        f"Steps: {span(map(len, plans))}",
        f"Expected length: about {span(round(expected_minutes(plan)) for plan in plans)} minutes",
    ]
