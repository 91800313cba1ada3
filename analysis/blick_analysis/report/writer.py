"""Write the report with its figures, tables and results.json."""

import json
import shlex
from pathlib import Path

from blick_analysis.analysis import Analysis
from blick_analysis.models.paper import LABELS
from blick_analysis.output import save_figures, save_json, save_tables
from blick_analysis.report import numbers, paper, reruns, verdicts
from blick_analysis.report.compared import number_of_tests, worded_terms
from blick_analysis.report.explorer import explorer_data
from blick_analysis.report.gallery import draw_all
from blick_analysis.report.methods import methods
from blick_analysis.report.mixed_model import SCRIPT, MixedModel
from blick_analysis.report.page import render


def write_report(analysis: Analysis, out: Path, *, progress: bool) -> Path:
    earlier = _earlier_outputs(out)
    summary, simulated = analysis.summary, analysis.simulated
    tables, found = numbers.tables(analysis), numbers.to_json(analysis)
    figures = save_figures(draw_all(analysis), out, simulated=simulated, progress=progress)
    save_tables(tables, out, simulated=simulated)
    written = [f"tables/{name}.csv" for name in tables]
    written += [f"figures/{name}.{ending}" for name in figures for ending in ("svg", "pdf")]
    if model := summary and MixedModel(analysis):
        script = render(f"report/{SCRIPT}", figures={}, model=model, simulated=simulated)
        (out / SCRIPT).write_text(script + "\n", encoding="utf-8")
        written.append(SCRIPT)
    page = render(
        "report/fit.html",
        figures=figures,
        title=str(analysis.dataset.study.get("title") or "Word learning as Bayesian inference"),
        simulated=simulated,
        results=analysis,
        findings=found["findings"],
        cautions=found["cautions"],
        summary=summary,
        no_fit=summary and verdicts.why_no_fit(analysis, summary),
        enough_cells=summary and summary.cells_asked >= verdicts.FEWEST_CELLS,
        opening=_opening(analysis),
        terms=worded_terms(analysis),
        number_of_tests=number_of_tests(analysis),
        mixed_model=model,
        comparison=analysis.comparison,
        paper=paper,
        model_labels=LABELS,
        reruns=reruns,
        methods=methods(analysis),
        explorer=explorer_data(analysis),
        options=_command_line(analysis),
    )
    save_json(found | {"outputs": written}, out)
    (out / "report.html").write_text(page, encoding="utf-8", errors="replace")
    # A figure left from a run with other options would pass for a result of this one.
    for name in earlier - set(written):
        (out / name).unlink()
    return out / "report.html"


def _opening(analysis: Analysis) -> list[str]:
    """A study with few of the paper's cells is about its own conditions, which then come first."""
    summary = analysis.summary
    sections = ["generalization"] * bool(summary) + ["comparisons"] * bool(
        analysis.conditions.terms
    )
    return sections[:: -1 if summary and summary.cells_asked < verdicts.FEWEST_CELLS else 1]


def _earlier_outputs(out: Path) -> set[str]:
    """The figures, tables and script that the results.json in this folder lists as its own."""
    try:
        listed = json.loads((out / "results.json").read_bytes())["outputs"]
    except (OSError, ValueError, LookupError, TypeError):
        return set()
    present = [*out.glob("figures/*"), *out.glob("tables/*"), *out.glob(SCRIPT)]
    return {name for path in present if (name := path.relative_to(out).as_posix()) in listed}


def _command_line(analysis: Analysis) -> str:
    words = []
    for name, value in (analysis.options | {"where": analysis.selection.where}).items():
        if value is True:
            words.append(f"--{name}")
        elif value is not None and value is not False:
            for each in value if isinstance(value, list) else [value]:
                words += [f"--{name}", str(each)]
    return shlex.join(words)
