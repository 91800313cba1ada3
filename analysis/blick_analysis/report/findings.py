"""The main results in plain sentences, each worded by what the numbers show."""

from typing import TYPE_CHECKING, Any

import numpy as np

from blick_analysis.formats.taxonomy import LEVELS, MATCHES
from blick_analysis.formats.wording import (
    count,
    decimal,
    defined,
    listing,
    p_value,
    percent,
    proportion,
    significant,
)
from blick_analysis.models.paper import MODELS
from blick_analysis.report import paper
from blick_analysis.stats.effects import ALPHA
from blick_analysis.stats.groups import Groups
from blick_analysis.stats.summary import Summary
from blick_analysis.tree.hierarchy import Tree

if TYPE_CHECKING:
    from blick_analysis.results import Results

LEAST_COVERAGE = 0.25
MODEL_NAMES = {
    "bayes": "the Bayesian model",
    "bayes_basic": "the Bayesian model with a basic-level bias",
    "similarity": "the similarity model",
    "rule": "the rule model",
}


def findings(results: "Results") -> list[str]:
    sentences = []
    if summary := results.summary:
        who = "simulated participants" if results.simulated else "participants"
        sentences += [
            _one_example(summary, who),
            _several_examples(summary),
            _coincidence(summary),
            _groups(results.groups) if results.groups else "",
        ]
        gap = _gap_in_tree(results, summary)
        sentences += [gap] if gap else [_models(summary), _bias(summary)]
    sentences += [_tree(results), _clusters(results.tree)]
    if results.individual:
        sentences += results.individual.findings
    return list(filter(None, sentences))


def _one_example(summary: Summary, who: str) -> str:
    rates = {match: summary.cell("one", match) for match in MATCHES}
    shares = [
        f"{percent(rate)} of {'unrelated objects' if match == 'nonmatch' else f'{match} matches'}"
        for match, rate in rates.items()
        if defined(rate)
    ]
    return f"After one example, {who} chose {listing(shares)}." if shares else ""


def _several_examples(summary: Summary) -> str:
    """Does the word reach the examples' own level, and stop there?"""
    pairs = {
        level: (summary.cell(level, level), summary.cell(level, beyond))
        for level, beyond in zip(LEVELS, MATCHES[1:], strict=True)
    }
    pairs = {level: pair for level, pair in pairs.items() if all(map(defined, pair))}
    if not pairs:
        return ""
    stops = all(within > 0.5 > beyond for within, beyond in pairs.values())
    verdict = "mostly covered just" if stops else "did not always keep to"
    details = [
        f"{percent(within)} against {percent(beyond)} after {level} examples"
        for level, (within, beyond) in pairs.items()
    ]
    return (
        f"After several examples, the word {verdict} the smallest category that held them. "
        f"Choices at that level, against one level further out, were {listing(details)}."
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
    verdict = {
        1: "The suspicious-coincidence effect appeared",
        -1: "The suspicious-coincidence effect was reversed",
        0: "There was no clear suspicious-coincidence effect",
    }[_tested_side(effect, "d", "p")]
    return f"{verdict}: {rates} (d = {_estimate(effect, 'd', decimal)}{_p(effect['p'])})."


def _groups(groups: Groups) -> str:
    table = groups.table.dropna(subset="d")
    if len(groups.summaries) == len(table) == 2:
        first, second = ({str(k): v for k, v in row.items()} for row in table.to_dict("records"))
        differs = _tested_side(second, "d_difference", "difference_p")
        return (
            f"By {groups.column}, d was {decimal(first['d'])} for {first['group']} and "
            f"{decimal(second['d'])} for {second['group']}: "
            f"{'a' if differs else 'no clear'} difference "
            f"({_estimate(second, 'd_difference', decimal)}{_p(second['difference_p'])})."
        )
    if len(table) < 2:
        return ""
    above, below = table["group"][table["d_low"] > 0], table["group"][table["d_high"] < 0]
    return (
        f"By {groups.column}, d ran from {decimal(table['d'].min())} to "
        f"{decimal(table['d'].max())}. Its interval lay above zero in {len(above)} of "
        f"{len(table)} groups{f' ({listing(above)})' if len(above) else ''}"
        f"{f', and below zero in {len(below)} ({listing(below)})' if len(below) else ''}."
    )


def _gap_in_tree(results: "Results", summary: Summary) -> str:
    """Early in a study a few ratings give a tree on which every model fails."""
    if results.reliability is None:
        return ""
    examples = {name for each in summary.answers.example_sets for name in each.examples}
    if adrift := [n for n, other in results.stand_ins.items() if n in examples and not other]:
        gap = f"nothing places {listing(adrift, 4)}, shown as examples"
    elif results.reliability.coverage < LEAST_COVERAGE:
        gap = f"they cover {percent(results.reliability.coverage)} of the pairs"
    else:
        return ""
    return (
        f"There are too few ratings to compare the models: {gap}. The tables of R² and β say "
        "little until more are in."
    )


def _models(summary: Summary) -> str:
    r2 = {name: summary.model(name)["r2"] for name in MODELS}
    if not all(map(defined, r2.values())):
        return "The cells are too few, or too much alike, to compare the models."
    best, *others = sorted(MODELS, key=lambda name: -round(r2[name], 6))
    ceiling = summary.noise_ceiling
    return (
        f"Of the four models, {MODEL_NAMES[best]} had the highest R² "
        f"({proportion(r2[best], 3)}; the paper had {proportion(paper.R2[best])}). "
        f"The others were {listing(f'{MODEL_NAMES[n]} ({proportion(r2[n], 3)})' for n in others)}."
        + (f" The noise ceiling is {proportion(ceiling, 3)}." if defined(ceiling) else "")
    )


def _bias(summary: Summary) -> str:
    fit = summary.model("bayes_basic")
    if not (defined(fit["beta_low"]) and defined(fit["r2"])):
        return ""
    verdict = {
        1: "Choices favoured basic-level meanings more than the tree alone predicts",
        -1: "Choices favoured basic-level meanings less than the tree alone predicts",
        0: "There was no clear basic-level bias beyond what the tree predicts",
    }[_side(fit["beta_low"], fit["beta_high"], 1)]
    return f"{verdict} (β = {_estimate(fit, 'beta', significant)}; 1 is no bias)."


def _tree(results: "Results") -> str:
    quality, categories = results.reliability, results.tree.categories
    if quality is None:
        return (
            "There are no similarity ratings to use, so the tree is the design's own taxonomy, "
            "at assumed heights."
        )
    source = {
        "matrix": "a similarity matrix",
        "features": f"the cosine similarity of {results.ratings.attrs.get('columns')} features",
    }.get(
        results.ratings.attrs.get("shape", ""),
        f"{count(quality.judgments, 'rating')} by {count(quality.raters, 'rater')}",
    )
    given = f" ({results.options['ratings']})" if results.options["ratings"] else ""
    text = (
        f"The tree of {count(len(quality.objects), 'object')} comes from {source}{given}, covering "
        f"{percent(quality.coverage)} of the {count(quality.pairs, 'pair')}"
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


def _side(low: float, high: float, null: float) -> int:
    return 1 if low > null else -1 if high < null else 0


def _tested_side(values: dict[str, Any], name: str, p: str) -> int:
    if not defined(values[p]):  # Everyone had the same difference.
        return _side(values[f"{name}_low"], values[f"{name}_high"], 0)
    return int(np.sign(values[name])) if values[p] < ALPHA else 0


def _p(p: float) -> str:
    return f"; t test, p {'= ' * (p >= 0.001)}{p_value(p)}" if defined(p) else ""


def _estimate(values: dict[str, Any], name: str, shown: Any) -> str:
    low, high = values[f"{name}_low"], values[f"{name}_high"]
    bounds = f", 95% interval {shown(low)} to {shown(high)}" if defined(low) else ""
    return f"{shown(values[name])}{bounds}"
