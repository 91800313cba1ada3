"""The figures of a plan: power, and recovery of the tree."""

from collections.abc import Mapping, Sequence
from itertools import cycle, groupby
from textwrap import fill
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter, StrMethodFormatter

from blick_analysis.figures.style import GREY, PALETTE, new_figure, style
from blick_analysis.planning.power import NULL, Curve, Goal
from blick_analysis.planning.recovery import Recovery

_LABEL_WIDTH = 48
_MARKERS = "osD^vP"  # so that lines can be told apart in grey


@style()
def power_figure(panels: Mapping[str, Sequence[Curve]], goal: Goal) -> Figure:
    heights = [max(2.3, 0.5 + 0.5 * len(curves)) for curves in panels.values()]
    figure = new_figure(height=sum(heights))
    figure.subplots(len(panels), height_ratios=heights)
    for axes, (title, curves) in zip(figure.axes, panels.items(), strict=True):
        real = [curve for curve in curves if curve.assumption != NULL]
        for curve, colour, marker in zip(real, cycle(PALETTE), cycle(_MARKERS)):
            needed = curve.needed(goal.power)
            axes.plot(
                curve.participants,
                curve.power,
                color=colour,
                marker=marker,
                markevery=(curve.participants == needed).tolist(),
                label=_label(curve, needed),
            )
        for curve in (curve for curve in curves if curve.assumption == NULL):
            label = f"no effect: false positives at α = {goal.alpha:g}"
            axes.plot(curve.participants, curve.power, color=GREY, linestyle="--", label=label)
        _finish(axes, title, "Participants in all", "Power")
        axes.axhline(goal.power, color=GREY, linestyle=":", linewidth=0.8)
        axes.legend(loc="center left", bbox_to_anchor=(1.02, 0.5), labelspacing=1)
    return figure


def _label(curve: Curve, needed: int | None) -> str:
    size = curve.size + (f"; N\N{NBSP}=\N{NBSP}{needed:,}" if needed else "")
    return "\n".join(fill(line, _LABEL_WIDTH) for line in (curve.case, size))


@style()
def recovery_figure(points: Sequence[Recovery], goal: Goal) -> Figure:
    lines = [list(line) for _, line in groupby(points, lambda point: point.scheme)]
    figure = new_figure(height=2.7 + 0.1 * len(lines))
    whole, mean = figure.subplots(1, 2)
    for line, colour, marker in zip(lines, cycle(PALETTE), cycle(_MARKERS)):
        raters = [point.raters for point in line]
        look: dict[str, Any] = {"color": colour, "marker": marker, "markersize": 3}
        whole.plot(raters, [point.whole_tree for point in line], label=line[0].scheme, **look)
        mean.plot(raters, [point.categories for point in line], **look)
    whole.axhline(goal.power, color=GREY, linestyle=":", linewidth=0.8)
    _finish(whole, "Every category is recovered", "Raters", "Share of experiments")
    _finish(mean, "Categories recovered", "Raters", "Share of categories")
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def _finish(axes: Axes, title: str, across: str, upwards: str) -> None:
    axes.set(title=title, xlabel=across, ylabel=upwards, xscale="log", ylim=(-0.02, 1.02))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if axes.get_xlim()[1] < 900 else (1, 3)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y")
