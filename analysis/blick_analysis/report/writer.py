"""Write the report with its figures, tables and results.json."""

import json
import shlex
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from blick_analysis.figures.style import MODEL_LABELS
from blick_analysis.output import save_figures, save_json, save_tables
from blick_analysis.report import paper
from blick_analysis.report.explorer import explorer_data
from blick_analysis.report.methods import methods
from blick_analysis.report.page import render

if TYPE_CHECKING:
    from blick_analysis.results import Results


def write_report(results: "Results", out: Path, *, progress: bool) -> Path:
    earlier = _earlier_outputs(out)
    tables = results.tables
    figures = save_figures(results.figures(), out, simulated=results.simulated, progress=progress)
    save_tables(tables, out, simulated=results.simulated)
    page = render(
        "report/fit.html",
        figures=figures,
        title=str(results.dataset.study.get("title") or "Word learning as Bayesian inference"),
        simulated=results.simulated,
        results=results,
        summary=results.summary,
        individual=results.individual,
        paper=paper,
        model_labels=MODEL_LABELS,
        flags=_flags(results),
        methods=methods(results),
        explorer=explorer_data(results),
        options=_command_line(results.options),
    )
    written = [f"tables/{name}.csv" for name in tables]
    written += [f"figures/{name}.{ending}" for name in figures for ending in ("svg", "pdf")]
    save_json(results.to_json() | {"outputs": written}, out)
    (out / "report.html").write_text(page, encoding="utf-8", errors="replace")
    # A figure left from a run with other options would pass for a result of this one.
    for name in earlier - set(written):
        (out / name).unlink()
    return out / "report.html"


def _earlier_outputs(out: Path) -> set[str]:
    """The figures and tables that the results.json in this folder lists as its own."""
    try:
        listed = json.loads((out / "results.json").read_bytes())["outputs"]
    except (OSError, ValueError, LookupError, TypeError):
        return set()
    present = [*out.glob("figures/*"), *out.glob("tables/*")]
    return {name for path in present if (name := path.relative_to(out).as_posix()) in listed}


def _flags(results: "Results") -> dict[str, int]:
    """How many of the analysed participants carry each flag."""
    cells = results.analysed["flags"].tolist() if "flags" in results.analysed else []
    return dict(sorted(Counter(flag for cell in cells for flag in cell.split("|") if flag).items()))


def _command_line(options: dict[str, Any]) -> str:
    words = []
    for name, value in options.items():
        if name == "where":
            words += [
                w for c, values in value.items() for v in values for w in ("--where", f"{c}={v}")
            ]
        elif value is True:
            words.append(f"--{name}")
        elif value is not None and value is not False:
            words += [f"--{name}", str(value)]
    return shlex.join(words)
