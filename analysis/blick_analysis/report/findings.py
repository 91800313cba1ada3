"""The main results in plain sentences, each worded by what the numbers show."""

from typing import Any

import numpy as np

from blick_analysis.analysis import Analysis
from blick_analysis.formats.taxonomy import LEVELS, MATCHES
from blick_analysis.formats.wording import (
    count,
    decimal,
    defined,
    listing,
    percent,
    proportion,
    significant,
)
from blick_analysis.report import paper, verdicts
from blick_analysis.report.compared import compared
from blick_analysis.report.reruns import about_exclusions, about_flags, about_repeats
from blick_analysis.report.term_wording import OBJECTS, p_equals
from blick_analysis.stats.cells import CELLS
from blick_analysis.stats.groups import Groups
from blick_analysis.stats.summary import Summary
from blick_analysis.tree.hierarchy import Tree

MODEL_NAMES = {
    "bayes": "the Bayesian model",
    "bayes_basic": "the Bayesian model with a basic-level bias",
    "similarity": "the similarity model",
    "rule": "the rule model",
}


def findings(analysis: Analysis) -> list[str]:
    sentences, summary = [], analysis.summary
    if summary:
        who = "simulated participants" if analysis.simulated else "participants"
        sentences += [_one_example(summary, who), _several_examples(summary), _coincidence(summary)]
    sentences += [_groups(analysis.groups) if analysis.groups else "", *compared(analysis)]
    if summary:
        no_fit = verdicts.why_no_fit(analysis, summary)
        if not no_fit:
            sentences += [_fit_to_cells(summary), _bias(analysis, summary)]
        elif not (analysis.comparison and analysis.comparison.fits_nothing):  # It says so itself.
            sentences.append(no_fit)
    for section in analysis.sections:
        sentences += section.findings
    sentences += [about_exclusions(analysis), about_flags(analysis), about_repeats(analysis)]
    if summary or analysis.reliability:
        sentences += [_tree(analysis), _clusters(analysis.tree)]
    return list(filter(None, sentences))


def _one_example(summary: Summary, who: str) -> str:
    rates = {match: summary.cell("one", match) for match in MATCHES}
    shares = [f"{percent(r)} of {OBJECTS[match]}" for match, r in rates.items() if defined(r)]
    if not shares:
        return ""
    sets = list(zip(summary.answers.example_sets, summary.answers.in_cells, strict=True))
    alone = " shown alone" * any(one.kind == "one" and not counts for one, counts in sets)
    return f"After one example{alone}, {who} chose {listing(shares)}."


def _several_examples(summary: Summary) -> str:
    """Does the word reach the examples' own level, and stop there?"""
    cells = summary.generalization.set_index(["kind", "match"])
    pairs = {
        level: cells.loc[[(level, level), (level, beyond)]]
        for level, beyond in zip(LEVELS, MATCHES[1:], strict=True)
    }
    pairs = {level: pair for level, pair in pairs.items() if pair["n"].all()}
    if not pairs:
        return ""
    details = listing(
        f"{' against '.join(map(percent, pair['mean']))} after {level} examples"
        for level, pair in pairs.items()
    )
    few = min(pair["n"].min() for pair in pairs.values()) < verdicts.FEW_PARTICIPANTS
    if not few and all(p["low"].iloc[0] > 0.5 > p["high"].iloc[1] for p in pairs.values()):
        return (
            "After several examples, the word mostly covered just the smallest category that held "
            f"them. Choices at that level, against one level further out, were {details}."
        )
    return (
        "After several examples, choices in the smallest category that held them, against one "
        f"level further out, were {details}."
    )


def _coincidence(summary: Summary) -> str:
    effect = summary.coincidence
    if not (effect["n_one"] and effect["n_three"]):
        return ""
    rates = (
        f"basic-level matches were chosen {percent(effect['mean_one'])} of the time after one "
        f"example and {percent(effect['mean_three'])} after "
        f"{summary.answers.kind_labels['subordinate']} examples"
    )
    if not defined(effect["d"]):
        return f"{rates.capitalize()}. Too few people, or too little variation, leave d undefined."
    side = verdicts.coincidence_side(summary)
    verdict = {
        1: "The suspicious-coincidence effect appeared",
        -1: "The suspicious-coincidence effect was reversed",
        0: "There was no clear suspicious-coincidence effect",
    }[side]
    test = "t test" if defined(effect["statistic"]) else "sign test"
    d = _estimate(effect, "d", decimal)
    text = f"{verdict}: {rates} (d = {d}; {test}, {p_equals(effect['p'])})."
    if not side and defined(effect["difference_low"]):
        low, high = (decimal(100 * effect[f"difference_{end}"], 1) for end in ("low", "high"))
        text += f" The data rule out an effect below {low} or above {high} percentage points."
    return text


def _groups(groups: Groups) -> str:
    """The comparisons that follow say whether the groups differ."""
    table = groups.table.dropna(subset="d")
    if len(table) < 2:
        return ""
    each = [f"{decimal(row['d'])} for {row['group']}" for row in table.to_dict("records")]
    by = listing(groups.column.split(":"))
    if len(each) <= 4:
        return f"By {by}, d was {listing(each)}."
    least, most = each[int(table["d"].argmin())], each[int(table["d"].argmax())]
    return f"By {by}, d ran from {least} to {most}."


def _fit_to_cells(summary: Summary) -> str:
    """No ranking: R² hardly tells the models apart, and their comparison by likelihood does."""
    each = [f"{proportion(summary.model(m)['r2'])} for {name}" for m, name in MODEL_NAMES.items()]
    if summary.cells_asked < len(CELLS):
        return f"Over the {summary.cells_asked} cells with data, R² was {listing(each)}."
    published = listing(proportion(paper.R2[model]) for model in MODEL_NAMES)
    return f"Over the {len(CELLS)} cells, R² was {listing(each)} (the paper had {published})."


def _bias(analysis: Analysis, summary: Summary) -> str:
    fit, quality = summary.model("bayes_basic"), analysis.reliability
    if not defined(fit["beta_low"]):
        return ""
    tree = (
        "the tree" if quality and quality.draws else "this tree" if quality else "the assumed tree"
    )
    verdict = {
        1: f"Choices favoured basic-level meanings more than {tree} alone predicts",
        -1: f"Choices favoured basic-level meanings less than {tree} alone predicts",
        0: f"There was no clear basic-level bias beyond what {tree} predicts",
    }[verdicts.bias_side(analysis, summary)]
    return (
        f"{verdict} (β fitted to the cells = {_estimate(fit, 'beta', significant)}; 1 is no bias)."
    )


def _tree(analysis: Analysis) -> str:
    quality, categories = analysis.reliability, analysis.tree.categories
    if quality is None:
        return (
            "There are no similarity ratings to use, so the tree is the design's own taxonomy, "
            "at assumed heights."
        )
    source = {
        "matrix": "a similarity matrix",
        "features": f"the cosine similarity of {analysis.ratings.attrs.get('columns')} features",
    }.get(
        analysis.ratings.attrs.get("shape", ""),
        f"{count(quality.judgments, 'rating')} by {count(quality.raters, 'rater')}",
    )
    given = f" ({analysis.tree_file})" if analysis.tree_file else ""
    text = (
        f"The tree of {count(len(quality.objects), 'rated object')} comes from {source}{given}, "
        f"covering {percent(quality.coverage)} of the {count(quality.pairs, 'pair')}"
    )
    if defined(quality.split_half):
        text += f" (split-half reliability {proportion(quality.split_half)})"
    if categories:
        exact = sum(category.overlap == 1 for category in categories)
        text += f". It recovers {exact} of the design's {len(categories)} categories exactly"
    return text + "."


def _clusters(tree: Tree) -> str:
    """Without categories to compare it with, a tree is described by its likeliest meanings."""
    nodes = np.argsort(-tree.branch_lengths, kind="stable")[:3]
    clusters = [listing(tree.names(node), 5) for node in nodes if tree.branch_lengths[node]]
    if tree.categories or not clusters:
        return ""
    return (
        f"Its most distinctive clusters, which get the highest prior, are: {'; '.join(clusters)}."
    )


def _estimate(values: dict[str, Any], name: str, shown: Any) -> str:
    low, high = values[f"{name}_low"], values[f"{name}_high"]
    bounds = f", 95% interval {shown(low)} to {shown(high)}" if defined(low) else ""
    return f"{shown(values[name])}{bounds}"
