"""The figures of a plan: power, and recovery of the tree."""

from collections.abc import Sequence
from itertools import cycle, groupby
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter, StrMethodFormatter

from blick_analysis.figures.style import FULL_WIDTH, GREY, PALETTE, new_figure, style
from blick_analysis.planning.power import EFFECT, NULL, Curve, Goal
from blick_analysis.planning.recovery import Recovery

_MARKERS = "osD^vP"  # so that lines can be told apart in grey


@style()
def power_figure(curves: Sequence[Curve], goal: Goal) -> Figure:
    effects = [curve for curve in curves if curve.test == EFFECT]
    panels = {"Suspicious-coincidence effect": effects}
    if differences := [curve for curve in curves if curve.test != EFFECT]:
        panels["Its difference between conditions"] = differences
    figure = _figure(len(panels), legend_rows=max(len(effects), len(differences) // 2 + 1))
    for axes, (title, own) in zip(figure.axes, panels.items(), strict=True):
        real = [curve for curve in own if curve.assumption != NULL]
        for curve, colour, marker in zip(real, cycle(PALETTE), cycle(_MARKERS)):
            needed = curve.needed(goal.power)
            label = f"{curve.assumption}, d = {curve.d:z.2f}"
            axes.plot(
                curve.participants,
                curve.power,
                color=colour,
                marker=marker if needed else None,
                markevery=(curve.participants == needed).tolist(),
                label=(label if curve.test == EFFECT else f"{curve.test}: {label}")
                + (f" (N = {needed:,})" if needed else ""),
            )
        for number, curve in enumerate(curve for curve in own if curve.assumption == NULL):
            label = "" if number else f"no effect (false positives, α = {goal.alpha:g})"
            axes.plot(curve.participants, curve.power, color=GREY, linestyle="--", label=label)
        _finish(axes, title, "Participants in all", "Experiments that are significant")
        axes.axhline(goal.power, color=GREY, linestyle=":", linewidth=0.8)
        axes.legend(loc="upper left", bbox_to_anchor=(0, -0.2), borderaxespad=0)
    return figure


@style()
def recovery_figure(points: Sequence[Recovery], goal: Goal) -> Figure:
    lines = [list(line) for _, line in groupby(points, lambda point: point.scheme)]
    figure = _figure(2, legend_rows=(len(lines) + 1) // 2)
    whole, mean = figure.axes
    for line, colour, marker in zip(lines, cycle(PALETTE), cycle(_MARKERS)):
        raters = [point.raters for point in line]
        look: dict[str, Any] = {"color": colour, "marker": marker, "markersize": 3}
        whole.plot(raters, [point.whole_tree for point in line], label=line[0].scheme, **look)
        mean.plot(raters, [point.categories for point in line], **look)
    whole.axhline(goal.power, color=GREY, linestyle=":", linewidth=0.8)
    _finish(whole, "The whole tree is recovered", "Raters", "Experiments that find every category")
    _finish(mean, "Categories recovered", "Raters", "Categories that are exactly a node")
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def _figure(panels: int, legend_rows: int) -> Figure:
    figure = new_figure(FULL_WIDTH if panels > 1 else 4.6, 2.7 + 0.17 * legend_rows)
    figure.subplots(1, panels)
    return figure


def _finish(axes: Axes, title: str, across: str, upwards: str) -> None:
    axes.set(title=title, xlabel=across, ylabel=upwards, xscale="log", ylim=(-0.02, 1.02))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y")
