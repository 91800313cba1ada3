"""Mistakes about the columns that participants.csv will have: clashing names, and rules on them."""

from blick.study.cells import has_checks, variants
from blick.study.definition import Study
from blick.study.problems import Faults, did_you_mean
from blick.study.reserved import CHECK_COLUMNS, PARTICIPANT_COLUMNS
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.rules import parse_rule


def column_faults(study: Study) -> Faults:
    conditions = {name for row in study.trials for name in row.conditions}
    known = {*PARTICIPANT_COLUMNS}
    for settings in (seen.settings for seen in variants(study)):
        named = [
            *(("factors", name) for name in settings.factors.of_the_lab()),
            *(
                ("recruitment.keep_parameters", name)
                for name in settings.recruitment.keep_parameters
            ),
            *(("questions", question.name) for question in settings.questions),
        ]
        taken = {*PARTICIPANT_COLUMNS, *conditions}
        for place, name in named:
            if name.lower() in taken:
                yield place, f"the column name {name.lower()} is taken; choose another"
            taken.add(name.lower())
        known |= taken - conditions
    known |= set(CHECK_COLUMNS if has_checks(study) else ())
    for number, text in enumerate(study.settings.exclude, 1):
        try:
            column = parse_rule(text).column
        except InputError as error:
            yield f"exclude[{number}]", str(error)
            continue
        if column not in known:
            why = ", since the study has no checks" if column in CHECK_COLUMNS else ""
            hint = why or did_you_mean(column, known)
            yield f"exclude[{number}]", f"participants.csv will have no column {column}{hint}"
