"""The report's numbers for programs: the tables, and results.json."""

from importlib.metadata import version
from typing import Any

import pandas as pd

from blick_analysis.analysis import Analysis
from blick_analysis.output import plain
from blick_analysis.report.cautions import cautions
from blick_analysis.report.findings import findings
from blick_analysis.report.mixed_model import MixedModel
from blick_analysis.report.reruns import rerun_table

_ABOUT_RATINGS = ("raters", "judgments", "pairs", "rated_pairs", "coverage", "split_half", "draws")


def tables(analysis: Analysis) -> dict[str, pd.DataFrame]:
    found = {"tree": analysis.nodes, "categories": analysis.categories}
    if summary := analysis.summary:
        found |= {
            "generalization": summary.generalization,
            "generalization_by_domain": summary.by_domain,
            "generalization_mixed": summary.mixed[summary.mixed["n"] > 0],
            "models": summary.models,
            "gradient_tests": summary.gradient,
            "suspicious_coincidence": pd.DataFrame([summary.coincidence]),
            "sensitivity": analysis.sensitivity,
            "participant_rates": summary.answers.rate_table(),
            "mixed_model_data": MixedModel(analysis).data,
        }
    if analysis.groups:
        found["groups"] = analysis.groups.table
        found["generalization_by_group"] = analysis.groups.generalization
    found |= {**analysis.conditions.tables, "with_and_without": rerun_table(analysis)}
    for section in analysis.sections:
        found |= section.tables
    return {name: table for name, table in found.items() if not table.empty}


def to_json(analysis: Analysis) -> dict[str, Any]:
    found: dict[str, Any] = {
        "simulated": analysis.simulated,
        "findings": findings(analysis),
        "cautions": cautions(analysis),
        **_estimates(analysis),
    }
    if analysis.summary:
        found["sensitivity"] = analysis.sensitivity.to_dict("records")
    if analysis.groups:
        found["by"] = analysis.groups.to_json()
    found |= {name: _estimates(rerun) for name, rerun in analysis.reruns.items()}
    for section in analysis.sections:
        found |= section.to_json()
    found["tree"] = _tree(analysis)
    found["provenance"] = {
        "version": version("blick"),
        "data_sha256": analysis.data_hash,
        "files": analysis.hashes,
        "options": analysis.options,
    }
    return dict(plain(found))


def _estimates(analysis: Analysis) -> dict[str, Any]:
    return {
        "participants": analysis.participants,
        **(analysis.summary.to_json() if analysis.summary else {}),
        "comparisons": analysis.conditions.to_json(),
        "comparison_tests": analysis.conditions.counts,
    }


def _tree(analysis: Analysis) -> dict[str, Any]:
    tree, quality = analysis.tree, analysis.reliability
    nodes = analysis.nodes.drop(columns=["node", "size"]).to_dict("records")
    return {
        "source": tree.source,
        "nodes": [node | {"members": tree.names(i)} for i, node in enumerate(nodes)],
        "categories": [category._asdict() for category in tree.categories],
        **{name: getattr(quality, name) for name in (*_ABOUT_RATINGS, "calibrated") if quality},
    }
