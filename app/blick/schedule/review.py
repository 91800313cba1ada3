"""All that `blick check` has to say about a study."""

from math import lcm
from textwrap import fill

from blick.schedule.arrangement import blocks_for
from blick.schedule.counterbalance import williams_rows
from blick.schedule.description import expected_minutes, method_paragraph
from blick.schedule.plan import sample_plans
from blick.schedule.spread import span
from blick.study.cells import acting_factors, cells, compared_factors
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
    try:
        sample_plans(reading.loaded.study)
    except InputError as error:
        return Reading(None, [Problem(SETTINGS_FILE, "", str(error)), *reading.problems])
    return Reading(reading.loaded, reading.problems + queries(reading.loaded.study))


def people_for_balance(study: Study) -> int:
    """After how many finishers the conditions, and the trials' rotations and orders, are even."""
    rounds = [1]
    for conditions in cells(study):
        seen = study.at(conditions)
        rounds += [len(seen.settings.sentences.counts)] * bool(study.passages)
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
