"""What `blick check` says of a draft, with each problem at the editor's field for it."""

import re
from dataclasses import asdict, replace
from functools import cache
from typing import Any

import msgspec
import sqlalchemy as sa

from blick.editing.contents import Listing, content_of, folder_holding, is_stand_in
from blick.editing.documents import ROWS, TABLES, Tree, document_paths, read_document, read_table
from blick.editing.viewing import DraftOrVersion
from blick.schedule.description import expected_minutes, method_paragraph
from blick.schedule.plan import sample_plans
from blick.schedule.review import people_for_balance, review
from blick.schedule.spread import span
from blick.schedule.steps import phases_of
from blick.study.cells import cells, variants
from blick.study.definition import Study
from blick.study.derived import table_text, trial_table
from blick.study.folders import StudyFolder
from blick.study.loading import LoadedStudy
from blick.study.problems import Problem
from blick.study.recordings import recording_names
from blick.study.trial_table import TRIALS_FILE
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.wording import count

MAX_PROBLEMS = 300


def check(connection: sa.Connection, source: DraftOrVersion) -> bytes:
    """As JSON: the problems, and if none is a mistake, the design."""
    folder, listing = source.open(connection)
    # These were tried when they came in, and a check shows none of them.
    sound = {e.digest for path, e in listing.items() if is_stand_in(e) or path.endswith(".svg")}
    reading = review(replace(folder, served=lambda a: b"-" * (a.partition(".")[0] in sound)))
    problems = sorted(reading.problems, key=lambda problem: problem.kind)
    return msgspec.json.encode(
        {
            "mistakes": sum(problem.kind == "mistake" for problem in problems),
            "problems": _at_fields(problems[:MAX_PROBLEMS], folder, listing),
            "design": reading.loaded and _design(reading.loaded.study),
        }
    )


def load(connection: sa.Connection, source: DraftOrVersion) -> tuple[LoadedStudy, Listing]:
    """The study, if it can be run."""
    folder, listing = source.open(connection)
    reading = review(folder)
    if reading.loaded is None:
        mistakes = [problem for problem in reading.problems if problem.kind == "mistake"]
        raise InputError(f"The draft has {count(len(mistakes), 'mistake')}. {mistakes[0]}")
    return reading.loaded, listing


def _design(study: Study) -> dict[str, Any]:
    plans, conditions = sample_plans(study), cells(study)
    crossed = [factor for factor in conditions[0] if len({c[factor] for c in conditions}) > 1]
    named = f"{crossed[0]}: " if len(crossed) == 1 else ""
    return {
        "conditions": [named + ", ".join(each[f] for f in crossed) for each in conditions],
        "phases": [list(dict.fromkeys(phases_of(plan))) for plan in plans],
        "minutes": span(round(expected_minutes(plan)) for plan in plans),
        "people": people_for_balance(study),
        "method": method_paragraph(study),
        "recordings": recording_names(study),
        "derived": _derived_table(study),
    }


def _derived_table(study: Study) -> Tree:
    """None unless one table says what every condition gets."""
    rows = trial_table(study) if study.objects and not study.trials else ()
    if not rows or any(trial_table(seen) != rows for seen in variants(study)):
        return None
    table = content_of(table_text(study).encode())
    folder = folder_holding("", {TRIALS_FILE: table.data})
    tree = read_document(folder, TRIALS_FILE, TRIALS_FILE, table.entry)
    filled = {column for row in tree[ROWS].values() for column in row}
    return tree | {"columns": {column: True for column in tree["columns"] if column in filled}}


def _at_fields(problems: list[Problem], folder: StudyFolder, listing: Listing) -> list[Any]:
    paths = document_paths(folder)
    names = {path.lower(): name for name, path in paths.items()}

    @cache
    def read(name: str) -> Any:
        reader = read_table if name in TABLES else read_document
        return reader(folder, name, paths[name], listing[paths[name]])

    def field(problem: Problem) -> list[str]:
        name = names.get(problem.file.lower())
        if name is None or name.endswith(".md"):
            return [problem.file.lower()]
        if name not in TABLES:
            return [name, *_setting(read(name), problem.place)]
        tree, ids = read(name)
        return [name, *_cell(tree, ids, problem.place)]

    return [asdict(problem) | {"path": field(problem)} for problem in problems]


def _setting(tree: Tree, place: str) -> list[str]:
    """`questions[2].name` is the name in the second row of the questions."""
    path = []
    for key, number in re.findall(r"([^.\[\]]+)(?:\[(\d+)\])?", place.partition(",")[0]):
        path.append(key)
        rows = tree.get(key) if len(path) == 1 else None
        if number and isinstance(rows, dict) and ROWS in rows:
            path += [ROWS, list(rows[ROWS])[int(number) - 1]]
    return path


def _cell(tree: Tree, ids: dict[int, str], place: str) -> list[str]:
    if at := re.match(r"line (\d+)(?:, (\w+))?", place):
        row, column = ids.get(int(at[1])), at[2]
    elif at := re.fullmatch(r"(\w+) of (.+)", place):
        named = (row for row, cells in tree[ROWS].items() if cells.get("object") == at[2])
        row, column = next(named, None), at[1]
    else:
        column = place.removeprefix("header, ")
        return ["columns", column] if column in tree["columns"] else []
    return [ROWS, row, *filter(None, [column])] if row else []
