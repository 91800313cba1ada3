"""Generalization as the paper draws it: four bars for each kind of example set."""

from collections.abc import Mapping
from itertools import compress
from math import ceil

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from blick_analysis.arrays import Floats
from blick_analysis.figures.style import (
    FULL_WIDTH,
    GREY,
    INK,
    MATCH_COLOURS,
    MODEL_LABELS,
    new_figure,
    shortened,
    style,
)
from blick_analysis.formats.taxonomy import KINDS, MATCHES
from blick_analysis.formats.wording import defined, proportion, significant
from blick_analysis.models.paper import MODELS
from blick_analysis.stats.cells import CELLS
from blick_analysis.stats.summary import Summary

_X = np.array([5 * KINDS.index(kind) + MATCHES.index(match) for kind, match in CELLS])
_PEOPLE = {"marker": "o", "markersize": 3, "markerfacecolor": "white", "markeredgewidth": 0.8}


@style()
def overall(summary: Summary) -> Figure:
    figure, (axes,) = _panels([""], summary.answers.kind_labels, columns=1, height=1.9)
    cells = summary.generalization
    _observed(axes, cells)
    for test in summary.gradient[summary.gradient["significant"]].to_dict("records"):
        cell = CELLS.index((test["kind"], test["farther"]))
        top = np.fmax(cells["mean"].iloc[cell], cells["high"].iloc[cell])
        axes.text(_X[cell], top - 0.01, "*", ha="center", va="bottom", size=11)
    return figure


@style()
def parts(tables: Mapping[str, pd.DataFrame], kind_labels: Mapping[str, str]) -> Figure:
    """A panel for each domain or group."""
    columns = 1 if len(tables) <= 3 else 2
    figure, panels = _panels(list(tables), kind_labels, columns=columns, height=1.15)
    for axes, cells in zip(panels, tables.values(), strict=True):
        _observed(axes, cells)
    return figure


@style()
def models(summary: Summary, *, simulated: bool) -> Figure:
    titles = [MODEL_LABELS[name] for name in MODELS]
    observed = "Simulated" if simulated else "People"
    figure, panels = _panels(
        titles, summary.answers.kind_labels, columns=2, height=1.35, points=observed
    )
    cells = summary.generalization
    for axes, name in zip(panels, MODELS, strict=True):
        _bars(axes, cells[name].to_numpy())
        axes.vlines(_X, cells["low"], cells["high"], color=INK, linewidth=0.8)
        axes.plot(_X, cells["mean"], linestyle="", color=INK, clip_on=False, **_PEOPLE)  # type: ignore[arg-type]
        fit = summary.model(name)
        beta = f"β = {significant(fit['beta'])},  " if defined(fit["beta"]) else ""
        label = f"{beta}R² = {proportion(fit['r2'])}"
        axes.text(0, 1, label, transform=axes.transAxes, va="bottom", size=7.5)
    return figure


def _observed(axes: Axes, cells: pd.DataFrame) -> None:
    _bars(axes, cells["mean"].to_numpy())
    axes.vlines(_X, cells["low"], cells["high"], color=INK, linewidth=0.9)
    darkest = cells[::4]  # Over these bars, only white shows.
    axes.vlines(_X[::4], darkest["low"], darkest["mean"], color="white", linewidth=1)


def _bars(axes: Axes, heights: Floats) -> None:
    shown = heights > 0
    outlines = [
        [(x - 0.45, 0), (x - 0.45, height), (x + 0.45, height), (x + 0.45, 0)]
        for x, height in zip(_X[shown], heights[shown], strict=True)
    ]
    colours = [MATCH_COLOURS[match] for _, match in compress(CELLS, shown)]
    axes.add_collection(PolyCollection(outlines, facecolors=colours, linewidths=0))
    # An empty cell must not look like a rate of zero.
    for xs, missing in zip(_X.reshape(4, 4), np.isnan(heights).reshape(4, 4), strict=True):
        marks = [(xs.mean(), "no trials")] if missing.all() else [(x, "×") for x in xs[missing]]
        for x, text in marks:
            axes.text(x, 0.04, text, ha="center", size=6.5, color=GREY)


def _panels(
    titles: list[str],
    kind_labels: Mapping[str, str],
    *,
    columns: int,
    height: float,
    points: str = "",
) -> tuple[Figure, list[Axes]]:
    """Empty panels under one legend. Lengths are in inches."""
    left, right, gap, legend = 0.52, 0.06, 0.34, 0.42
    above, below = 0.42 if points else 0.26 if any(titles) else 0.06, 0.26
    width = (FULL_WIDTH - left - right - gap * (columns - 1)) / columns
    total = legend + ceil(len(titles) / columns) * (above + height + below)
    figure = new_figure(FULL_WIDTH, total, auto_layout=False)
    panels = []
    for number, title in enumerate(titles):
        row, column = divmod(number, columns)
        bottom = total - legend - (row + 1) * (above + height + below) + below
        x = left + column * (width + gap)
        axes = figure.add_axes((x / FULL_WIDTH, bottom / total, width / FULL_WIDTH, height / total))
        axes.set(xlim=(-0.9, 18.9), ylim=(0, 1.08))
        axes.set_xticks(np.arange(4) * 5 + 1.5, [kind_labels[kind] for kind in KINDS])
        axes.tick_params("x", length=0, pad=4, labelsize=8 if columns == 1 else 6.5)
        axes.set_yticks([0, 0.5, 1], ["0", ".5", "1"])
        axes.spines["left"].set_bounds(0, 1)
        axes.grid(axis="y")
        if title:
            letter = f"({chr(ord('a') + number)}) " if len(titles) <= 26 else ""
            axes.set_title(
                letter + shortened(title, 80 // columns), size=8, pad=13 if points else 3
            )
        panels.append(axes)
    middle = (total - legend - above + below) / 2 / total
    figure.text(0.015, middle, "Probability of generalization", rotation=90, va="center")

    handles: list[Patch | Line2D] = [Patch(visible=False, label="Test object's match:")]
    handles += [Patch(color=MATCH_COLOURS[match], label=match) for match in MATCHES]
    if points:
        handles.append(Line2D([], [], color=INK, linestyle="", label=points, **_PEOPLE))  # type: ignore[arg-type]
    figure.legend(
        handles=handles,
        loc="upper left",
        bbox_to_anchor=((left - 0.2) / FULL_WIDTH, 1 - 0.17 / total),
        ncols=len(handles),
        borderaxespad=0,
        handlelength=1,
        handletextpad=0.5,
        columnspacing=1.4,
    )
    return figure, panels
