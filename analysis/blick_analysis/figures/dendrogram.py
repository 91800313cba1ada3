"""The tree, with the objects at its leaves and the categories marked on their nodes."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image

from blick_analysis.arrays import Floats
from blick_analysis.figures.style import (
    BLUE,
    FULL_WIDTH,
    GREEN,
    GREY,
    INK,
    VERMILION,
    new_figure,
    shortened,
    style,
)
from blick_analysis.formats.pictures import SIZE
from blick_analysis.formats.taxonomy import LEVELS
from blick_analysis.tree.hierarchy import Tree
from blick_analysis.tree.layout import TreeLayout, lay_out

MOST_NAMED_LEAVES = 120
_MARKS = {"subordinate": ("o", GREEN), "basic": ("D", VERMILION), "superordinate": ("s", BLUE)}
_LEAF = -0.035  # Leaves end below height 0, so that the lowest node shows.
_BACKING = {"facecolor": "white", "edgecolor": "none", "pad": 0.4, "alpha": 0.85}


@style()
def dendrogram(
    tree: Tree,
    pictures: Mapping[str, Image.Image],
    support: Floats | None = None,
    labels: Mapping[str, str] | None = None,
) -> Figure:
    """`labels` replace objects' names. Too many leaves to read go without names."""
    layout = lay_out(tree)
    names = [tree.objects[leaf] for leaf in layout.leaves]
    named = len(names) <= MOST_NAMED_LEAVES
    texts = [shortened((labels or {}).get(name, name), 36) for name in names] if named else []

    # Lengths in inches. Pictures alternate between two columns, each nearly two rows high.
    row = (0.185 if pictures else 0.15) if named else 8.2 / len(names)
    picture_width = 4 * row if pictures else 0
    left = 0.16 + 0.058 * max(map(len, texts), default=0)
    top, bottom = 0.45 if tree.categories else 0.2, 0.45
    width, height = FULL_WIDTH - left - 0.05, row * (len(names) + 1.4)
    total = top + height + bottom
    figure = new_figure(FULL_WIDTH, total, auto_layout=False)
    axes = figure.add_axes((left / FULL_WIDTH, bottom / total, width / FULL_WIDTH, height / total))
    node_labels = _node_labels(tree, named=named)
    inches_per_height = min(
        (width - picture_width - 0.1 - 0.062 * len(text)) / (tree.heights[node] - _LEAF)
        for node, text in [*node_labels.items(), (-1, "")]
    )
    per_inch = 1 / inches_per_height
    start = _LEAF - picture_width * per_inch

    axes.add_collection(
        LineCollection(
            _branches(tree, layout),
            colors=INK,
            linewidths=0.7 if named else 0.25,
            capstyle="projecting",
        )
    )
    for position, text in enumerate(texts):
        axes.text(start - 0.04 * per_inch, position, text, ha="right", va="center", size=6.5)
    if pictures:
        _draw_pictures(axes, [pictures.get(name) for name in names], start)
    _mark_categories(axes, tree, layout, named=named)
    if support is not None and named:
        for node in np.flatnonzero((tree.branch_lengths > 0.04) & ~np.isnan(support)):
            x, y = tree.heights[node] + 0.011, layout.positions[node] + 0.14
            axes.text(x, y, f"{100 * support[node]:.0f}", va="top", size=5.5, color=GREY)

    axes.set(xlim=(start, start + width * per_inch), ylim=(len(names) + 0.2, -1.2), yticks=[])
    axes.set_xticks(np.linspace(0, 1, 6), ["0", ".2", ".4", ".6", ".8", "1"])
    axes.set_xlabel("Height (dissimilarity, rescaled)" if tree.source == "ratings" else "Height")
    axes.spines["left"].set_visible(False)
    axes.spines["bottom"].set_bounds(0, 1)
    if tree.categories:
        figure.legend(
            handles=_legend(tree),
            loc="upper center",
            bbox_to_anchor=(0.5, 1 - 0.12 / total),
            ncols=4,
            handletextpad=0.1,
            fontsize=7.5,
        )
    return figure


def _node_labels(tree: Tree, *, named: bool) -> dict[int, str]:
    names = tree.node_names(LEVELS if named else LEVELS[-1:])
    fitting = len(names) <= (MOST_NAMED_LEAVES if named else MOST_NAMED_LEAVES // 3)
    return {node: shortened(name, 30) for node, name in names.items() if fitting}


def _branches(tree: Tree, layout: TreeLayout) -> list[list[tuple[float, float]]]:
    heights = tree.heights
    leaves = [
        [(_LEAF, y), (heights[layout.leaf_parents[leaf]], y)]
        for y, leaf in enumerate(layout.leaves)
    ]
    forks = [
        [(x, first), (x, last)] for x, (first, last) in zip(heights, layout.spans, strict=True)
    ]
    stems = [
        [(x, y), (heights[parent], y)]
        for x, y, parent in zip(heights, layout.positions, tree.parents, strict=True)
    ]
    return [*leaves, *forks, *stems]


def _draw_pictures(axes: Axes, pictures: list[Image.Image | None], start: float) -> None:
    """As one image, which saves many times faster than one for each leaf."""
    step = SIZE // 2 + 6
    sheet = Image.new("RGB", (4 * step, (len(pictures) + 1) * step), "white")
    middle = (start + _LEAF) / 2
    leaders = []
    for position, picture in enumerate(pictures):
        if picture is None:
            leaders.append([(start, position), (_LEAF, position)])
            continue
        sheet.paste(picture, (position % 2 * 2 * step + 6, position * step + 6))
        ends = (start, middle) if position % 2 else (middle, _LEAF)
        leaders.append([(x, position) for x in ends])
    extent = (start, _LEAF, len(pictures), -1)
    axes.imshow(np.asarray(sheet), extent=extent, aspect="auto", interpolation="none")
    axes.add_collection(LineCollection(leaders, colors=GREY, linewidths=0.4, linestyles=":"))


def _mark_categories(axes: Axes, tree: Tree, layout: TreeLayout, *, named: bool) -> None:
    for level, (marker, colour) in reversed(_MARKS.items()):
        categories = [category for category in tree.categories if category.level == level]
        nodes = [category.node for category in categories]
        if nodes:
            axes.scatter(
                tree.heights[nodes],
                layout.positions[nodes],
                s=20 if named else 5,
                marker=marker,
                facecolors=[
                    colour if category.overlap == 1 else "white" for category in categories
                ],
                edgecolors=colour,
                linewidths=0.9,
                zorder=4,
            )
    for node, text in _node_labels(tree, named=named).items():
        axes.annotate(
            text,
            (tree.heights[node], layout.positions[node]),
            xytext=(4, 2),
            textcoords="offset points",
            va="bottom",
            size=6.5,
            weight="bold",
            bbox=_BACKING,
        )


def _legend(tree: Tree) -> list[Line2D]:
    levels = {category.level for category in tree.categories}
    handles = [
        Line2D([], [], linestyle="", marker=marker, color=colour, label=f"{level} category")
        for level, (marker, colour) in _MARKS.items()
        if level in levels
    ]
    if any(category.overlap < 1 for category in tree.categories):
        handles.append(
            Line2D(
                [], [], linestyle="", marker="o", color=GREY, mfc="white", label="≈ closest node"
            )
        )
    return handles
