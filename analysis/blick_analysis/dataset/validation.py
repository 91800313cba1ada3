"""Check each table of a data set and give its columns their types."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import astuple
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from blick_analysis.arrays import Integers
from blick_analysis.dataset.frames import (
    convert,
    number,
    numbers,
    prepared,
    refuse,
    refuse_repeats,
    texts,
)
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.tables import MISSING, folded
from blick_analysis.formats.taxonomy import LEVELS, Item, mistakes_in

OBJECT_COLUMNS = ("object", "set", *LEVELS, "rated_as", "image")
TRIAL_COLUMNS = ("participant", "trial", "examples", "object")
CHOICE_COLUMNS = (*TRIAL_COLUMNS, "selected")
SCALE_COLUMNS = (*TRIAL_COLUMNS, "rating", "points")
TYPED_COLUMNS = (*TRIAL_COLUMNS, "text")
OTHER_EVIDENCE = ("negative_examples", "contrast_examples", "unnamed_examples")
RATING_COLUMNS = ("participant", "object_a", "object_b", "rating")
MOST_EXAMPLES = 100

# Spreadsheets write true and false in their own language.
_YES = {"true", "t", "yes", "y", "wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro"}
_NO = {"false", "f", "no", "n", "falsch", "faux", "falso", "onwaar"}


def objects_frame(items: Mapping[str, Item]) -> pd.DataFrame:
    return pd.DataFrame(map(astuple, items.values()), columns=list(OBJECT_COLUMNS), dtype=object)


def checked_items(objects: pd.DataFrame | None) -> dict[str, Item]:
    frame = prepared(objects, "objects", ("object", "set", *LEVELS))
    refuse_repeats(frame, ["object"])
    rows = zip(
        *map(texts, (frame.reindex(columns=OBJECT_COLUMNS)[c] for c in OBJECT_COLUMNS)), strict=True
    )
    items = {row[0]: Item(*row) for row in rows}
    if mistakes := [f"objects, {name}: {text}." for name, text in mistakes_in(items)]:
        raise InputError("\n".join(mistakes))
    return items


def checked_choices(choices: pd.DataFrame | None, objects: Collection[str]) -> pd.DataFrame:
    frame = prepared(choices, "choices", CHOICE_COLUMNS)
    _check_trials(frame, objects, lambda cell: cell.split("|"))
    selected = convert(frame["selected"], _yes_or_no, float)
    refuse(
        frame,
        (selected != 0) & (selected != 1),
        lambda row: (
            f"selected is '{row['selected']}'; it must be 0 or 1. "
            "An object that was not asked about has no row."
        ),
    )
    frame["selected"] = selected.astype(int)
    return frame


def checked_scale_ratings(ratings: pd.DataFrame | None, objects: Collection[str]) -> pd.DataFrame:
    frame = prepared(ratings, "scale ratings", SCALE_COLUMNS)
    _check_trials(frame, objects, _optional_list)
    rating, points = numbers(frame, "rating"), numbers(frame, "points")
    refuse(
        frame,
        ~((rating >= 1) & (rating <= points) & (points >= 2)),
        lambda row: (
            f"rating is '{row['rating']}'; it must be from 1 to points ('{row['points']}')."
        ),
    )
    return frame.assign(rating=rating, points=points)


def checked_typed_answers(answers: pd.DataFrame | None, objects: Collection[str]) -> pd.DataFrame:
    frame = prepared(answers, "typed answers", TYPED_COLUMNS)
    _check_trials(frame, objects, _optional_list)
    return frame.assign(text=texts(frame["text"]))


def _check_trials(
    frame: pd.DataFrame, objects: Collection[str], split_examples: Callable[[str], list[str]]
) -> None:
    """Check and convert, in place, the columns that say who was shown what."""
    _with_participants(frame)
    frame["word"] = texts(frame["word"]) if "word" in frame else ""
    frame["trial"] = _trial_numbers(frame)
    frame["object"] = _spelt(frame, "object", objects, lambda cell: [cell])
    frame["examples"] = _spelt(frame, "examples", objects, split_examples)
    for column in OTHER_EVIDENCE:
        frame[column] = (
            _spelt(frame, column, objects, _optional_list).astype("category")
            if column in frame
            else pd.Series("", frame.index, "category")
        )
    frame["teacher_examples"] = _teacher_examples(frame, split_examples)
    refuse_repeats(frame, ["participant", "trial", "object"])
    _refuse_changing_examples(frame)


def _trial_numbers(frame: pd.DataFrame) -> Integers:
    trial = numbers(frame, "trial")
    refuse(frame, trial % 1 != 0, lambda row: f"trial is '{row['trial']}', not a whole number.")
    return trial.astype(int)


def _teacher_examples(frame: pd.DataFrame, split_examples: Callable[[str], list[str]]) -> Integers:
    """All the examples, where the table does not say."""
    shown = convert(frame["examples"], lambda cell: len(split_examples(cell)), np.int32)
    refuse(frame, shown > MOST_EXAMPLES, lambda _: f"more than {MOST_EXAMPLES} examples.")
    taught = numbers(frame, "teacher_examples") if "teacher_examples" in frame else shown
    taught = np.where(np.isnan(taught), shown, taught)
    refuse(
        frame,
        (taught % 1 != 0) | (taught < 0) | (taught > shown),
        lambda row: (
            f"teacher_examples is '{row['teacher_examples']}'; it must be a whole "
            "number from 0 to the number of examples."
        ),
    )
    return taught.astype(int)


def checked_ratings(ratings: pd.DataFrame | None, objects: Collection[str]) -> pd.DataFrame:
    """Leaves out rows without a rating, and an object's likeness to itself.

    With no `objects`, any name is allowed.
    """
    frame = _with_participants(prepared(ratings, "ratings", RATING_COLUMNS))
    frame["rating"] = numbers(frame, "rating")
    objects = objects or _objects_named_in(frame)
    for column in ("object_a", "object_b"):
        frame[column] = _spelt(frame, column, objects, lambda cell: [cell])
    # A pair that was rated again on purpose has another step or trial.
    occasion = [column for column in ("step", "trial") if column in frame]
    refuse_repeats(frame, ["participant", "object_a", "object_b", *occasion])
    frame.attrs["blank"] = frame.attrs.get("blank", 0) + int(frame["rating"].isna().sum())
    usable = frame["rating"].notna() & (frame["object_a"] != frame["object_b"])
    return frame if usable.all() else frame[usable]


def checked_participants(
    participants: pd.DataFrame | None, answers: Sequence[pd.DataFrame]
) -> pd.DataFrame:
    """Every column as text. Without a table, one is made from the answers."""
    if participants is None or participants.columns.empty:
        names = dict.fromkeys(name for table in answers for name in table["participant"].unique())
        return pd.DataFrame({"participant": list(names)}, dtype=object)
    frame = _with_participants(prepared(participants, "participants", ["participant"]))
    for column in frame.columns:
        frame[column] = texts(frame[column])
    refuse_repeats(frame, ["participant"])
    for table in answers:
        refuse(
            table,
            ~table["participant"].isin(frame["participant"]).to_numpy(),
            lambda row: (
                f"participant {row['participant']!r} is not in participants.csv. "
                "Add them there; to leave them out, give them the status 'excluded'."
            ),
        )
    return frame


def _objects_named_in(ratings: pd.DataFrame) -> list[str]:
    """`Leek` and `leek` are one object, spelt the commoner way, unless they were compared."""
    a, b = texts(ratings["object_a"]), texts(ratings["object_b"])
    names = list(pd.concat([a, b]).value_counts().sort_index().sort_values(kind="stable").index)
    if ((convert(a, folded, object) == convert(b, folded, object)) & (a != b).to_numpy()).any():
        return names
    return list({folded(name): name for name in names}.values())


def _with_participants(frame: pd.DataFrame) -> pd.DataFrame:
    frame["participant"] = texts(frame["participant"])
    refuse(frame, frame["participant"].to_numpy() == "", lambda _: "the participant is empty.")
    return frame


def _optional_list(cell: str) -> list[str]:
    return [] if cell in MISSING else cell.split("|")


def _spelt(
    frame: pd.DataFrame, column: str, objects: Collection[str], split: Callable[[str], list[str]]
) -> "pd.Series[Any]":
    """The column with its objects spelt as in objects.csv, whatever their letter case here."""
    known = {folded(name): name for name in reversed(list(objects))} | {n: n for n in objects}

    def find(name: str) -> str:
        return known.get(name) or known.get(folded(name), "")

    def spell(cell: str) -> str | None:
        names = list(map(find, split(cell)))
        return None if "" in names else "|".join(names)

    def explain(row: Any) -> str:
        cell = "" if pd.isna(row[column]) else str(row[column])
        name = next(name for name in split(cell) if not find(name))
        if not name.strip():
            return f"{column} lacks an object's name."
        close = get_close_matches(name, list(objects), n=1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        return f"unknown object {name!r} in {column}: it is not in objects.csv.{hint}"

    spelt = convert(frame[column], spell, object)
    refuse(frame, pd.isna(spelt), explain)
    return pd.Series(spelt, index=frame.index, dtype=object, copy=False)


def _yes_or_no(cell: str) -> float:
    return 1 if cell.lower() in _YES else 0 if cell.lower() in _NO else number(cell)


def _as_numbered_sets(lists: "pd.Series[Any]") -> Integers:
    seen: dict[str, int] = {}
    return convert(
        lists, lambda cell: seen.setdefault("|".join(sorted(cell.split("|"))), len(seen)), np.int32
    )


def _without_runs(frame: pd.DataFrame) -> pd.DataFrame:
    """Without rows that repeat the one above. Most do, and `duplicated` needs much memory."""
    differs = np.arange(len(frame)) == 0
    for column in frame:
        cells = frame[column].array
        differs[1:] |= cells[1:] != cells[:-1]
    return frame.iloc[np.flatnonzero(differs)]


def _refuse_changing_examples(frame: pd.DataFrame) -> None:
    lists = ("examples", *OTHER_EVIDENCE)
    trials = _without_runs(frame[["participant", "trial", "teacher_examples", *lists]])
    trials = trials.assign(**{column: _as_numbered_sets(trials[column]) for column in lists})
    trials = trials.drop_duplicates()
    refuse(
        trials,
        trials.duplicated(["participant", "trial"]).to_numpy(),
        lambda row: (
            f"trial {row['trial']} of participant {row['participant']} has other "
            "examples, or other teacher_examples, on an earlier line."
        ),
    )
