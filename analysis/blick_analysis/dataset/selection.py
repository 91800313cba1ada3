"""Decide whose answers are analysed, and account for everyone else."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from blick_analysis.arrays import Booleans
from blick_analysis.dataset.frames import convert, number
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.tables import column_name, folded

LEFT_OUT = ("preview", "excluded", "unfinished")
Where = Mapping[str, Any] | Iterable[tuple[str, Any]]


@dataclass(frozen=True)
class Selection:
    """`left_out` counts people by reason: a status of `LEFT_OUT`, or `not_selected`."""

    kept: pd.DataFrame
    left_out: dict[str, int]
    exclusion_reasons: dict[str, int]


def select(participants: pd.DataFrame, where: Where = ()) -> Selection:
    """Keep those who match `where` and are not previews, excluded or unfinished.

    Values for one column are alternatives, and every column must match. A condition on `status`
    takes the place of the rule on statuses.
    """
    wanted = conditions(where)
    matches = np.ones(len(participants), dtype=bool)
    for column, values in wanted.items():
        cells = column_of(participants, column)
        matches &= np.any([_equal_to(cells, column, value) for value in values], axis=0)
    if wanted and not matches.any():
        asked = " and ".join(f"{c}={' or '.join(values)}" for c, values in wanted.items())
        raise InputError(f"No participant has {asked}.")

    status = statuses(participants)
    dropped = matches & status.isin(() if "status" in wanted else LEFT_OUT).to_numpy()
    left_out = {reason: int((status[dropped] == reason).sum()) for reason in LEFT_OUT}
    left_out["not_selected"] = int((~matches).sum())
    excluded = participants[dropped & (status == "excluded").to_numpy()]
    reasons = excluded.get("exclusion_reason", pd.Series([""] * len(excluded)))
    counts = reasons.replace("", "no reason given").value_counts().sort_index()
    return Selection(
        participants[matches & ~dropped], left_out, {str(k): int(n) for k, n in counts.items()}
    )


def conditions(where: Where) -> dict[str, list[str]]:
    """The allowed values of each column."""
    wanted: dict[str, list[str]] = {}
    for column, value in where.items() if isinstance(where, Mapping) else where:
        values = value if isinstance(value, list | tuple) else [value]
        wanted.setdefault(column_name(column), []).extend(str(one).strip() for one in values)
    return wanted


def statuses(participants: pd.DataFrame) -> "pd.Series[Any]":
    if "status" not in participants:
        return pd.Series("", index=participants.index)
    return participants["status"].astype(str).str.lower()


def column_of(participants: pd.DataFrame, column: str) -> "pd.Series[Any]":
    if column_name(column) not in participants:
        raise InputError(
            f"participants.csv has no column {column!r}. It has: {', '.join(participants.columns)}."
        )
    return participants[column_name(column)]


def comparable(cell: str) -> str | float:
    """`1`, `01` and `1.0` are one value, and so are `Adult` and `adult`."""
    # Longer numbers, and the likes of `12e3`, are identifiers.
    value = number(cell)
    return value if abs(value) < 1e15 and not re.search(r"[eE]\d", cell) else folded(cell)


def _equal_to(cells: "pd.Series[Any]", column: str, value: str) -> Booleans:
    equal = convert(cells, lambda cell: comparable(cell) == comparable(value), bool)
    if not equal.any():
        present = sorted(set(cells))
        listed = ", ".join(present[:20]) + (", …" if len(present) > 20 else "")
        raise InputError(f"No participant has {column}={value}. The values are: {listed}.")
    return equal
