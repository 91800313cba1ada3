"""One figure for the comparison: each model's score, and where each theory misses."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from blick_analysis.figures.style import (
    BLUE,
    FULL_WIDTH,
    GREY,
    INK,
    ORANGE,
    SKY,
    new_figure,
    shortened,
    style,
)
from blick_analysis.formats.wording import proportion

MOST_KINDS = 6
_SHORT = {
    "subordinate": "sub",
    "alternative": "alt",
    "basic": "basic",
    "superordinate": "super",
    "nonmatch": "other",
}
_COLOURS = LinearSegmentedColormap.from_list("misses", [SKY, "white", ORANGE])
_DEEPEST = 0.4
_ROW, _LEFT, _RIGHT = 0.17, 1.85, 0.1  # inches


@style()
def comparison_figure(scores: pd.DataFrame, margin: float, misses: pd.DataFrame) -> Figure:
    theories = scores[scores["role"] == "theory"]
    scored = scores[scores["bits_per_trial"].notna() & (scores["model"] != "blind")]
    upper, lower = _ROW * len(scored), _ROW * (len(theories) + 1)
    height = lower + 1.05 + (upper + 0.8) * bool(upper)
    figure = new_figure(height=height, auto_layout=False)

    def panel(bottom: float, tall: float, title: str, labels: list[str]) -> Axes:
        wide = 1 - (_LEFT + _RIGHT) / FULL_WIDTH
        axes = figure.add_axes((_LEFT / FULL_WIDTH, bottom / height, wide, tall / height))
        axes.set(yticks=[], ylim=(len(labels) - 0.5, -0.5))
        figure.text(0.01, (bottom + tall + 0.1) / height, title, size=9, weight="bold")
        for row, label in enumerate(labels):
            beside = axes.get_yaxis_transform()
            axes.text(-0.01, row, shortened(label, 32), transform=beside, ha="right", va="center")
        return axes

    if upper:
        title = "Prediction of new people"
        _scores(panel(lower + 1.5, upper, title, list(scored["label"])), scored, margin)
    title = "Where each theory misses: expected less observed share chosen"
    _misses(panel(0.7, lower, title, ["People chose", *theories["label"]]), theories, misses)
    return figure


def _scores(axes: Axes, scores: pd.DataFrame, margin: float) -> None:
    """The bars are those of the paired difference, so they show which gaps are clear."""
    bits, reach = scores["bits_per_trial"].to_numpy(), margin * scores["behind_theory_error"]
    rows, theory = np.arange(len(scores)), (scores["role"] == "theory").to_numpy()
    axes.axvline(bits[theory][0], color=GREY, linewidth=0.6, linestyle="--")
    axes.hlines(rows, bits - reach, bits + reach, color=INK, linewidth=0.8)
    axes.plot(bits[theory], rows[theory], "o", color=BLUE)
    axes.plot(bits[~theory], rows[~theory], "s", color=GREY)
    axes.locator_params(axis="x", nbins=6)
    axes.set_xlabel("Bits per trial (fewer is better)")


def _misses(axes: Axes, theories: pd.DataFrame, misses: pd.DataFrame) -> None:
    people = misses.groupby("trials", sort=False)["people"].max()
    misses = misses[misses["trials"].isin(people.nlargest(MOST_KINDS).index)]
    cells = misses[misses["model"] == theories["model"].iloc[0]]
    by_model = [misses[misses["model"] == name] for name in theories["model"]]
    shades = np.array([0 * cells["miss"], *(rows["miss"] for rows in by_model)])
    edges = np.arange(len(cells) + 1) - 0.5, np.arange(len(shades) + 1) - 0.5
    axes.pcolormesh(*edges, shades, cmap=_COLOURS, vmin=-_DEEPEST, vmax=_DEEPEST)
    axes.set_axis_off()
    size = float(np.clip(110 / len(cells), 4.5, 7))

    def write(x: float, y: float, text: str, va: str = "center") -> None:
        axes.text(x, y, text, ha="center", va=va, size=size)

    for x, cell in enumerate(cells.to_dict("records")):
        write(x, 0, proportion(cell["observed"]))
        write(x, len(shades), _SHORT[cell["objects"]])
    for y, rows in enumerate(by_model, 1):
        for x in np.flatnonzero(rows["clear"]).tolist():
            write(x, y, ("+" if shades[y, x] > 0 else "") + proportion(shades[y, x]))
    kinds, ends = cells["trials"].to_numpy(), []
    for kind in cells["trials"].unique():
        at = np.flatnonzero(kinds == kind)
        letters = int(len(at) / len(cells) * 620 / size)
        write(at.mean(), len(shades) + 0.6, "\n".join(textwrap.wrap(kind, max(letters, 8))), "top")
        ends.append(at[-1] + 0.5)
    axes.vlines([-0.5, *ends], -0.5, len(shades) - 0.5, color=GREY, linewidth=0.6, clip_on=False)
    axes.hlines(
        [-0.5, 0.5, len(shades) - 0.5], -0.5, ends[-1], color=GREY, linewidth=0.6, clip_on=False
    )
