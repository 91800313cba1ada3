"""The trials that a user names in --rate or --effect, such as `expert,one` or `age:36`."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from blick_analysis.formats.errors import InputError
from blick_analysis.formats.tables import column_name, folded
from blick_analysis.formats.wording import listing
from blick_analysis.planning.design import KIND, OPEN_KINDS, Conditions, Design
from blick_analysis.stats.comparisons import MOST_ASKED

_LARGEST = 1e9
_MANY_VALUES = 12  # as for `fit`, which takes a column with more numbers than this as a covariate


@dataclass(frozen=True)
class Place:
    """The trials at all these `levels` and in none of `but`, with any covariate at `points`."""

    levels: Mapping[str, str] = field(default_factory=dict)
    points: Mapping[str, float] = field(default_factory=dict)
    but: Sequence["Place"] = ()

    def __call__(self, conditions: Conditions) -> bool:
        inside = all(conditions.get(name) == level for name, level in self.levels.items())
        return inside and not any(other(conditions) for other in self.but)

    def at(self, column: str, level: str) -> "Place":
        return replace(self, levels={**self.levels, column: level})

    def in_cell(self, kind: str, design: Design) -> "Place":
        """As in `fit`, a kind's trials that are like the paper's keep its others out."""
        every = self.at(KIND, kind)
        plain = every.at("repeats", "no").at("alternatives", "none")
        return plain if plain.kinds(design) else every

    def kinds(self, design: Design) -> list[str]:
        """The open kinds of examples that these trials have."""
        found = {conditions[KIND] for conditions in design.open_trials if self(conditions)}
        return [kind for kind in OPEN_KINDS if kind in found]


def place_of(text: str, design: Design, option: str) -> Place:
    """Levels are joined by commas. One whose name does not tell its column is `COLUMN:LEVEL`."""
    levels, points = {}, {}
    # A level may hold a comma itself.
    parts = [text] if _holders(text, design.columns) else text.split(",")
    for part in filter(None, map(str.strip, parts)):
        name, _, value = part.partition(":")
        column = column_called(name, design) if value else None
        if column and is_covariate(column, design):
            points[column] = _number(value, column, design, option)
            continue
        column, level = _level(value if column else part, column, design, option)
        if column in levels:
            raise InputError(
                f"{option} {text}: that names two levels of {column}. Give each its own."
            )
        levels[column] = level
    return Place(levels, points)


def column_called(name: str, design: Design) -> str | None:
    return next((each for each in design.columns if column_name(each) == column_name(name)), None)


def is_covariate(column: str, design: Design) -> bool:
    values = design.columns[column]
    if column in design.questions or column in design.factors:
        return not values
    numbers = all(value.lstrip("-").replace(".", "", 1).isdecimal() for value in values)
    return numbers and (column == "trial" or len(values) > _MANY_VALUES)


def _level(text: str, column: str | None, design: Design, option: str) -> tuple[str, str]:
    declared = {name: design.columns[name] for name in design.factors}
    usual = {column: design.columns[column]} if column else declared | {KIND: list(OPEN_KINDS)}
    searched = [usual] if column else [usual, design.questions, design.columns]
    found = next(filter(None, (_holders(text, columns) for columns in searched)), [])
    if len(found) == 1:
        return found[0]
    if found:
        spelt = " or ".join(f"{name}:{level}" for name, level in found)
        raise InputError(f"{option}: {text} can mean several things. Write {spelt}.")
    known = [level for levels in usual.values() for level in levels]
    raise InputError(
        f"{option}: {text} is no level of {column or 'this study'}. "
        f"Choose from {listing(dict.fromkeys(known), 20)}."
    )


def _holders(text: str, columns: Mapping[str, Sequence[str]]) -> list[tuple[str, str]]:
    return [
        (column, level)
        for column, levels in columns.items()
        for level in levels
        if folded(level) == folded(text)
    ]


def _number(text: str, column: str, design: Design, option: str) -> float:
    low, high = design.bounds.get(column, (None, None))
    low, high = -_LARGEST if low is None else low, _LARGEST if high is None else high
    with suppress(ValueError):
        if low <= (number := float(text)) <= high:
            return number
    raise InputError(f"{option}: {column} takes a number from {low:g} to {high:g}, not {text}.")


def columns_called(names: Sequence[str], design: Design) -> list[str]:
    """The columns that --by names, as the design spells them."""
    if len(names) > MOST_ASKED:
        raise InputError(f"--by takes at most {MOST_ASKED} columns, not {len(names)}.")
    for name in (name for name in names if column_called(name, design) in (None, KIND)):
        varying = (each for each, values in design.columns.items() if len(values) != 1)
        known = listing((each for each in varying if each != KIND), 20)
        raise InputError(
            f"--by: this study has no column {name}. It has {known or 'none to compare'}."
        )
    return list(dict.fromkeys(str(column_called(name, design)) for name in names))
