"""Rows of `trials.csv` that can be read, and yet cannot be run as they stand."""

import re
from collections.abc import Iterator, Mapping

from blick.study.cells import cells, drawable, picks, tested
from blick.study.definition import Study
from blick.study.problems import Faults, Problem
from blick.study.trial_table import WORD_PLACEHOLDERS, TrialRow


def row_problems(study: Study, file: str, rows: Mapping[int, TrialRow]) -> Iterator[Problem]:
    """`rows` are by line. Each is judged in every kind of cell that gets it."""
    limiting = {factor for row in rows.values() for factor in row.levels}
    relevant = limiting | {*study.conditions, "sampling", "timing"}
    kinds = {tuple((f, at) for f, at in cell.items() if f in relevant) for cell in cells(study)}
    judged = set()
    for conditions in map(dict, sorted(kinds)):
        seen = study.at(conditions)
        first_of_group: dict[str, TrialRow] = {}
        for line, row in rows.items():
            if not row.is_for(conditions):
                continue
            faults = []
            if (
                case := (line, id(seen), conditions["sampling"], conditions["timing"])
            ) not in judged:
                judged.add(case)
                faults += [*_evidence(row), *_test(seen, row), *_answer(seen, row, study)]
                faults += _candidates(seen, row, conditions)
            if row.one_of and first_of_group.setdefault(row.one_of, row).block != row.block:
                faults.append(("one_of", "rows with the same entry must be in the same block"))
            yield from (Problem(file, f"line {line}, {column}", fault) for column, fault in faults)


def _evidence(row: TrialRow) -> Faults:
    if not row.evidence and not row.prompt:
        yield "examples", "a row needs examples, or a prompt to ask of each object"
    if both := set(row.examples) & set(row.negative_examples):
        yield "negative_examples", f"{min(both)} is an example too"
    allowed = [
        *WORD_PLACEHOLDERS,
        *("{contrast_word}", "{contrast_plural}") * bool(row.contrast_examples),
    ]
    for placeholder in re.findall(r"\{[^{}]*\}", row.prompt):
        if placeholder not in allowed:
            yield "prompt", f"{placeholder} is unknown here; use {', '.join(allowed)}"
    if not re.fullmatch(r"([^/]+(/[^/]+)?)?", row.block):
        yield "block", "write a name, or OUTER/INNER for a block inside another"


def _test(study: Study, row: TrialRow) -> Faults:
    if not row.drawn:
        if not tested(study, row):
            yield "objects", "no test objects are left: list some, or put some in the test set"
    elif not row.examples:
        yield "objects", "objects are drawn by their match to the first example, and there is none"
    else:
        for level, wanted in row.drawn.items():
            if (found := len(drawable(study, row)[level])) < wanted:
                fault = f"only {found} further test objects match {row.examples[0]} at that level"
                yield "objects", f"{wanted} {level} are wanted, but {fault}"


def _answer(study: Study, row: TrialRow, whole: Study) -> Faults:
    response = row.answered_by(study.settings.trials)
    # With no response of its own, the row may have another in another condition.
    settled = row.response or not whole.conditions
    for column in ("points", "low_label", "high_label"):
        if getattr(row, column) and response != "scale" and settled:
            yield column, "this needs the response scale"
    if row.labellings > 1 and response == "grid" and settled:
        yield "labellings", "a grid shows its examples once: repeat one in examples instead"
    if row.correct is None:
        return
    if response not in ("grid", "yes-no"):
        yield "correct", "this needs the response grid or yes-no"
    elif row.drawn:
        yield "correct", "a row with a right answer must name its test objects"
    elif absent := set(row.correct) - set(tested(study, row)):
        yield "correct", f"{min(absent)} is not among the row's test objects"


def _candidates(study: Study, row: TrialRow, conditions: Mapping[str, str]) -> Faults:
    in_grid = row.answered_by(study.settings.trials) == "grid"
    to_pick = picks(study, row, conditions)
    if not row.candidates:
        if to_pick and not in_grid:
            yield "candidates", "a learner needs candidates to pick from, unless there is a grid"
        return
    left = set(row.candidates) - {*row.examples[:1], *row.alternatives}
    if not row.examples:
        yield "candidates", "a learner needs an example before picking others"
    elif len(left) < to_pick:
        yield "candidates", f"the learner picks {to_pick}, and only {len(left)} are on offer"
    elif in_grid and row.correct is not None:
        yield "candidates", "in a row with a right answer, the puppet shows all the examples"
    elif in_grid and "learner" not in study.settings.factors.sampling:
        yield "candidates", 'nobody would pick: set sampling = "learner" under [factors]'
    elif not in_grid and conditions["timing"] == "sequential":
        yield "candidates", "these stay on the screen, which sequential timing does not allow"
