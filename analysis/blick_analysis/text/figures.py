"""The figures of the two evaluations, and of the study with people."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure

from blick_analysis.figures.style import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    SKY,
    VERMILION,
    new_figure,
    style,
)

COLOURS = {"ours": BLUE, "weighted": SKY, "sum": ORANGE, "nonce2vec": GREEN, "w2v": VERMILION}
MOST_PANELS = 24


@style()
def binned_ranks(ranks: pd.DataFrame, vocabulary_size: int) -> Figure:
    """How many true vectors fell in each band of ranks. `ranks` has a column for each learner."""
    tops = [10**power for power in range(math.ceil(math.log10(vocabulary_size)))]
    edges = [0, *tops, vocabulary_size]
    learners = ranks.columns.drop("word")
    figure = new_figure()
    axes = figure.subplots()
    width = 0.8 / len(learners)
    for position, name in enumerate(learners):
        counts, _ = np.histogram(ranks[name], np.array(edges) + 0.5)
        places = np.arange(len(counts)) + (position + 0.5) * width - 0.4
        axes.bar(places, counts, width, label=name, color=COLOURS[name])
    bands = [f"{low + 1:,}–\n{high:,}" for low, high in zip(tops, edges[2:], strict=True)]
    axes.set_xticks(range(len(bands) + 1), ["1", *bands])
    axes.set(xlabel="Rank of the true vector", ylabel="Definitions")
    axes.grid(axis="y")
    figure.legend(loc="outside upper center", ncols=len(learners))
    return figure


@style()
def agreement(scores: Mapping[str, Mapping[Any, Mapping[str, Any]]], axis_label: str) -> Figure:
    """Each learner's ρ, with its interval, at each level."""
    levels = list(dict.fromkeys(level for one in scores.values() for level in one))
    figure = new_figure()
    axes = figure.subplots()
    for position, (name, by_length) in enumerate(scores.items()):
        offset = (position - (len(scores) - 1) / 2) * 0.1
        places = [levels.index(level) + offset for level in by_length]
        low, high = zip(*(one["rho_interval"] for one in by_length.values()), strict=True)
        colour = COLOURS.get(name, INK)
        axes.vlines(places, low, high, color=colour)
        rhos = [one["rho"] for one in by_length.values()]
        axes.plot(places, rhos, "os^Dv<"[position], color=colour, label=name)
    axes.axhline(0, color=GREY, linewidth=0.6)
    axes.set_xticks(range(len(levels)), map(str, levels))
    axes.set(xlabel=axis_label, ylabel="Spearman’s ρ with people", xlim=(-0.5, len(levels) - 0.5))
    axes.grid(axis="y")
    figure.legend(loc="outside right center")
    return figure


@style()
def table(cells: pd.DataFrame) -> Figure:
    figure = new_figure(height=0.25 * (len(cells) + 1) + 0.1)
    axes = figure.subplots()
    axes.axis("off")
    rows = [list(cells.columns), *cells.to_numpy().tolist()]
    drawn = axes.table(rows, cellLoc="center", loc="center", edges="open")
    drawn.auto_set_font_size(False)
    for (row, _), cell in drawn.get_celld().items():
        cell.set(height=1 / len(rows), linewidth=0.6)
        cell.visible_edges = "TB" if row == 0 else "B" if row == len(cells) else ""
        cell.set_text_props(weight="bold" if row == 0 else "normal")
    return figure


@style()
def probe_ratings(probes: pd.DataFrame) -> Figure:
    """One panel for each item: people's mean rating of each probe, by the sentences read."""
    items = list(probes.groupby("item"))[:MOST_PANELS]
    lengths = sorted(set(probes["sentences"]))
    shades = colormaps["Blues"](np.linspace(1, 0.45, len(lengths))[::-1])
    columns = min(4, len(items))
    rows = math.ceil(len(items) / columns)
    figure = new_figure(height=1.35 * rows + 0.7)
    panels = figure.subplots(rows, columns, sharex=True, squeeze=False).ravel()
    marks = {}
    for axes, (item, probes) in zip(panels, items, strict=False):
        order = list(probes.groupby("probe")["mean_rating"].mean().sort_values().index)
        for position, (length, shade) in enumerate(zip(lengths, shades, strict=True)):
            cell = probes[probes["sentences"] == length]
            places = [order.index(probe) for probe in cell["probe"]]
            marker = "os^"[position % 3]
            (marks[length],) = axes.plot(cell["mean_rating"], places, marker, color=shade)
        axes.set_yticks(range(len(order)), order)
        axes.set(title=str(item), ylim=(-0.5, len(order) - 0.5))
        axes.grid(axis="y")
    for axes in panels[len(items) :]:
        axes.remove()
    figure.supxlabel("Mean rating", size=8)
    labels = [f"{length} sentences" for length in marks]
    figure.legend(list(marks.values()), labels, loc="outside upper center", ncols=len(marks))
    return figure
