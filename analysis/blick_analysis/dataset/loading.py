"""A data set: the objects, what people chose, how alike they found things, and who they are."""

import json
from collections.abc import Mapping
from copy import copy
from pathlib import Path
from typing import Any

import pandas as pd

from blick_analysis.dataset import validation
from blick_analysis.dataset.frames import read_frame
from blick_analysis.dataset.rating_files import read_ratings
from blick_analysis.dataset.selection import Selection, exclusion_rules, select
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.folder import Folder, sha256
from blick_analysis.formats.grids import decode
from blick_analysis.formats.rules import Rules
from blick_analysis.formats.taxonomy import Item, read_objects

TRIAL_TABLES = ("choices", "scale_ratings", "typed_answers")


class Dataset:
    """Checked data frames with the columns of the CSV files. Any of them may be empty.

    In `choices`, `trial`, `selected` and `teacher_examples` are integers, and `rating` and `points`
    are floats. All else is text, and further columns are categorical. `scale_ratings` and
    `typed_answers` describe their trials as `choices` does. `items` is `objects` by name, and
    `study` is the content of study.json.
    """

    def __init__(
        self,
        objects: pd.DataFrame | Mapping[str, Item] | None = None,
        choices: pd.DataFrame | None = None,
        ratings: pd.DataFrame | None = None,
        participants: pd.DataFrame | None = None,
        study: Mapping[str, Any] | None = None,
        scale_ratings: pd.DataFrame | None = None,
        typed_answers: pd.DataFrame | None = None,
    ) -> None:
        self.items = (
            dict(objects) if isinstance(objects, Mapping) else validation.checked_items(objects)
        )
        self.objects = validation.objects_frame(self.items)
        if not self.items and choices is not None and len(choices):
            raise InputError("Choices need objects.csv, which gives each object's categories.")
        self.choices = validation.checked_choices(choices, self.items)
        self.ratings = validation.checked_ratings(ratings, self.items)
        self.scale_ratings = validation.checked_scale_ratings(scale_ratings, self.items)
        self.typed_answers = validation.checked_typed_answers(typed_answers, self.items)
        self.participants = validation.checked_participants(
            participants, [getattr(self, table) for table in TRIAL_TABLES]
        )
        self.study = dict(study or {})
        self.folder: Folder | None = None
        self.hashes: dict[str, str] = {}
        self.notes: list[str] = []

    def __repr__(self) -> str:
        return (
            f"<Dataset: {len(self.objects)} objects, {len(self.participants)} participants, "
            f"{len(self.choices)} choices, {len(self.ratings)} ratings>"
        )

    @property
    def simulated(self) -> bool:
        return is_simulated(self.study, self.participants)

    @property
    def trial_columns(self) -> list[str]:
        tables = (getattr(self, table) for table in TRIAL_TABLES)
        return list(dict.fromkeys(column for table in tables if len(table) for column in table))

    def selection(self, where: Rules = (), exclude: Rules | None = None) -> Selection:
        """Who meets `where` and no rule of `exclude`: by default, the study's own rules."""
        exclude = exclusion_rules(self.study) if exclude is None else exclude
        return select(self.participants, where, exclude, self.trial_columns)

    def select(self, where: Rules | Selection = ()) -> "Dataset":
        """The part that is analysed.

        Answers are those of the people who meet `where` and are not previews, excluded or
        unfinished. Ratings are those of everyone but previews and the excluded.
        """
        selection = where if isinstance(where, Selection) else self.selection(where)
        part = copy(self)
        part.participants, part.ratings = selection.kept, selection.ratings(self.ratings)
        for table in TRIAL_TABLES:
            setattr(part, table, selection.answers(getattr(self, table)))
        return part


def load_dataset(path: str | Path) -> Dataset:
    """Read and check a data set's folder, or its zip."""
    folder = Folder(path)
    hashes, notes = {}, []

    def read(stem: str, parse: Any, *required: Any) -> Any:
        name = folder.table_name(stem)
        if name is None:
            return None
        if (data := folder.read(name)) is None:
            raise InputError(f"{name} is not a file inside {path}. Copy it there.")
        hashes[name] = sha256(data)
        return parse(data, name, *required)

    objects = read("objects", read_objects)
    choices = read("choices", read_frame, validation.CHOICE_COLUMNS)
    ratings = read("ratings", read_ratings)
    if not hashes:
        raise InputError(f"{path} is no data set: it has no objects.csv or ratings.csv.")
    if objects is None and choices is not None and ratings is not None and len(ratings):
        choices = None
        notes.append("The choices were not analysed, because there is no objects.csv.")
    participants = read("participants", read_frame, ["participant"])
    scales = read("scale_ratings", read_frame, validation.SCALE_COLUMNS)
    typed = read("typed_answers", read_frame, validation.TYPED_COLUMNS)
    dataset = Dataset(objects, choices, ratings, participants, read_study(folder), scales, typed)
    strangers = set(dataset.ratings["participant"].unique()) - set(
        dataset.participants["participant"]
    )
    if participants is not None and strangers and "shape" not in dataset.ratings.attrs:
        notes.append(
            f"Raters who are not in participants.csv, such as {min(strangers)!r}, have no status, "
            "so none of them is excluded from the tree."
        )
    dataset.folder, dataset.hashes, dataset.notes = folder, hashes, notes
    return dataset


def read_study(folder: Folder) -> dict[str, Any]:
    """The content of study.json, which other labs' data sets need not have."""
    data = folder.read("study.json")
    try:
        study = {} if data is None else json.loads(decode(data, "study.json"))
    except json.JSONDecodeError as error:
        raise InputError(f"study.json, line {error.lineno}: {error.msg}.") from error
    except RecursionError as error:
        raise InputError("study.json: brackets are nested too deeply.") from error
    except ValueError as error:
        raise InputError("study.json: a number has too many digits.") from error
    versions = study.get("versions", []) if isinstance(study, dict) else None
    if not isinstance(versions, list) or not all(isinstance(one, dict) for one in versions):
        raise InputError("study.json must be an object, with a list of objects as its versions.")
    return dict(study)


def is_simulated(study: Mapping[str, Any], participants: pd.DataFrame) -> bool:
    """Whether the study says so, or any of these participants is simulated."""
    marks = set(participants["simulated"]) if "simulated" in participants else set()
    # A simulation's ratings.csv can travel alone, and then only its names tell.
    names = participants["participant"].unique() if "participant" in participants else ()
    return (
        bool(study.get("simulated"))
        or any(str(mark).lower() in ("1", "1.0", "true", "yes") for mark in marks)
        or any(str(name).startswith("simulated-") for name in names)
    )
