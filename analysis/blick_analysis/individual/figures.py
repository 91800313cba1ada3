"""Figures of the model of individuals, each drawn from the table of the same name."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from blick_analysis.figures.style import BLUE, GREY, INK, ORANGE, SKY, new_figure, style
from blick_analysis.individual.order import ORDERS, SOURCES

_MOST_DOTS = 400
_TRAITS = {
    "basic_bias": ("Basic-level bias", "β"),
    "size_principle": ("Size principle", "Weight of an example"),
    "care": ("Care", "Chance of choosing a member"),
}


@style()
def ingredients(table: pd.DataFrame) -> Figure:
    shown = table[table["ingredient"] != "everything"].sort_values("bits_saved")
    figure = new_figure(height=2.6)
    axes = figure.subplots()
    errors, line = 1.96 * shown["standard_error"], {"elinewidth": 0.8, "ecolor": INK}
    axes.barh(
        shown["description"], shown["bits_saved"], 0.65, color=SKY, xerr=errors, error_kw=line
    )
    axes.axvline(0, color=INK, linewidth=0.6)
    axes.set_xlabel("Bits per trial saved on new people")
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    return figure


@style()
def people(table: pd.DataFrame) -> Figure:
    figure = new_figure(height=2.3)
    for axes, (name, (title, unit)) in zip(figure.subplots(1, 3), _TRAITS.items(), strict=True):
        ranks = np.unique(np.linspace(0, len(table) - 1, _MOST_DOTS).round().astype(int))
        axes.plot(ranks + 1, np.sort(table[name])[ranks], "o", color=BLUE, markersize=2)
        axes.set(title=title, xlabel="Participants, in rank order", ylabel=unit)
        axes.xaxis.get_major_locator().set_params(integer=True, nbins=4, min_n_ticks=1)
        if name != "care":
            axes.axhline(1, color=GREY, linewidth=0.6, linestyle="--")
        if name == "basic_bias":
            axes.set_yscale("log")
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
            axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
            axes.yaxis.set_minor_formatter(NullFormatter())
    return figure


@style()
def order(table: pd.DataFrame) -> Figure:
    figure = new_figure(height=2.3)
    panels = figure.subplots(1, len(SOURCES), sharey=True)
    for axes, (source, title) in zip(panels, SOURCES.items(), strict=True):
        rows = table[table["source"] == source].set_index("order").loc[list(ORDERS)]
        for shift, column, colour, label in (
            (-0.19, "one", BLUE, "1 example"),
            (0.19, "three_subordinate", ORANGE, "Several subordinate examples"),
        ):
            axes.bar(np.arange(2) + shift, rows[column], 0.36, color=colour, label=label)
        axes.set_xticks([0, 1], ["One first", "Several first"])
        axes.set_title(title.replace(" without", "\nwithout").replace(" or a", "\nor a"), size=8)
        axes.set_ylim(0, 1)
    panels[0].set_ylabel("Basic-level matches chosen")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


DRAWINGS = {
    "individual_ingredients": ingredients,
    "individual_people": people,
    "individual_order": order,
}
