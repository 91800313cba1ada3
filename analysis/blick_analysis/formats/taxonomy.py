"""The objects of a study, their categories, and the level at which objects match."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from blick_analysis.formats.errors import InputError
from blick_analysis.formats.tables import MISSING, Row, folded, read_rows

LEVELS = ("subordinate", "basic", "superordinate")
KINDS = ("one", *LEVELS)
MATCHES = (*LEVELS, "nonmatch")
MIXED = "mixed"
"""The kind of examples that share no category. The paper's 16 cells have no place for them."""
SETS = ("training", "test")


@dataclass(frozen=True)
class Item:
    """A row of objects.csv. An empty category is shared with no other object."""

    name: str
    set: str = ""
    subordinate: str = ""
    basic: str = ""
    superordinate: str = ""
    rated_as: str = ""
    image: str = ""

    def category(self, level: str) -> str:
        name: str = getattr(self, level)
        return name


def unversioned(name: str) -> str:
    """An export calls an object NAME@vN once it has changed in version N of its study."""
    return re.sub(r"@v\d+$", "", name)


def example_kind(examples: Sequence[Item]) -> str:
    """`one`, or the lowest level that all the examples share, or else `mixed`."""
    if len({example.name for example in examples}) == 1:
        return "one"
    for level in LEVELS:
        categories = {example.category(level) for example in examples}
        if len(categories) == 1 and "" not in categories:
            return level
    return MIXED


def match_level(item: Item, examples: Sequence[Item]) -> str:
    """The lowest level that the item shares with any example, or else `nonmatch`."""
    for level in LEVELS:
        category = item.category(level)
        if category and any(example.category(level) == category for example in examples):
            return level
    return "nonmatch"


def read_objects(data: bytes, name: str) -> dict[str, Item]:
    """The objects by name, in the file's order. The error lists every mistake, one to a line."""
    items: dict[str, Item] = {}
    lines: dict[str, int] = {}
    spellings: dict[tuple[str, str], str] = {}
    mistakes: list[tuple[int, str]] = []
    for row in read_rows(data, name, ("object", "set", *LEVELS)):
        item = _item(row, spellings)
        if not item.name:
            mistakes.append((row.line, "the object has no name"))
        elif item.name in items:
            mistakes.append((row.line, f"{item.name!r} is already on line {lines[item.name]}"))
        else:
            items[item.name], lines[item.name] = item, row.line
    mistakes += [(lines[culprit], text) for culprit, text in mistakes_in(items)]
    if mistakes:
        raise InputError("\n".join(f"{name}, line {n}: {text}." for n, text in sorted(mistakes)))
    if not items:
        raise InputError(f"{name} lists no objects.")
    return items


def mistakes_in(items: Mapping[str, Item]) -> Iterator[tuple[str, str]]:
    """Each faulty object's name, with what is wrong."""
    first_member: dict[tuple[str, str], Item] = {}
    for name, item in items.items():
        if "|" in name:
            yield name, f"{name!r} contains '|', which separates examples"
        if item.set not in SETS:
            yield name, f"set is {item.set!r}; it must be training or test"
        if item.rated_as and item.rated_as not in items:
            yield name, f"rated_as is {item.rated_as!r}, which is not an object"
        elif item.rated_as and items[item.rated_as].rated_as:
            yield name, f"rated_as is {item.rated_as!r}, which has a rated_as itself"
        for level, above in (
            ("subordinate", "basic"),
            ("subordinate", "superordinate"),
            ("basic", "superordinate"),
        ):
            category = item.category(level)
            first = first_member.setdefault((level, category), item)
            if category and first.category(above) != item.category(above):
                yield (
                    name,
                    f"the taxonomy is no tree: {level} {category!r} is under {above} "
                    f"{item.category(above)!r} here, but under {first.category(above)!r} "
                    f"for {first.name!r}",
                )
                break


def _item(row: Row, spellings: dict[tuple[str, str], str]) -> Item:
    """`Dog` and `dog` are one category, spelt as it first appears."""

    def optional(column: str) -> str:
        return "" if row[column] in MISSING else row[column]

    subordinate, basic, superordinate = (
        spellings.setdefault((level, folded(optional(level))), optional(level)) for level in LEVELS
    )
    return Item(
        row["object"],
        folded(row["set"]),
        subordinate,
        basic,
        superordinate,
        optional("rated_as"),
        optional("image"),
    )
