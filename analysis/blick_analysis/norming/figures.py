"""The pictures themselves, with their names and their typicality."""

from collections.abc import Mapping, Sequence
from math import ceil

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from blick_analysis.dataset.loading import Dataset
from blick_analysis.figures.style import (
    BLUE,
    FULL_WIDTH,
    GREY,
    LIGHT_GREY,
    new_figure,
    shortened,
    style,
)
from blick_analysis.formats.pictures import MOST_PICTURES, SIZE, thumbnails
from blick_analysis.formats.wording import percent

_IN_A_ROW, _MOST_NAMED = 9, 108
_MOST_RATED, _FEWEST_PLACES, _MOST_SCALES = 24, 12, 8
_GAP = SIZE // 6
Pictures = Mapping[str, Image.Image]


@style()
def draw(
    prompts: Sequence[pd.DataFrame], scales: Sequence[pd.DataFrame], dataset: Dataset
) -> dict[str, Figure]:
    """Of very many pictures, those with the least agreement, and those at the scale's two ends."""
    figures = {}
    if prompts:
        shown = max(prompts, key=len).tail(_MOST_NAMED)
        figures["name_agreement"] = _naming(shown, _pictures(dataset, [shown]))
    if scales:
        half = _MOST_RATED // 2
        ends = [
            pd.concat([means[:half], means[half:].tail(half)]) for means in scales[:_MOST_SCALES]
        ]
        figures["typicality"] = _typicality(ends, _pictures(dataset, ends))
    return figures


def _pictures(dataset: Dataset, tables: Sequence[pd.DataFrame]) -> Pictures:
    items = list({name: dataset.items[name] for t in tables for name in t["object"]}.items())
    pictures: dict[str, Image.Image] = {}
    for start in range(0, len(items), MOST_PICTURES):
        pictures |= thumbnails(dataset.folder, dict(items[start : start + MOST_PICTURES]))[0]
    return pictures


def _naming(table: pd.DataFrame, pictures: Pictures) -> Figure:
    side, rows = FULL_WIDTH / _IN_A_ROW, ceil(len(table) / _IN_A_ROW)
    top = 1.0 if pictures else 0.05  # where the bar stands, in units of a picture's side
    pitch, heading = top + 0.62, 0.4
    figure = new_figure(height=side * (rows * pitch + heading), auto_layout=False)
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    title = shortened(table["prompt"].iloc[0], 90) or "Name agreement"
    axes.text(0.08, -heading / 2, title, weight="bold", size=9, va="center")
    for row in range(rows):
        line, y = table[row * _IN_A_ROW : (row + 1) * _IN_A_ROW], row * pitch
        _strip(axes, line["object"].tolist(), pictures, (0, len(line), y + 1, y))
        left = np.arange(len(line)) + 0.1
        axes.hlines([y + top] * len(line), left, left + 0.8, LIGHT_GREY, linewidth=3)
        axes.hlines([y + top] * len(line), left, left + 0.8 * line["share"], BLUE, linewidth=3)
        for place, one in enumerate(line.to_dict("records")):
            name = f"{shortened(one['modal_name'], 12)} {percent(one['share'])}"
            axes.text(place + 0.5, y + top + 0.22, name, ha="center", size=6.5, weight="bold")
            label = shortened(one["object"], 17)
            axes.text(place + 0.5, y + top + 0.39, label, ha="center", size=6, color=GREY)
    axes.set(xlim=(0, _IN_A_ROW), ylim=(rows * pitch, -heading))
    return figure


def _typicality(scales: Sequence[pd.DataFrame], pictures: Pictures) -> Figure:
    """Each panel is laid out in inches, so that its pictures come out square."""
    places, margin = max(_FEWEST_PLACES, *map(len, scales)), 0.45
    side = (FULL_WIDTH - margin - 0.1) / places
    title, plot, strip, labels = 0.35, 0.95, side * bool(pictures), 0.55
    panel = title + plot + strip + labels
    figure = new_figure(height=panel * len(scales), auto_layout=False)

    def axes_at(number: int, top: float, height: float, count: int) -> Axes:
        bottom = panel * (len(scales) - number) - top - height
        across, up = figure.get_size_inches()
        box = (margin / across, bottom / up, side * count / across, height / up)
        return figure.add_axes(box, xlim=(-0.5, count - 0.5))

    for number, table in enumerate(scales):
        x, points = np.arange(len(table)), table["points"].iloc[0]
        axes = axes_at(number, title, plot, len(table))
        axes.vlines(x, table["low"], table["high"], BLUE, linewidth=1)
        axes.plot(x, table["mean"], "o", color=BLUE, markersize=3)
        axes.set(ylim=(0.7, points + 0.3), ylabel="Mean rating")
        axes.set_yticks([1, (1 + points) / 2, points], ["1", f"{(1 + points) / 2:g}", str(points)])
        axes.set_title(shortened(table["prompt"].iloc[0], 90))
        axes.grid(axis="y")
        names = [shortened(name, 17) for name in table["object"]]
        axes.set_xticks(x, names, rotation=40, ha="right", rotation_mode="anchor", size=6)
        axes.tick_params("x", length=0, pad=72 * strip + 4)
        if pictures:
            below = axes_at(number, title + plot + 0.02, strip, len(table))
            below.set_axis_off()
            _strip(below, table["object"].tolist(), pictures, (-0.5, len(table) - 0.5, 1, 0))
    return figure


def _strip(
    axes: Axes, names: list[str], pictures: Pictures, extent: tuple[float, float, float, float]
) -> None:
    """A row of pictures as one image, which saves many times faster than one for each."""
    if pictures:
        step = SIZE + _GAP
        sheet = Image.new("RGB", (step * len(names), step), "white")
        for place in (place for place, name in enumerate(names) if name in pictures):
            sheet.paste(pictures[names[place]], (place * step + _GAP // 2, _GAP // 2))
        axes.imshow(np.asarray(sheet), extent=extent, aspect="auto", interpolation="none")
