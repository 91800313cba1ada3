"""Each object's mean rating on a scale, such as one of typicality."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from blick_analysis.stats.contrasts import ALPHA

SCALE = ["prompt", "points"]
"""Ratings are pooled only where these are the same."""


def mean_ratings(ratings: pd.DataFrame) -> pd.DataFrame:
    """A row for each scale and object, highest first, with the t interval over participants.

    Where everyone agrees there is no interval.
    """
    keys = [*SCALE, "object"]
    people = ratings.groupby([*keys, "participant"], observed=True)["rating"].mean()
    table = people.groupby(keys, observed=True).agg(n="size", mean="mean", sd="std").reset_index()
    margin = stdtrit(table["n"] - 1, 1 - ALPHA / 2) * table["sd"] / np.sqrt(table["n"])
    margin = margin.where(margin > 0)
    table["low"] = (table["mean"] - margin).clip(lower=1)
    table["high"] = (table["mean"] + margin).clip(upper=table["points"])
    table = table.sort_values([*SCALE, "mean"], ascending=[True, True, False])
    return table.astype({"points": int}).reset_index(drop=True)
