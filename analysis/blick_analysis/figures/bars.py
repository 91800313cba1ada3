"""Generalization as the paper draws it: four bars for each kind of example set."""

from collections.abc import Mapping
from math import ceil

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from blick_analysis.arrays import Integers
from blick_analysis.figures.style import (
    FULL_WIDTH,
    GREY,
    INK,
    MATCH_COLOURS,
    new_figure,
    shortened,
    style,
)
from blick_analysis.formats.taxonomy import MATCHES
from blick_analysis.formats.wording import defined, proportion, significant
from blick_analysis.models.paper import LABELS, MODELS
from blick_analysis.stats.summary import Summary

_PEOPLE = {"marker": "o", "markersize": 3, "markerfacecolor": "white", "markeredgewidth": 0.8}


@style()
def overall(summary: Summary) -> Figure:
    kinds = _kinds(summary)
    figure, (axes,) = _panels([""], kinds, columns=1 if len(kinds) > 2 else 2, height=1.9)
    cells = _of_kinds(summary.generalization, kinds)
    _observed(axes, cells)
    for test in summary.gradient[summary.gradient["significant"]].to_dict("records"):
        cell = len(MATCHES) * list(kinds).index(test["kind"]) + MATCHES.index(test["farther"])
        top = np.fmax(cells["mean"].iloc[cell], cells["high"].iloc[cell])
        axes.text(_places(cells)[cell], top - 0.01, "*", ha="center", va="bottom", size=11)
    return figure


@style()
def parts(tables: Mapping[str, pd.DataFrame], summary: Summary) -> Figure:
    """A panel for each domain or group."""
    kinds = _kinds(summary)
    columns = (
        min(len(tables), 4) if len(kinds) == 1 else 1 if len(tables) <= 3 and len(kinds) > 2 else 2
    )
    figure, panels = _panels(list(tables), kinds, columns=columns, height=1.15)
    for axes, cells in zip(panels, tables.values(), strict=True):
        _observed(axes, _of_kinds(cells, kinds))
    return figure


@style()
def models(summary: Summary, *, simulated: bool, judged: bool) -> Figure:
    """R² and β are printed if the data are enough to have them `judged`."""
    titles = [LABELS[name] for name in MODELS]
    observed = "Simulated" if simulated else "People"
    kinds = _kinds(summary)
    figure, panels = _panels(titles, kinds, columns=2, height=1.35, points=observed)
    cells = _of_kinds(summary.generalization, kinds)
    x = _places(cells)
    for axes, name in zip(panels, MODELS, strict=True):
        _bars(axes, cells, name)
        axes.vlines(x, cells["low"], cells["high"], color=INK, linewidth=0.8)
        axes.plot(x, cells["mean"], linestyle="", color=INK, clip_on=False, **_PEOPLE)  # type: ignore[arg-type]
        fit = summary.model(name)
        beta = f"β = {significant(fit['beta'])},  " if defined(fit["beta"]) else ""
        label = f"{beta}R² = {proportion(fit['r2'])}"
        if judged:
            axes.text(0, 1, label, transform=axes.transAxes, va="bottom", size=7.5)
    return figure


def _kinds(summary: Summary) -> dict[str, str]:
    """The labels of the kinds of examples that anyone met."""
    cells, labels = summary.generalization, summary.answers.kind_labels
    return {kind: labels[kind] for kind in cells["kind"][cells["n"] > 0]} or labels


def _of_kinds(cells: pd.DataFrame, kinds: Mapping[str, str]) -> pd.DataFrame:
    return cells[cells["kind"].isin(list(kinds))]


def _places(cells: pd.DataFrame) -> Integers:
    """With a gap after each kind's bars."""
    return np.arange(len(cells)) + np.arange(len(cells)) // len(MATCHES)


def _observed(axes: Axes, cells: pd.DataFrame) -> None:
    _bars(axes, cells, "mean")
    axes.vlines(_places(cells), cells["low"], cells["high"], color=INK, linewidth=0.9)
    darkest = cells[::4]  # Over these bars, only white shows.
    axes.vlines(_places(cells)[::4], darkest["low"], darkest["mean"], color="white", linewidth=1)


def _bars(axes: Axes, cells: pd.DataFrame, column: str) -> None:
    places, heights = _places(cells), cells[column].to_numpy()
    shown = heights > 0
    outlines = [
        [(x - 0.45, 0), (x - 0.45, height), (x + 0.45, height), (x + 0.45, 0)]
        for x, height in zip(places[shown], heights[shown], strict=True)
    ]
    colours = [MATCH_COLOURS[match] for match in cells["match"][shown]]
    axes.add_collection(PolyCollection(outlines, facecolors=colours, linewidths=0))
    # An empty cell must not look like a rate of zero.
    for xs, missing in zip(places.reshape(-1, 4), np.isnan(heights).reshape(-1, 4), strict=True):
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
        axes.set(xlim=(-0.9, 5 * len(kind_labels) - 1.1), ylim=(0, 1.08))
        axes.set_xticks(np.arange(len(kind_labels)) * 5 + 1.5, list(kind_labels.values()))
        axes.tick_params(
            "x", length=0, pad=4, labelsize=8 if columns * len(kind_labels) <= 4 else 6.5
        )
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
