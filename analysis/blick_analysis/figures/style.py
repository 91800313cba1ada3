"""One look for every figure. Draw inside `with style():`, or decorate with `@style()`."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font
from matplotlib.rcsetup import cycler

FULL_WIDTH = 7.0  # inches: two columns of a journal page

INK = "#1f2933"
GREY = "#66707a"
LIGHT_GREY = "#dde1e5"
# Okabe and Ito's colours, which people with any common colour blindness tell apart.
BLUE, ORANGE, GREEN, VERMILION, SKY, _ = PALETTE = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#d55e00",
    "#56b4e9",
    "#cc79a7",
)
# Match levels are ordered, so they differ in lightness and survive printing in grey.
MATCH_COLOURS = {
    "subordinate": "#0b4f7c",
    "basic": "#3d97cf",
    "superordinate": "#a9d3ec",
    "nonmatch": "#b8b2a7",
}

_SETTINGS: dict[Any, Any] = {
    "font.family": ["sans-serif", "DejaVu Sans"],
    "font.sans-serif": ["Arial", "Liberation Sans", "Helvetica", "DejaVu Sans"],
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=PALETTE),
    "grid.color": LIGHT_GREY,
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "legend.frameon": False,
    **dict.fromkeys(("xtick.major.width", "ytick.major.width"), 0.6),
    **dict.fromkeys(("xtick.major.size", "ytick.major.size"), 2.5),
    **dict.fromkeys(
        ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"), INK
    ),
    "text.parse_math": False,  # A dollar sign in an object's name stays a dollar sign.
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
    "svg.fonttype": "none",  # Text stays editable.
    "svg.hashsalt": "blick",  # The same figure gives the same file.
}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


@contextmanager
def style() -> Iterator[None]:
    """Our settings over matplotlib's defaults, whatever the user's own matplotlibrc says."""
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_SETTINGS)
        yield


def new_figure(
    width: float = FULL_WIDTH, height: float = 2.6, *, auto_layout: bool = True
) -> Figure:
    """A figure of this size in inches. Automatic layout doubles the time that it takes to save."""
    return Figure(figsize=(width, height), layout="constrained" if auto_layout else None)


def shortened(text: str, most: int) -> str:
    """Users' text on one line, cut to fit."""
    text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return text if len(text) <= most else text[: most - 1] + "…"


def unprintable(texts: Iterable[str]) -> list[str]:
    """The texts with letters that a PDF would show as boxes. An SVG's viewer finds its own font."""
    unusual = [text for text in texts if not text.isascii()]
    letters = get_font(findfont("DejaVu Sans")).get_charmap() if unusual else {}
    return [text for text in unusual if any(ord(c) not in letters for c in text if c.isprintable())]


@style()
def mark_simulated(figure: Figure) -> Figure:
    if not any(text.get_gid() == "simulated" for text in figure.texts):
        figure.text(
            1 - 0.04 / figure.get_figwidth(),
            1 - 0.03 / figure.get_figheight(),
            "SIMULATED DATA",
            ha="right",
            va="top",
            size=7,
            weight="bold",
            color=VERMILION,
            gid="simulated",
        )
    return figure


@style()
def figure_bytes(figure: Figure, file_format: str) -> bytes:
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        # One warning for each letter would bury the results. `unprintable` finds them instead.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(buffer, format=file_format, dpi=300, metadata=_UNDATED.get(file_format))
    return buffer.getvalue()
