"""People's ratings from the `sentences` study: read them, and average them by item and length."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from blick_analysis.dataset.frames import convert, numbers, read_frame, refuse, refuse_repeats
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.folder import Folder
from blick_analysis.text.evaluation import spearman
from blick_analysis.text.tasks import Chimera
from blick_analysis.text.tokens import fold, tokenize

READING = ["item", "sentences"]
"""An item, read up to some number of its sentences."""


def read_table(folder: Folder, stem: str, columns: Sequence[str]) -> pd.DataFrame:
    name = folder.table_name(stem)
    if name is None or (data := folder.read(name)) is None:
        raise InputError(f"{folder.path} has no {stem}.csv, which a study of sentences needs.")
    return read_frame(data, name, columns)


def read_items(folder: Folder) -> pd.DataFrame:
    items = read_table(folder, "items", ("item", "position", "sentence"))
    items["position"] = numbers(items, "position")
    refuse_repeats(items, ["item", "position"])
    items = items.sort_values(["item", "position"])
    refuse(
        items,
        (items["position"] != items.groupby("item").cumcount() + 1).to_numpy(),
        lambda row: f"the positions of item {row['item']!r} must run 1, 2, 3 with no gap.",
    )
    return items


def read_probe_ratings(folder: Folder, items: pd.DataFrame) -> pd.DataFrame:
    """Rows without a rating are dropped."""
    ratings = read_table(folder, "probe_ratings", ("participant", *READING, "probe", "rating"))
    ratings["rating"] = numbers(ratings, "rating")
    ratings["probe"] = convert(ratings["probe"], fold, object)
    refuse(ratings, ratings["probe"].to_numpy() == "", lambda _: "the probe is empty.")
    available = ratings["item"].map(items["item"].value_counts()).to_numpy(dtype=float)
    refuse(ratings, pd.isna(available), lambda row: f"items.csv has no item {row['item']!r}.")
    read = numbers(ratings, "sentences")
    refuse(
        ratings,
        ~((read >= 1) & (read <= available) & (read % 1 == 0)),
        lambda row: f"'{row['sentences']}' is not a number of sentences that {row['item']!r} has.",
    )
    ratings["sentences"] = read.astype(int)
    refuse_repeats(ratings, ["participant", *READING, "probe"])
    return ratings.dropna(subset="rating")


def mean_ratings(ratings: pd.DataFrame) -> pd.DataFrame:
    groups = ratings.groupby([*READING, "probe"])["rating"]
    return groups.agg(n="size", mean_rating="mean", sd="std").reset_index()


def as_chimeras(means: pd.DataFrame, items: pd.DataFrame) -> list[Chimera]:
    """One for each reading, in the order of `means`."""
    sentences = {
        item: tuple(map(tokenize, rows)) for item, rows in items.groupby("item")["sentence"]
    }
    rated: dict[tuple[str, int], dict[str, float]] = defaultdict(dict)
    for item, read, probe, mean in means[[*READING, "probe", "mean_rating"]].to_numpy(dtype=object):
        rated[item, read][probe] = mean
    return [Chimera(item, sentences[item][:read], means) for (item, read), means in rated.items()]


def agreement_of_people(ratings: pd.DataFrame) -> pd.DataFrame:
    """For each reading with several raters, the mean ρ of one rater with the mean of the rest."""
    groups = ratings.groupby([*READING, "probe"])["rating"]
    others = groups.transform("size") - 1
    ratings = ratings.assign(rest=(groups.transform("sum") - ratings["rating"]) / others)
    ratings = ratings[others > 0]
    given, rest = ratings["rating"].to_numpy(), ratings["rest"].to_numpy()
    trial = ratings.groupby([*READING, "participant"]).ngroup()
    rhos = {key: spearman(given[at], rest[at]) for key, at in trial.groupby(trial).indices.items()}
    trials = ratings.assign(rho=trial.map(rhos))[~trial.duplicated()]
    return trials.groupby(READING)["rho"].mean().reset_index()
