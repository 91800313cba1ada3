"""Estimates across groups, and across values of ε."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from blick_analysis.figures.style import (
    BLUE,
    FULL_WIDTH,
    GREY,
    INK,
    PALETTE,
    new_figure,
    shortened,
    style,
)
from blick_analysis.formats.wording import decimal, defined
from blick_analysis.models.paper import LABELS, MODELS
from blick_analysis.stats.groups import Groups
from blick_analysis.stats.summary import Summary


@style()
def forest(groups: Groups, overall: Summary) -> Figure:
    """Each group's suspicious-coincidence d, above that of everyone together."""
    rows = [(shortened(name, 24), group) for name, group in groups.summaries.items()]
    rows.append(("All", overall))
    height = 0.22 * (len(rows) + 1.6)
    total = height + 0.65
    figure = new_figure(FULL_WIDTH, total, auto_layout=False)
    axes = figure.add_axes((0.31, 0.45 / total, 0.46, height / total))
    across = axes.get_yaxis_transform()

    def write(y: float, name: str, people: str, estimate: str, weight: str = "normal") -> None:
        for x, text, side in (
            (-0.65, name, "left"),
            (-0.04, people, "right"),
            (1.48, estimate, "right"),
        ):
            axes.text(x, y, text, transform=across, ha=side, va="center", weight=weight)

    write(-1.1, shortened(groups.column, 24), "n", "d [95% interval]", "bold")
    for position, (name, summary) in enumerate(rows):
        pooled = summary is overall
        y = position + 0.4 * pooled
        d, low, high = (summary.coincidence[key] for key in ("d", "d_low", "d_high"))
        bounds = f" [{decimal(low)}, {decimal(high)}]" if defined(low) else ""
        write(y, name, f"{len(summary.answers.participants):,}", decimal(d) + bounds)
        colour = INK if pooled else BLUE
        axes.plot([low, high], [y, y], color=colour)
        axes.plot([d], [y], "D" if pooled else "s", color=colour, markersize=4.5)
    axes.axvline(0, color=GREY, linewidth=0.6, linestyle="--", ymax=0.93, zorder=0)
    axes.set(ylim=(len(rows), -1.6), yticks=[], xlabel="Suspicious-coincidence effect (d)")
    axes.spines["left"].set_visible(False)
    return figure


@style()
def sensitivity(table: pd.DataFrame, epsilon: float) -> Figure:
    figure = new_figure(FULL_WIDTH, 2.2, auto_layout=False)
    axes = figure.add_axes((0.09, 0.19, 0.58, 0.72))
    x = np.log10(table["epsilon"].to_numpy())
    for name, colour, marker in zip(MODELS, PALETTE, "os^D", strict=False):
        axes.plot(x, table[name], marker=marker, color=colour, label=LABELS[name])
    axes.axvline(np.log10(epsilon), color=GREY, linewidth=0.6, linestyle="--", zorder=0)
    axes.set_xticks(x, [f"{value:g}" for value in table["epsilon"]])
    axes.set(xlabel="ε (logarithmic scale)", ylabel="R²")
    axes.set_ylim(top=min(axes.get_ylim()[1], 1.01))
    axes.locator_params(axis="y", nbins=5)
    axes.grid(axis="y")
    axes.legend(loc="center left", bbox_to_anchor=(1.02, 0.5))
    return figure
