"""Rates by condition, with their t intervals."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from blick_analysis.arrays import Floats
from blick_analysis.figures.style import FULL_WIDTH, INK, PALETTE, new_figure, shortened, style
from blick_analysis.formats.taxonomy import MATCHES
from blick_analysis.stats.terms import COINCIDENCE, Estimate, Term
from blick_analysis.stats.trials import ALL_KINDS

Labels = Mapping[str, str]
_MOST_BARS = 4
_MARKERS = "os^DvPX"
_LINE_LETTERS, _KEY_LETTERS = 110, 6  # The widths of a legend and of each key in it.
_LEGEND_ROW = 0.17  # inches
_SHORT_MATCHES = dict(zip(MATCHES, ("sub", "basic", "super", "non"), strict=True))


@style()
def term_figure(term: Term, kind_labels: Labels) -> Figure:
    """Bars in every cell for a few levels. Otherwise a panel for each main cell."""
    first, *others = sorted(term.factors, key=lambda factor: factor.values is None)
    if not (others or term.covariate) and len(first.levels) <= _MOST_BARS:
        figure, (axes,) = _panels(1, columns=1, height=1.9)
        _bars(axes, term, kind_labels)
        return figure
    cells = _main_cells(term)
    figure, panels = _panels(len(cells), columns=len(cells), height=1.9)
    place = term.factors.index(first)
    for axes, cell in zip(panels, cells, strict=True):
        lines: dict[str, list[Estimate]] = {}
        for each in term.breakdown(*cell):
            rest = (level for at, level in enumerate(each.level) if at != place)
            lines.setdefault(", ".join(rest), []).append(each)
        _points(axes, term, lines, place, 80 // len(cells))
        axes.set_title(_cell_label(term, cell, kind_labels), size=8)
    if others:
        _legend(panels[0], ", ".join(factor.name for factor in others))
    return figure


@style()
def overview(terms: Sequence[Term], kind_labels: Labels) -> Figure:
    """A small panel for each term's main cells."""
    columns = min(len(terms), 4 if all(len(t.factors[0].levels) < 3 for t in terms) else 2)
    figure, panels = _panels(len(terms), columns=columns, height=1.35)
    cells = dict.fromkeys((term.outcome, cell) for term in terms for cell in _main_cells(term))
    for axes, term in zip(panels, terms, strict=True):
        lines = {
            _cell_label(term, cell, kind_labels) + f" ({outcome})" * (outcome != "choices"): (
                term.breakdown(*cell) if outcome == term.outcome else []
            )
            for outcome, cell in cells
        }
        _points(axes, term, lines, 0, 100 // columns)
        if term.outcome == "choices" and panels.index(axes) % columns:
            axes.set_ylabel("")
    _legend(panels[0], "")
    return figure


def _main_cells(term: Term) -> list[tuple[str, str]]:
    return [(one.kind, one.match) for one in term.main if one.kind != COINCIDENCE][:2]


def _cell_label(term: Term, cell: tuple[str, str], kind_labels: Labels) -> str:
    kind, match = cell
    named = f"{kind_labels.get(kind, kind)}: {match}" + " matches" * (match != "nonmatch")
    return "All objects" if term.outcome == "typicality" else named


def _bars(axes: Axes, term: Term, kind_labels: Labels) -> None:
    (factor,) = term.factors
    cells = [(one.kind, one.match) for one in term.comparisons if one.kind != COINCIDENCE]
    kinds = [kind for kind in ALL_KINDS if any(kind == cell[0] for cell in cells)]
    x = np.array([at + 0.6 * kinds.index(kind) for at, (kind, _) in enumerate(cells)])
    width = 0.8 / len(factor.levels)
    by_level = zip(*(term.breakdown(*cell) for cell in cells), strict=True)
    for at, estimates in enumerate(by_level):
        centres, (means, lows, highs) = x - 0.4 + (at + 0.5) * width, _values(term, estimates)
        label = shortened(factor.levels[at], 22)
        axes.bar(centres, np.nan_to_num(means), 0.94 * width, color=PALETTE[at], label=label)
        axes.vlines(centres, lows, highs, color=INK, linewidth=0.8)
        for centre in centres[np.isnan(means)]:
            axes.text(centre, 0.02, "×", transform=axes.get_xaxis_transform(), ha="center")
    if term.outcome == "typicality":
        axes.set_xticks([])
    else:
        axes.set_xticks(
            x, [match if len(cells) <= 8 else _SHORT_MATCHES[match] for _, match in cells]
        )
        for kind in kinds:
            middle = x[[cell[0] == kind for cell in cells]].mean()
            place = axes.get_xaxis_transform()
            axes.text(
                middle,
                -0.2,
                kind_labels.get(kind, kind),
                transform=place,
                ha="center",
                weight="bold",
            )
    _scale(axes, term)
    _legend(axes, factor.name)


def _points(
    axes: Axes, term: Term, lines: Mapping[str, Sequence[Estimate]], place: int, letters: int
) -> None:
    factor = term.factors[place]
    x = np.arange(len(factor.levels))
    for at, (label, estimates) in enumerate(lines.items()):
        shifted = x[: len(estimates)] + (at - (len(lines) - 1) / 2) * min(0.08, 0.5 / len(lines))
        means, lows, highs = _values(term, estimates)
        colour, marker = PALETTE[at % len(PALETTE)], _MARKERS[at % len(_MARKERS)]
        joined = "-" if len(x) <= _MOST_BARS or factor.values is not None else ""
        axes.plot(
            shifted, means, marker + joined, color=colour, label=shortened(label, 40), clip_on=False
        )
        axes.vlines(shifted, lows, highs, color=colour, linewidth=0.9)
    step = ceil(len(x) / 12)
    names = [shortened(level, max(letters * step // len(x), 4)) for level in factor.levels]
    axes.set_xticks(x[::step], names[::step], size=7)
    axes.set(xlim=(-0.5, len(x) - 0.5), xlabel=shortened(factor.name, letters))
    _scale(axes, term)


def _values(term: Term, estimates: Sequence[Estimate]) -> Floats:
    values = np.array([(each.mean, each.low, each.high) for each in estimates]).reshape(-1, 3).T
    return values.clip(0, 1) if term.outcome == "choices" else values


def _scale(axes: Axes, term: Term) -> None:
    if term.outcome == "choices":
        axes.set_yticks([0, 0.25, 0.5, 0.75, 1], ["0", ".25", ".5", ".75", "1"])
        axes.set(ylim=(0, 1.02), ylabel="Probability of generalization")
    else:
        axes.set_ylabel("Mean rating")
    axes.tick_params("x", length=0, pad=4)
    axes.grid(axis="y")


def _legend(axes: Axes, title: str) -> None:
    figure = axes.get_figure(root=True)
    assert figure
    # Matplotlib would pass over a level whose name begins with an underscore.
    handles: list[Any] = [*axes.containers, *axes.lines]
    labels = [str(handle.get_label()) for handle in handles]
    (blank,) = axes.plot([], [], linestyle="")
    heading = [f"{shortened(title, 30)}:"] if title else []
    letters = [len(label) + _KEY_LETTERS for label in heading + labels]
    columns = len(letters) if sum(letters) <= _LINE_LETTERS else _LINE_LETTERS // max(letters)
    _add_room_above(figure, _LEGEND_ROW * (ceil(len(letters) / columns) - 1))
    figure.legend(
        [blank] * len(heading) + handles,
        heading + labels,
        loc="upper left",
        bbox_to_anchor=(0.04, 1 - 0.13 / figure.get_figheight()),
        ncols=columns,
        borderaxespad=0,
        handlelength=1.2,
        handletextpad=0.5,
        columnspacing=1.4,
    )


def _add_room_above(figure: Figure, inches: float) -> None:
    share = figure.get_figheight() / (figure.get_figheight() + inches)
    figure.set_figheight(figure.get_figheight() + inches)
    for axes in figure.axes:
        x, y, width, height = axes.get_position().bounds
        axes.set_position((x, y * share, width, height * share))


def _panels(count: int, *, columns: int, height: float) -> tuple[Figure, list[Axes]]:
    """Lengths are in inches."""
    left, right, gap, top, above, below = 0.58, 0.08, 0.5, 0.4, 0.16, 0.48
    width = (FULL_WIDTH - left - right - gap * (columns - 1)) / columns
    total = top + ceil(count / columns) * (above + height + below)
    figure = new_figure(FULL_WIDTH, total, auto_layout=False)
    panels = []
    for row, column in (divmod(number, columns) for number in range(count)):
        x, y = left + column * (width + gap), total - top - (row + 1) * (above + height + below)
        box = (x / FULL_WIDTH, (y + below) / total, width / FULL_WIDTH, height / total)
        panels.append(figure.add_axes(box))
    return figure, panels
