"""Which comparisons of conditions get a figure, and which a finding."""

import re

from blick_analysis.analysis import Analysis
from blick_analysis.formats.wording import count, listing
from blick_analysis.report.term_wording import TermWording

_MOST_FIGURES = 12


def worded_terms(analysis: Analysis) -> list[TermWording]:
    """Each term has a figure of its own, unless many that nobody asked for would crowd the page."""
    terms = analysis.conditions.terms
    share = sum(term.origin == "found" for term in terms) > 2
    worded: list[TermWording] = []
    for number, term in enumerate(terms, 1):
        name = "_".join(["comparison", *re.findall(r"[a-z0-9]+", term.name)])[:60]
        name += "" if term.outcome == "choices" else f"_{term.outcome}"
        if name == "comparison" or any(name == other.figure for other in worded):
            name += f"_{number}"
        shared = (share and term.origin == "found") or number > _MOST_FIGURES
        worded.append(TermWording(term, "comparisons" if shared else name))
    return worded


def compared(analysis: Analysis) -> list[str]:
    """A finding for each term that was asked for or designed, or that made a difference."""
    sentences, quiet, uncrossed = [], [], []
    for wording in worded_terms(analysis):
        term = wording.term
        clear = [one for one in term.comparisons if one.differs or one.has_two_causes]
        if term.origin == "design" and len(term.factors) > 1 and not clear:
            uncrossed.append(wording.title)
        elif term.origin != "found" or (wording.figure != "comparisons" and len(term.main) == 1):
            sentences.append(wording.finding)
        elif clear:
            sentences.append(" ".join(map(wording.sentence, [o for o in clear if o.main] or clear)))
        else:
            quiet.append(wording.title)
    if uncrossed:
        sentences.append(f"No interaction was clear for {listing(uncrossed)}.")
    if quiet:
        sentences.append(
            f"The data also vary in {listing(quiet)}, where no effect is clear. The comparisons "
            "give the details, and the effects that are ruled out."
        )
    return [*sentences, number_of_tests(analysis)] if sentences else []


def number_of_tests(analysis: Analysis) -> str:
    counts = analysis.conditions.counts
    others = [count(counts["other_cells"], "test") + " of other cells"] * bool(
        counts["other_cells"]
    )
    others += [count(counts["pairs"], "test") + " of pairs of levels"] * bool(counts["pairs"])
    text = f"Conditions were compared in {listing([count(counts['main'], 'main test'), *others])}."
    if counts["main"] > 1:
        text += " The verdicts allow for the number of main tests, by Holm's correction."
    return text
