"""Write figures, tables and results.json into an output folder."""

import json
import math
from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from blick_analysis.formats.spreadsheet import escape

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def save_figures(
    figures: Mapping[str, "Figure"], out: Path, *, simulated: bool, progress: bool = False
) -> dict[str, str]:
    """Write figures/NAME.svg and .pdf. Returns each SVG as a data URL, for the report."""
    from blick_analysis.figures.style import figure_bytes, mark_simulated

    (out / "figures").mkdir(parents=True, exist_ok=True)
    urls = {}
    for name, figure in tqdm(figures.items(), "Figures", leave=False, disable=not progress):
        if simulated:
            mark_simulated(figure)
        svg = figure_bytes(figure, "svg")
        figure.set_layout_engine("none")  # The layout is settled; the PDF need not repeat it.
        (out / "figures" / f"{name}.svg").write_bytes(svg)
        (out / "figures" / f"{name}.pdf").write_bytes(figure_bytes(figure, "pdf"))
        urls[name] = data_url(svg, "image/svg+xml")
    return urls


def save_tables(tables: Mapping[str, pd.DataFrame], out: Path, *, simulated: bool = False) -> None:
    """Write tables/NAME.csv, without the index, and safe to open in a spreadsheet."""
    (out / "tables").mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        safe = table.assign(simulated=1) if simulated else table.copy()
        for column in safe.select_dtypes(exclude=["number", "bool"]):
            safe[column] = safe[column].map(_escaped)
        safe.rename(columns=_escaped).to_csv(
            out / "tables" / f"{name}.csv", index=False, encoding="utf-8", lineterminator="\n"
        )


def save_json(results: Mapping[str, Any], out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    text = json.dumps(plain(results), indent=2, allow_nan=False)
    (out / "results.json").write_text(text + "\n", encoding="utf-8")


def plain(value: Any) -> Any:
    """The value in JSON's types. A number that is undefined becomes null."""
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def data_url(data: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(data).decode('ascii')}"


def _escaped(cell: Any) -> Any:
    return escape(cell) if isinstance(cell, str) else cell
