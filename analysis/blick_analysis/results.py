"""What `fit` returns: an analysis that can give its sentences, tables, figures and files."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from blick_analysis.analysis import Analysis
from blick_analysis.report import numbers
from blick_analysis.report.cautions import cautions
from blick_analysis.report.findings import findings

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Results(Analysis):
    def __repr__(self) -> str:
        return "\n".join([*self.findings, *self.cautions])

    @property
    def findings(self) -> list[str]:
        return findings(self)

    @property
    def cautions(self) -> list[str]:
        return cautions(self)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table that `save` writes, by name."""
        return numbers.tables(self)

    def to_json(self) -> dict[str, Any]:
        """The content of results.json. What the data do not define is None."""
        return numbers.to_json(self)

    # Matplotlib is slow to import, and only these two need it.
    def figures(self) -> dict[str, "Figure"]:
        from blick_analysis.report.gallery import draw_all

        return draw_all(self)

    def save(self, out: str | Path, *, progress: bool = False) -> Path:
        """Write report.html, results.json, figures/ and tables/. Returns the report's path."""
        from blick_analysis.report.writer import write_report

        return write_report(self, Path(out), progress=progress)
