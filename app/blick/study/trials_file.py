"""Reading the cells of `trials.csv`. `trial_checks` judges whether the rows can be run."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any, get_args
from unicodedata import normalize

from blick.study.factors import BUILT_IN_FACTORS
from blick.study.folders import StudyFolder
from blick.study.problems import Problem, did_you_mean
from blick.study.reserved import is_taken_in_trials
from blick.study.settings import MAX_LABELLINGS, MAX_POINTS, Response, Settings
from blick.study.trial_table import COLUMNS, Names, TrialRow
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.evidence import EVIDENCE_COLUMNS
from blick_analysis.formats.grids import grids
from blick_analysis.formats.tables import MISSING, Row, column_names, find_table, folded, read_rows
from blick_analysis.formats.taxonomy import LEVELS, MATCHES, Item

MAX_ROWS = 2000
MAX_EVIDENCE = 12
# Past this many, finding the closest name for each would keep the user waiting.
_MOST_HINTS = 50
# As with a condition, rows that have the same entry here belong together.
_GROUPING = ("block", "word", "one_of")


class _CellError(ValueError):
    pass


class TrialsFile:
    """`rows` has each row that could be read, by its line."""

    def __init__(
        self, folder: StudyFolder, file: str, objects: Mapping[str, Item], settings: Settings
    ) -> None:
        self.file, self._objects = file, objects
        self._factors: dict[str, list[str]] = dict(settings.factors)
        self.problems: list[Problem] = []
        self._spellings: dict[tuple[str, str], tuple[str, int]] = {}
        header_line, rows = _read(folder.read(file), file)
        self._check_header(header_line, rows[0])
        self.rows = {row.line: parsed for row in rows if (parsed := self._row(row))}

    def _check_header(self, line: int, first: Row) -> None:
        known = [*COLUMNS, *self._factors]
        for column in first.cells:
            place = f"line {line}, {column}"
            if column in known:
                continue
            if is_taken_in_trials(column) or did_you_mean(column, known, 0.9):
                message = f"a condition cannot have this name{did_you_mean(column, known)}"
                self.problems.append(Problem(self.file, place, message))
            elif hint := did_you_mean(column, known, 0.75) or _longer_name(column):
                message = f"this column is only exported, as a condition of the trial{hint}"
                self.problems.append(Problem(self.file, place, message, "query"))

    def _row(self, row: Row) -> TrialRow | None:
        fields: dict[str, Any] = {"levels": {}, "conditions": {}}
        earlier = len(self.problems)
        for column, cell in row.cells.items():
            try:
                if cell in MISSING:
                    continue
                if column in _GROUPING or column not in (*COLUMNS, *self._factors):
                    self._check_spelling(column, cell, row.line)
                if column == "objects":
                    fields["objects"], fields["drawn"] = self._test_objects(cell)
                elif column in COLUMNS:
                    fields[column] = self._readers.get(column, str)(cell)
                elif column in self._factors:
                    fields["levels"][column] = self._levels(column, cell)
                else:
                    fields["conditions"][column] = cell
            except _CellError as error:
                self.problems.append(Problem(self.file, f"line {row.line}, {column}", str(error)))
        return TrialRow(**fields) if len(self.problems) == earlier else None

    def _check_spelling(self, column: str, cell: str, line: int) -> None:
        """Spreadsheets add capitals by themselves, which would split a block, word or level."""
        key = column, normalize("NFKC", cell).casefold().rstrip(".")
        earlier, its_line = self._spellings.setdefault(key, (cell, line))
        if earlier != cell:
            raise _CellError(f"line {its_line} has {earlier[:80]}; spell the two alike")

    @cached_property
    def _readers(self) -> dict[str, Callable[[str], object]]:
        return dict.fromkeys(EVIDENCE_COLUMNS, self._evidence) | {
            "candidates": lambda cell: self._distinct(_parts(cell), None),
            "correct": self._correct,
            "response": partial(_one_of, get_args(Response)),
            "target_shown": partial(_one_of, ("first", "second")),
            "labellings": partial(_whole_number, 1, MAX_LABELLINGS),
            "points": partial(_whole_number, 2, MAX_POINTS),
        }

    def _evidence(self, cell: str) -> Names:
        if len(parts := _parts(cell)) > MAX_EVIDENCE:
            raise _CellError(f"a trial can show at most {MAX_EVIDENCE} of these")
        return tuple(map(self._object, parts))

    def _correct(self, cell: str) -> Names:
        if cell not in self._objects and folded(cell) == "none":
            return ()
        if cell not in self._objects and folded(cell) in ("yes", "no", "true", "false", "1", "0"):
            raise _CellError("list the objects that ought to get a yes, or write none")
        return self._distinct(_parts(cell), "test")

    def _test_objects(self, cell: str) -> tuple[Names, dict[str, int]]:
        named, drawn = [], dict.fromkeys(MATCHES, 0)
        for part in _parts(cell):
            draw = re.fullmatch(rf"([1-9][0-9]{{0,2}}) +({'|'.join(MATCHES)})", folded(part))
            if draw and part not in self._objects:
                drawn[draw[2]] += int(draw[1])
            else:
                named.append(part)
        return self._distinct(named, "test"), {at: count for at, count in drawn.items() if count}

    def _distinct(self, parts: list[str], of_set: str | None) -> Names:
        """`all` and `all CATEGORY` stand for objects of this set, or of either."""
        names: dict[str, None] = {}
        for part in parts:
            group = re.fullmatch(r"all(?: +(.+))?", folded(part))
            if group and part not in self._objects:
                names |= dict.fromkeys(self._members(group[1], of_set))
            elif (name := self._object(part)) in names:
                raise _CellError(f"{name} is listed twice")
            else:
                names[name] = None
        return tuple(names)

    def _members(self, category: str | None, of_set: str | None) -> list[str]:
        if category not in self._categories:
            hint = did_you_mean(category or "", filter(None, self._categories))
            raise _CellError(f"{category} is no category in objects.csv{hint}")
        members = [each.name for each in self._categories[category] if of_set in (None, each.set)]
        if not members:
            raise _CellError(f"{category or 'the study'} has no objects in the {of_set} set")
        return members

    @cached_property
    def _categories(self) -> dict[str | None, list[Item]]:
        members: dict[str | None, list[Item]] = {None: list(self._objects.values())}
        for item in self._objects.values():
            for category in {folded(item.category(level)) for level in LEVELS} - {""}:
                members.setdefault(category, []).append(item)
        return members

    def _object(self, name: str) -> str:
        if name in self._objects:
            return name
        if folded(name) in self._categories:
            hint = "; that is a category"
        elif re.search("[,; ]", name) and re.split("[,; ]", name)[0] in self._objects:
            hint = "; join objects with |"
        else:
            hint = did_you_mean(name, self._objects) if len(self.problems) < _MOST_HINTS else ""
        raise _CellError(f"{name[:80]} is not in objects.csv{hint}")

    def _levels(self, factor: str, cell: str) -> Names:
        built_in = BUILT_IN_FACTORS.get(factor)
        levels = tuple(built_in.phrases if built_in else self._factors[factor])
        return tuple(_one_of(levels, part) for part in _parts(cell))


def _read(data: bytes, file: str) -> tuple[int, list[Row]]:
    """The header's line, and the rows under it."""
    readings = grids(data, file)
    headings = {name for grid in readings for _, cells in grid.top for name in column_names(cells)}
    # A norming study's rows need no examples.
    required = ["prompt" if "prompt" in headings and "examples" not in headings else "examples"]
    rows = read_rows(data, file, required)
    if not rows:
        raise InputError(f"{file}: there are no trials yet; add a row and give it examples")
    if len(rows) > MAX_ROWS:
        raise InputError(f"{file}: the table can have at most {MAX_ROWS:,} rows")
    return find_table(readings, file, required).header_line, rows


def _longer_name(column: str) -> str:
    """A hint for `negative` or `contrasts`, which are far from the columns' whole names."""
    longer = [name for name in EVIDENCE_COLUMNS if name.startswith(column.removesuffix("s") + "_")]
    return did_you_mean(column, longer, cutoff=0)


def _parts(cell: str) -> list[str]:
    if parts := [part.strip() for part in cell.split("|") if part.strip()]:
        return parts
    raise _CellError("there is nothing beside the |")


def _one_of(allowed: tuple[str, ...], cell: str) -> str:
    for each in allowed:
        if folded(each) == folded(cell):
            return each
    raise _CellError(f"{cell[:80]} is unknown here; use {', '.join(allowed)}")


def _whole_number(low: int, high: int, cell: str) -> int:
    # Spreadsheets and pandas write 7.0 in a column that has empty cells.
    if (whole := re.fullmatch(r"([0-9]{1,3})([.,]0*)?", cell)) and low <= int(whole[1]) <= high:
        return int(whole[1])
    raise _CellError(f"this takes a whole number from {low} to {high}, not {cell[:80]}")
