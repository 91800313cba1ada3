"""A draft of a Method section, from the study's settings and this analysis."""

from typing import TYPE_CHECKING

from blick_analysis.formats.wording import count, listing, percent
from blick_analysis.tree.hierarchy import DESIGN_HEIGHTS

if TYPE_CHECKING:
    from blick_analysis.results import Results


def methods(results: "Results") -> list[tuple[str, str]]:
    """Each paragraph's heading and text."""
    paragraphs = []
    if results.summary:
        paragraphs += [("Participants", _participants(results)), *_procedures(results)]
    return [*paragraphs, ("Analysis", " ".join(filter(None, [_tree(results), _models(results)])))]


def _participants(results: "Results") -> str:
    people = results.participants
    noun = "simulated participant" if results.simulated else "participant"
    chosen = [f"{c} was {' or '.join(values)}" for c, values in results.options["where"].items()]
    text = f"We analysed the choices of {count(people['analysed'], noun)}"
    text += f" for whom {listing(chosen)}." if chosen else "."
    if unfinished := people["left_out"]["unfinished"]:
        text += f" We left out {unfinished:,} who did not finish."
    if excluded := people["left_out"]["excluded"]:
        reasons = "; ".join(f"{why}: {n:,}" for why, n in people["exclusion_reasons"].items())
        text += f" We excluded {excluded:,} ({reasons})."
    if "withdrawn" in people:
        text += f" Another {people['withdrawn']} withdrew, and their data were erased."
    if "deleted" in people:
        text += f" We deleted the data of another {people['deleted']}."
    return text


def _procedures(results: "Results") -> list[tuple[str, str]]:
    """The study's own description of each version that these participants saw."""
    heading = "Materials and procedure"
    people = results.analysed
    seen = people["version"].value_counts().to_dict() if "version" in people else {}
    described = [
        (str(version.get("version")), str(version["method"]))
        for version in results.dataset.study.get("versions", [])
        if version.get("method") and (not seen or str(version.get("version")) in seen)
    ]
    if len({text for _, text in described}) > 1:
        return [
            (f"{heading}, version {number}" + (f" (n = {seen[number]:,})" if seen else ""), text)
            for number, text in described
        ]
    return [(heading, described[0][1] if described else _procedure_from_data(results))]


def _procedure_from_data(results: "Results") -> str:
    objects, choices = results.dataset.objects, results.dataset.choices
    offered = choices.groupby(["participant", "trial"]).size()
    trials = offered.groupby("participant").size()
    shown = sorted({examples.count("|") + 1 for examples in choices["examples"].unique()})
    domains = sorted(set(objects["superordinate"]) - {""})

    def span(low: int, high: int) -> str:
        return f"{low:,}" if low == high else f"{low:,} to {high:,}"

    return (
        f"The stimuli were {count(len(objects), 'object')}"
        + (f" from {count(len(domains), 'domain')} ({listing(domains)})" if domains else "")
        + f". Each participant completed {span(trials.min(), trials.max())} "
        f"trial{'s' * int(trials.max() > 1)}. A trial showed {' or '.join(map(str, shown))} "
        f"example{'s' * (shown != [1])} of a novel word, and asked to which of "
        f"{span(offered.min(), offered.max())} objects the word also applied."
    )


def _tree(results: "Results") -> str:
    quality = results.reliability
    if quality is None:
        heights = listing(f"{height} ({level})" for level, height in DESIGN_HEIGHTS.items())
        return (
            "The hypotheses were the categories of the stimulus taxonomy, at assumed heights of "
            f"{heights}, under a root of height 1."
        )
    source = {
        "matrix": "a matrix of similarities",
        "features": "the cosine similarities of the objects' feature vectors",
    }.get(
        results.ratings.attrs.get("shape", ""),
        f"the mean similarity ratings of {count(quality.raters, 'rater')}",
    )
    text = (
        f"We clustered {count(len(quality.objects), 'object')} by average linkage on {source} "
        f"({percent(quality.coverage)} of pairs), and rescaled heights to run from 0 to 1."
    )
    if quality.draws:
        text += f" Support for each cluster came from {quality.draws} bootstrap samples of raters."
    return text


def _models(results: "Results") -> str:
    if not results.summary:
        return ""
    answers, options = results.summary.answers, results.options
    learner_picked = any(one.teacher_examples < len(one.examples) for one in answers.example_sets)
    return (
        "Following Tenenbaum and Xu (2000), each node's prior was proportional to the length of "
        "the branch above it, and its likelihood was 1 / (height + ε) to the power of the number "
        f"of examples{' that the teacher chose' if learner_picked else ''}, with "
        f"ε = {options['epsilon']:g}. Choices were averaged within and then over participants, by "
        "kind of example set and by the level at which an object matched the examples. We compared "
        "four models by the squared correlation (R²) with these cells: the Bayesian model; the "
        "same with the prior of basic-level nodes times β, fitted by least squares; one without "
        "the size principle; and one without hypothesis averaging. Adjacent match levels were "
        "compared by one-tailed paired t-tests, Bonferroni-corrected for 12 comparisons. The "
        "suspicious-coincidence effect is the difference in basic-level choices between "
        "one-example and subordinate-example trials, over the square root of the mean of the two "
        "variances (d), with a two-tailed t-test (paired, or Welch's between participants). "
        f"Intervals are 95% percentile intervals from {options['draws']:,} "
        "bootstrap samples of participants, with the tree held fixed."
    )
