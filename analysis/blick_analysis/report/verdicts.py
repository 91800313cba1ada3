"""What the numbers allow a sentence to claim. A side is 1 or −1, or 0 where nothing is clear."""

import numpy as np

from blick_analysis.analysis import Analysis
from blick_analysis.formats.wording import count, listing, percent, proportion
from blick_analysis.stats.cells import CELLS
from blick_analysis.stats.contrasts import ALPHA
from blick_analysis.stats.summary import Summary
from blick_analysis.stats.terms import Comparison

FEW_PARTICIPANTS = 10
FEWEST_CELLS = 8  # Any model that tells near objects from far ones fits fewer.
LEAST_COVERAGE = 0.25
_LEAST_R2, _MOST_RMSE = 0.5, 0.2


def coincidence_side(summary: Summary) -> int:
    effect = summary.coincidence
    return int(np.sign(effect["difference"])) if effect["p"] < ALPHA else 0


def comparison_side(one: Comparison) -> int:
    """Among three or more levels, any clear difference is 1."""
    return 0 if not one.differs else -1 if one.test.difference < 0 else 1


def bias_side(analysis: Analysis, summary: Summary) -> int:
    fit = summary.model("bayes_basic")
    if why_no_fit(analysis, summary):
        return 0
    return 1 if fit["beta_low"] > 1 else -1 if fit["beta_high"] < 1 else 0


def why_no_fit(analysis: Analysis, summary: Summary) -> str:
    """Why R² and β should not be interpreted, as a sentence; or nothing, if they may be."""
    fit, people = summary.model("bayes_basic"), len(summary.answers.participants)
    cannot_tell = "The data cannot tell how well the paper's models fit, or what β is"
    if gap := _gap_in_tree(analysis, summary):
        return f"There are too few ratings to judge the paper's models, or β: {gap}."
    if summary.cells_asked < FEWEST_CELLS:
        return f"{cannot_tell}: they fill {summary.cells_asked} of its {len(CELLS)} cells."
    if people < FEW_PARTICIPANTS:
        return f"{cannot_tell}: they come from {count(people, 'participant')}."
    if np.isnan(fit["r2"]):
        return f"{cannot_tell}: the cells are all alike."
    if analysis.comparison and analysis.comparison.fits_nothing:
        return "No model fits these choices, so β means nothing."
    if fit["r2_low"] >= _LEAST_R2 and fit["rmse"] <= _MOST_RMSE:
        return ""
    if summary.models["r2"].max() < _LEAST_R2:
        best = proportion(summary.models["r2"].max())
        return (
            f"No model of the paper fits these choices (R² is at most {best}), so β means nothing."
        )
    fault = (
        f"it misses a typical cell by {100 * fit['rmse']:.0f} percentage points"
        if fit["rmse"] > _MOST_RMSE
        else f"R² may be as low as {proportion(fit['r2_low'])}"
    )
    return f"β is not interpreted, because its model does not clearly fit these choices: {fault}."


def _gap_in_tree(analysis: Analysis, summary: Summary) -> str:
    """Early in a study a few ratings give a tree on which every model fails."""
    if analysis.reliability is None:
        return ""
    examples = {name for each in summary.answers.example_sets for name in each.examples}
    if adrift := [n for n, other in analysis.stand_ins.items() if n in examples and not other]:
        return f"nothing places {listing(adrift, 4)}, shown as examples"
    if analysis.reliability.coverage < LEAST_COVERAGE:
        return f"they cover {percent(analysis.reliability.coverage)} of the pairs"
    return ""
