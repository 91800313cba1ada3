"""Do the conclusions hold before exclusions, without the flagged, and with each person once?"""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from blick_analysis.analysis import Analysis
from blick_analysis.formats.wording import count, decimal, defined, listing, significant
from blick_analysis.report import verdicts
from blick_analysis.report.compared import worded_terms
from blick_analysis.report.term_wording import p_equals

_HEADINGS = {
    "before_exclusions": "Before the exclusions",
    "without_flagged": "Without the flagged",
    "one_run_each": "Each person once",
}


class Conclusion(NamedTuple):
    side: int
    estimate: float
    low: float
    high: float
    p: float
    text: str


def conclusions(analysis: Analysis) -> dict[str, Conclusion]:
    """Whatever has a verdict in the findings, but for the models' ranking, by its name."""
    found = {}
    if summary := analysis.summary:
        effect, fit = summary.coincidence, summary.model("bayes_basic")
        if defined(effect["d"]):
            found["the suspicious-coincidence effect"] = Conclusion(
                verdicts.coincidence_side(summary),
                effect["d"],
                effect["d_low"],
                effect["d_high"],
                effect["p"],
                f"d = {decimal(effect['d'])}, {p_equals(effect['p'])}",
            )
        if defined(fit["beta_low"]) and not verdicts.why_no_fit(analysis, summary):
            beta, low, high = fit["beta"], fit["beta_low"], fit["beta_high"]
            text = f"β = {significant(beta)}, {significant(low)} to {significant(high)}"
            side = verdicts.bias_side(analysis, summary)
            found["the basic-level bias"] = Conclusion(side, beta, low, high, np.nan, text)
    for wording in worded_terms(analysis):
        for one in wording.term.main:
            difference, low, high, _, _, p = map(float, one.test)
            found[f"the effect of {wording.title} on {wording.measure(one)}"] = Conclusion(
                verdicts.comparison_side(one), difference, low, high, p, wording.brief(one)
            )
    return found


def side_by_side(
    analysis: Analysis,
) -> tuple[list[str], list[Analysis], list[dict[str, Conclusion]]]:
    samples = [analysis, *analysis.reruns.values()]
    headings = ["As analysed", *(_HEADINGS[name] for name in analysis.reruns)]
    return headings, samples, [conclusions(sample) for sample in samples]


def rerun_table(analysis: Analysis) -> pd.DataFrame:
    samples = {"analysed": analysis, **analysis.reruns} if analysis.reruns else {}
    return pd.DataFrame(
        {"result": name, "sample": sample, "participants": len(run.analysed), "clear": bool(c.side)}
        | {key: getattr(c, key) for key in ("estimate", "low", "high", "p")}
        for sample, run in samples.items()
        for name, c in conclusions(run).items()
    )


def flag_counts(analysis: Analysis) -> dict[str, int]:
    cells = analysis.flagged.get("flags", ())
    return dict(sorted(Counter(flag for cell in cells for flag in cell.split("|") if flag).items()))


def about_exclusions(analysis: Analysis) -> str:
    people, trials = sum(analysis.selection.by_rule.values()), analysis.excluded_trials
    if not (people or trials):
        return "The exclusion rules removed nobody." if analysis.selection.exclude else ""
    removed = [count(people, "participant")] if people else []
    removed += [f"answers on {count(trials, 'trial')}"] if trials else []
    text = f"The exclusion rules removed {listing(removed)}."
    return f"{text} {_changes(analysis, 'before_exclusions', 'With them included')}".strip()


def about_flags(analysis: Analysis) -> str:
    if not (people := len(analysis.flagged)):
        return ""
    flags = "; ".join(f"{flag}: {number:,}" for flag, number in flag_counts(analysis).items())
    text = f"The analysis includes {count(people, 'flagged participant')} ({flags})."
    if "without_flagged" not in analysis.reruns:
        return text + " Without them, no answers would be left." * bool(analysis.outcomes)
    return f"{text} {_changes(analysis, 'without_flagged', 'Without them')}".strip()


def about_repeats(analysis: Analysis) -> str:
    if not (runs := len(analysis.repeated_runs)):
        return ""
    text = (
        f"{count(runs, 'run')} came from someone who had taken part before. The results count each "
        "run as a participant."
    )
    return f"{text} {_changes(analysis, 'one_run_each', 'With one run of each person')}".strip()


def _changes(analysis: Analysis, rerun: str, opening: str) -> str:
    before, after = conclusions(analysis), conclusions(analysis.reruns[rerun])
    changes = []
    for name in before | after:
        was, now = (found[name].side if name in found else 0 for found in (before, after))
        if name not in after and was:
            changes.append(f"{name} cannot be judged")
        elif was != now:
            change = "is no longer clear" if not now else "is reversed" if was else "becomes clear"
            changes.append(f"{name} {change} ({after[name].text})")
    if changes:
        return f"{opening}, {listing(changes, 4)}."
    if not before:
        return ""
    return f"{opening}, the conclusions about effects are the same ({len(before)} checked)."
