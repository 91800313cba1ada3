"""A draft of a Method section, from the study's settings and this analysis."""

from blick_analysis.analysis import Analysis
from blick_analysis.dataset.selection import in_words
from blick_analysis.formats.wording import count, listing, percent
from blick_analysis.report.compared import number_of_tests
from blick_analysis.report.procedure import procedures
from blick_analysis.report.verdicts import FEWEST_CELLS
from blick_analysis.tree.hierarchy import DESIGN_HEIGHTS

_FOUR_MODELS = (
    "We set four models against these cells by the squared correlation (R²): the Bayesian model; "
    "the same with the prior of basic-level nodes times β, fitted by least squares; one without "
    "the size principle; and one without hypothesis averaging. "
)
_COINCIDENCE = (
    "The suspicious-coincidence effect is the difference in basic-level choices between "
    "one-example and subordinate-example trials, over the square root of the mean of the two "
    "variances (d), with a two-tailed t-test on everyone who had either kind of trial (paired "
    "within participants, and Welch's between them). "
)


def methods(analysis: Analysis) -> list[tuple[str, str]]:
    """Each paragraph's heading and text."""
    paragraphs = []
    if len(analysis.analysed):
        paragraphs += [("Participants", _participants(analysis)), *procedures(analysis)]
    tree = _tree(analysis) if analysis.summary or analysis.reliability else ""
    parts = [" ".join(filter(None, [tree, _models(analysis)])), _comparisons(analysis)]
    paragraphs += zip(("Analysis", "Comparisons"), parts, strict=True)
    paragraphs += [(section.title, section.method) for section in analysis.sections]
    return [(heading, text) for heading, text in paragraphs if text]


def _participants(analysis: Analysis) -> str:
    people, selection = analysis.participants, analysis.selection
    noun = "simulated participant" if analysis.simulated else "participant"
    who = count(people["people"], noun)
    if people["people"] < people["analysed"]:
        who = f"{count(people['analysed'], 'run')} by {who}"
    text = f"We analysed the answers of {who}"
    if chosen := [rule for rule in selection.where if rule.column in selection.kept]:
        text += f" for whom {in_words(chosen)}"
    if on_trials := [rule for rule in selection.where if rule not in chosen]:
        text += f", on the trials where {in_words(on_trials)}"
    text += "."
    if unfinished := people["left_out"]["unfinished"]:
        text += f" We left out {unfinished:,} who did not finish."
    by_rule = {rule.in_words: number for rule, number in selection.by_rule.items()}
    if by_hand := {why: n for why, n in people["exclusion_reasons"].items() if why not in by_rule}:
        reasons = "; ".join(f"{why}: {number:,}" for why, number in by_hand.items())
        text += f" We excluded {sum(by_hand.values()):,} ({reasons})."
    if by_rule:
        steps = ", then ".join(
            f"{f'{number:,}' if number else 'nobody'} for whom {why}"
            for why, number in by_rule.items()
        )
        total = f"{sum(by_rule.values()):,} in all: " * (len(by_rule) > 1)
        text += f" By rule, we excluded {total}{steps}."
    if rules := " or ".join(rule.in_words for rule in selection.trial_exclusions):
        text += (
            f" We excluded the answers on {count(analysis.excluded_trials, 'trial')} where {rules}."
        )
    if "withdrawn" in people:
        text += f" Another {people['withdrawn']} withdrew, and their data were erased."
    if "deleted" in people:
        text += f" We deleted the data of another {people['deleted']}."
    return text


def _tree(analysis: Analysis) -> str:
    quality = analysis.reliability
    if quality is None:
        levels = {category.level for category in analysis.tree.categories}
        heights = listing(
            f"{height} ({level})" for level, height in DESIGN_HEIGHTS.items() if level in levels
        )
        return (
            "The hypotheses were the categories of the stimulus taxonomy, at assumed heights of "
            f"{heights}, under a root of height 1."
        )
    source = {
        "matrix": "a matrix of similarities",
        "features": "the cosine similarities of the objects' feature vectors",
    }.get(
        analysis.ratings.attrs.get("shape", ""),
        f"the similarity ratings of {count(quality.raters, 'rater')}",
    )
    rated, total = len(quality.objects), len(analysis.tree.objects)
    text = (
        f"We clustered {f'{rated:,} of the ' * (rated < total)}{count(total, 'object')} by average "
        f"linkage on {source}{f' from {analysis.tree_file}' * bool(analysis.tree_file)} "
        f"({percent(quality.coverage)} of their pairs), and rescaled heights to run from 0 to 1."
    )
    if placed := sum(map(bool, analysis.stand_ins.values())):
        text += f" We placed {count(placed, 'unrated object')} beside a near-identical rated one."
    if adrift := total - rated - placed:
        text += f" We placed {count(adrift, 'unrated object')} at the root alone."
    if quality.calibrated:
        text += (
            " Because raters saw different pairs, each one's use of the scale was modelled by a "
            "logistic curve and removed, and raters were weighted by agreement with the rest."
        )
        text += " Each pair's mean was then shrunk towards a low-rank embedding." * quality.shrunk
    elif quality.raters > 1:
        text += " Each pair's ratings were averaged."
    if quality.draws:
        text += f" Support for each cluster came from {quality.draws} bootstrap samples of raters."
    return text


def _models(analysis: Analysis) -> str:
    if not analysis.summary:
        return ""
    answers, options = analysis.summary.answers, analysis.options
    learner_picked = any(one.traits["picked_by"] == "learner" for one in answers.example_sets)
    has_effect = all(analysis.summary.coincidence[n] for n in ("n_one", "n_three"))
    intervals = ", with the tree held fixed."
    if analysis.reliability and (trees := analysis.reliability.draws):
        intervals = (
            f". For β and R², {trees} of these also resampled the raters and rebuilt the tree, and "
            "the intervals were widened for the bias that noise in a tree causes."
        )
    return (
        "Following Tenenbaum and Xu (2000), each node's prior was proportional to the length of "
        "the branch above it, and its likelihood was 1 / (height + ε) to the power of the number "
        f"of examples{' that the teacher chose' if learner_picked else ''}, with "
        f"ε = {options['epsilon']:g}. Choices were averaged within and then over participants, by "
        "kind of example set and by the level at which an object matched the examples. "
        f"{_FOUR_MODELS * (analysis.summary.cells_asked >= FEWEST_CELLS)}"
        "Adjacent match levels were compared by one-tailed paired t-tests, Bonferroni-corrected "
        "for 12 comparisons. "
        f"{_COINCIDENCE * has_effect}"
        f"Intervals are 95% percentile intervals from {options['draws']:,} bootstrap samples of "
        f"participants{intervals}"
    )


def _comparisons(analysis: Analysis) -> str:
    terms = analysis.conditions.terms
    if not terms:
        return ""
    text = (
        f"We tested {listing(dict.fromkeys(term.name.replace(':', ' × ') for term in terms), 20)} "
        "on each participant's mean answer in a cell, with two-tailed t tests (paired within "
        "participants, Welch's between them, and combined where only some had both levels) and "
        "their t intervals."
    )
    if any(one.contrasts > 1 for _, one in analysis.conditions):
        text += " More than two levels were compared by the Welch-James F test."
    if any(term.covariate for term in terms):
        text += " A covariate was tested by its least-squares slope."
    text += f" {number_of_tests(analysis)}"
    if len({term.origin == "asked" for term in terms}) > 1:
        text += " The terms that we chose and the others were corrected as two families."
    return text
