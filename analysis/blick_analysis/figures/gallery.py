"""Every figure that the results allow, by name."""

from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from blick_analysis.figures import bars, estimates
from blick_analysis.figures.dendrogram import dendrogram
from blick_analysis.figures.style import mark_simulated, style

if TYPE_CHECKING:
    from blick_analysis.results import Results

MOST_PANELS = 12


@style()
def draw_all(results: "Results") -> dict[str, Figure]:
    figures = {}
    if summary := results.summary:
        kinds = summary.answers.kind_labels
        figures["generalization"] = bars.overall(summary)
        if 1 < len(summary.answers.domains) <= MOST_PANELS:
            domains = {str(name): cells for name, cells in summary.by_domain.groupby("domain")}
            figures["generalization_by_domain"] = bars.parts(domains, kinds)
        figures["models"] = bars.models(summary, simulated=results.simulated)
        if summary.models["r2"].notna().any():
            epsilon = results.options["epsilon"]
            figures["sensitivity"] = estimates.sensitivity(results.sensitivity, epsilon)
        if groups := results.groups:
            figures["forest"] = estimates.forest(groups, summary)
            if len(groups.summaries) <= MOST_PANELS:
                tables = {
                    f"{groups.column}: {name}": group.generalization
                    for name, group in groups.summaries.items()
                }
                figures["generalization_by_group"] = bars.parts(tables, kinds)
    support = results.reliability.support if results.reliability else None
    labels = {name: f"({name})" for name in results.unrated}
    figures["tree"] = dendrogram(results.tree, results.pictures[0], support, labels)
    if results.individual:
        figures |= results.individual.figures()
    if results.simulated:
        for figure in figures.values():
            mark_simulated(figure)
    return figures
