"""Where `fit` gets its data and its similarities, and the record of what they were."""

from copy import copy
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from blick_analysis.dataset.loading import Dataset, is_simulated, load_dataset
from blick_analysis.dataset.rating_files import read_features, read_ratings
from blick_analysis.dataset.validation import checked_ratings
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.folder import read_file, sha256

DatasetSource = Dataset | str | Path
_COMPACT = {
    **dict.fromkeys(("participant", "word", "examples", "object"), "category"),
    **dict.fromkeys(("selected", "teacher_examples"), "int16"),
}


class TreeRatings(NamedTuple):
    table: pd.DataFrame
    hashes: dict[str, str]
    simulated: bool
    name: str | None = None


def loaded(source: DatasetSource) -> Dataset:
    """With the choices in a third of the memory, since each selection of people copies them."""
    dataset = copy(source) if isinstance(source, Dataset) else load_dataset(source)
    dataset.hashes = hashes(dataset)
    dataset.choices = dataset.choices.astype(_COMPACT)
    return dataset


def own_ratings(whole: Dataset, table: pd.DataFrame) -> TreeRatings:
    people = whole.participants
    raters = people[people["participant"].isin(table["participant"].unique())]
    return TreeRatings(table, {}, is_simulated(whole.study, raters))


def other_ratings(
    source: DatasetSource | pd.DataFrame, dataset: Dataset, *, features: bool = False
) -> TreeRatings:
    """A file or frame is used whole. Another data set gives the ratings of its own tree."""
    if features and isinstance(source, pd.DataFrame):
        data = source.to_csv(index=not isinstance(source.index, pd.RangeIndex)).encode()
        found = TreeRatings(read_features(data, "features"), {"data frame": sha256(data)}, False)
    elif isinstance(source, pd.DataFrame):
        found = TreeRatings(source, {"data frame": _frame_hash(source)}, False)
    elif isinstance(source, Dataset) or (not features and _is_folder(Path(source))):
        other = loaded(source)
        table = other.select().ratings
        found = own_ratings(other, table)._replace(hashes=hashes(other))
    else:
        data, name = read_file(Path(source)), Path(source).name
        read = read_features if features else read_ratings
        found = TreeRatings(read(data, name), {name: sha256(data)}, False)
    table = checked_ratings(found.table, dataset.items)
    if table.empty:
        raise InputError(f"{name_of(source)} holds no ratings of two different objects.")
    digests = under("--features" if features else "--ratings", found.hashes)
    return TreeRatings(table, digests, found.simulated or is_simulated({}, table), name_of(source))


def hashes(dataset: Dataset) -> dict[str, str]:
    tables = ("objects", "choices", "ratings", "participants")
    return dataset.hashes or {name: _frame_hash(getattr(dataset, name)) for name in tables}


def under(option: str, found: dict[str, str]) -> dict[str, str]:
    return {f"{option} {name}": digest for name, digest in found.items()}


def name_of(source: object) -> str | None:
    """Only the last part of a path, since reports are shared."""
    if source is None:
        return None
    return Path(source).resolve().name if isinstance(source, str | Path) else "data in memory"


def names_of(given: object) -> list[str | None]:
    """Of one source, or of a list of them."""
    return [name_of(one) for one in (given if isinstance(given, list | tuple) else [given]) if one]


def _is_folder(path: Path) -> bool:
    return path.is_dir() or path.suffix == ".zip"


def _frame_hash(frame: pd.DataFrame) -> str:
    return sha256(pd.util.hash_pandas_object(frame, index=False).to_numpy().tobytes())
