"""From a data set to its results."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from blick_analysis.bootstrap import DRAWS
from blick_analysis.dataset.loading import Dataset, is_simulated, load_dataset
from blick_analysis.dataset.rating_files import read_ratings
from blick_analysis.dataset.selection import Where, conditions, select
from blick_analysis.dataset.validation import checked_ratings
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.folder import read_file, sha256
from blick_analysis.models.paper import EPSILON
from blick_analysis.results import Results
from blick_analysis.stats.cells import Answers
from blick_analysis.stats.groups import compare, split
from blick_analysis.stats.summary import sensitivity, summarise
from blick_analysis.tree.hierarchy import design_tree, ratings_tree
from blick_analysis.tree.reliability import assess

EPSILON_RANGE = (0.001, 10.0)
DRAWS_RANGE = (100, 100_000)
Source = Dataset | str | Path


class _Ratings(NamedTuple):
    table: pd.DataFrame
    hashes: dict[str, str]
    simulated: bool


def fit(
    dataset: Source,
    *,
    where: Where = (),
    ratings: Source | pd.DataFrame | None = None,
    by: str | None = None,
    individual: bool = False,
    holdout: Source | None = None,
    epsilon: float = EPSILON,
    draws: int = DRAWS,
    seed: int = 0,
    progress: bool = False,
) -> Results:
    """Analyse a data set, as `blick fit` does. Nothing is written until `Results.save`.

    >>> results = fit("my-data", where={"order": "one-first"})
    >>> results.models  # a data frame
    >>> results.save("my-report")
    """
    for name, value, (low, high) in (
        ("epsilon", epsilon, EPSILON_RANGE),
        ("draws", draws, DRAWS_RANGE),
        ("seed", seed, (0, 2**32 - 1)),
    ):
        if not low <= value <= high:
            raise InputError(f"{name} must be from {low:,} to {high:,}, not {value}.")
    where = conditions(where)
    whole = _loaded(dataset)
    part = whole.select(where)
    held_out = None if holdout is None else _loaded(holdout).select()
    if part.choices.empty and (by or individual or held_out):
        raise InputError("--by, --individual and --holdout need choices, and none are analysed.")
    if by:
        split(part, by)  # Refuse a wrong column before the long work.

    rated = _own_ratings(whole, part) if ratings is None else _other_ratings(ratings, whole)
    if rated.table.empty and not whole.items:
        raise InputError("There is nothing to analyse: no objects.csv, and no usable ratings.")
    # Separate streams keep each estimate the same when another analysis is added.
    for_raters, for_people, for_groups = np.random.default_rng(seed).spawn(3)
    if rated.table.empty:
        tree, reliability = design_tree(whole.items), None
    else:
        tree = ratings_tree(rated.table, whole.items)
        reliability = assess(rated.table, draws=draws, random=for_raters, progress=progress)

    results = Results(
        dataset=part,
        selection=select(whole.participants, where),
        ratings=rated.table,
        tree=tree,
        reliability=reliability,
        simulated=part.simulated or rated.simulated or bool(held_out and held_out.simulated),
        options={
            "where": where,
            "ratings": _name(ratings),
            "by": by,
            "individual": individual,
            "holdout": _name(holdout),
            "epsilon": epsilon,
            "draws": draws,
            "seed": seed,
        },
        hashes=_hashes(whole)
        | _under("--ratings", rated.hashes)
        | _under("--holdout", _hashes(held_out) if held_out else {}),
    )
    if not part.choices.empty:
        answers = Answers(part.choices, part.items)
        settings: dict[str, Any] = {"epsilon": epsilon, "draws": draws}
        results.summary = summarise(answers, tree, **settings, random=for_people, progress=progress)
        results.sensitivity = sensitivity(answers, tree, epsilon)
        if by:
            results.groups = compare(
                part, tree, by, **settings, random=for_groups, progress=progress
            )
    if individual or held_out:
        from blick_analysis.individual import analyse

        results.individual = analyse(
            part,
            tree,
            individual=individual,
            holdout=held_out,
            epsilon=epsilon,
            seed=seed,
            progress=progress,
        )
    return results


def _loaded(source: Source) -> Dataset:
    return source if isinstance(source, Dataset) else load_dataset(source)


def _own_ratings(whole: Dataset, part: Dataset) -> _Ratings:
    people = whole.participants
    raters = people[people["participant"].isin(part.ratings["participant"].unique())]
    return _Ratings(part.ratings, {}, is_simulated(whole.study, raters))


def _other_ratings(source: Source | pd.DataFrame, dataset: Dataset) -> _Ratings:
    """A file or frame is used whole. Another data set gives the ratings of its own tree."""
    if isinstance(source, pd.DataFrame):
        found = _Ratings(source, {"data frame": _frame_hash(source)}, False)
    elif isinstance(source, Dataset) or Path(source).is_dir() or Path(source).suffix == ".zip":
        other = _loaded(source)
        found = _own_ratings(other, other.select())._replace(hashes=_hashes(other))
    else:
        data, name = read_file(Path(source)), Path(source).name
        found = _Ratings(read_ratings(data, name), {name: sha256(data)}, False)
    table = checked_ratings(found.table, dataset.items)
    if table.empty:
        raise InputError(f"{_name(source)} holds no ratings of two different objects.")
    return _Ratings(table, found.hashes, found.simulated or is_simulated({}, table))


def _hashes(dataset: Dataset) -> dict[str, str]:
    tables = ("objects", "choices", "ratings", "participants")
    return dataset.hashes or {name: _frame_hash(getattr(dataset, name)) for name in tables}


def _frame_hash(frame: pd.DataFrame) -> str:
    return sha256(pd.util.hash_pandas_object(frame, index=False).to_numpy().tobytes())


def _under(option: str, hashes: dict[str, str]) -> dict[str, str]:
    return {f"{option} {name}": digest for name, digest in hashes.items()}


def _name(source: Source | pd.DataFrame | None) -> str | None:
    """Only the last part of a path, since reports are shared."""
    if source is None:
        return None
    return Path(source).resolve().name if isinstance(source, str | Path) else "data in memory"
