"""Every figure that the results allow, by name."""

from matplotlib.figure import Figure

from blick_analysis.analysis import Analysis
from blick_analysis.figures import bars, conditions, estimates
from blick_analysis.figures.dendrogram import dendrogram
from blick_analysis.figures.style import mark_simulated, style
from blick_analysis.report.compared import worded_terms
from blick_analysis.report.verdicts import FEWEST_CELLS
from blick_analysis.stats.terms import Term

MOST_PANELS = 12


@style()
def draw_all(analysis: Analysis) -> dict[str, Figure]:
    figures = {}
    if summary := analysis.summary:
        figures["generalization"] = bars.overall(summary)
        if 1 < len(summary.answers.domains) <= MOST_PANELS:
            domains = {str(name): cells for name, cells in summary.by_domain.groupby("domain")}
            figures["generalization_by_domain"] = bars.parts(domains, summary)
        judged = summary.cells_asked >= FEWEST_CELLS
        figures["models"] = bars.models(summary, simulated=analysis.simulated, judged=judged)
        if summary.models["r2"].notna().any() and judged:
            epsilon = analysis.options["epsilon"]
            figures["sensitivity"] = estimates.sensitivity(analysis.sensitivity, epsilon)
        if groups := analysis.groups:
            if groups.has_effect:
                figures["forest"] = estimates.forest(groups, summary)
            if len(groups.summaries) <= MOST_PANELS:
                tables = {
                    name
                    if ":" in groups.column
                    else f"{groups.column}: {name}": group.generalization
                    for name, group in groups.summaries.items()
                }
                figures["generalization_by_group"] = bars.parts(tables, summary)
    figures |= _comparisons(analysis)
    support = analysis.reliability.support if analysis.reliability else None
    labels = {name: f"({name})" for name in analysis.unrated}
    figures["tree"] = dendrogram(analysis.tree, analysis.pictures[0], support, labels)
    for section in analysis.sections:
        figures |= section.figures()
    if analysis.simulated:
        for figure in figures.values():
            mark_simulated(figure)
    return figures


def _comparisons(analysis: Analysis) -> dict[str, Figure]:
    sharing: dict[str, list[Term]] = {}
    for wording in worded_terms(analysis):
        sharing.setdefault(wording.figure, []).append(wording.term)
    figures = {}
    for name, terms in sharing.items():
        kinds = terms[0].trials.kind_labels
        if name != "comparisons":
            figures[name] = conditions.term_figure(terms[0], kinds)
        elif single := [term for term in terms if len(term.factors) == 1]:
            figures[name] = conditions.overview(single[:MOST_PANELS], kinds)
    return figures
