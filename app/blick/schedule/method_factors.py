"""The Method's sentences about the factors and the conditions of the trials."""

from collections.abc import Callable, Iterator
from typing import Any

from blick.schedule.ratings import all_pairs
from blick.schedule.spread import Answering, Spread
from blick.study.cells import acting_factors, compared_factors
from blick.study.definition import Study
from blick.study.derived import main_and_further_sets
from blick.study.factors import BUILT_IN_FACTORS
from blick_analysis.formats.wording import count, listing


def factor_sentences(spread: Spread) -> Iterator[str]:
    study = spread.study
    for name, levels in acting_factors(study).items():
        phrases = [_phrase(spread, name, level) for level in levels]
        if len(levels) > 1 and not all(phrases):
            yield f"The factor {name} ({listing(levels, 24)}) varied between participants."
        elif all(phrases) and levels != ["nobody"]:
            text = phrases[0] if len(phrases) == 1 else "either " + ", or ".join(phrases)
            yield f"{text[0].upper()}{text[1:]}."
    if len(spread.cells) > 1:
        yield f"Participants were assigned in rotation to the {len(spread.cells)} conditions."
    for factor in compared_factors([study]):
        name = factor["name"]
        if factor["varies"] == "within" and name != "target_shown":
            met = [{t[0].conditions.get(name) for t in trials} - {None} for trials in spread.trials]
            how = "within participants" if all(len(levels) > 1 for levels in met) else "by trial"
            yield f"The condition {name} ({listing(factor['levels'])}) varied {how}."


def _phrase(spread: Spread, factor: str, level: str) -> str:
    """What a level did, or nothing if its usual phrase would not be true of this study."""
    study, declared = spread.study, BUILT_IN_FACTORS.get(factor)
    if not declared or (declared.reach == "derived trials" and not spread.derives_trials):
        return ""
    at_level = [study.at(each) for each in spread.cells if each[factor] == level]
    plans = spread.trials_at(factor, level)
    if not _HOLDS.get(factor, lambda *_: True)(study, level, plans):
        return ""
    said = {declared.phrases[level].format(**_facts(seen, level)) for seen in at_level}
    return said.pop() if len(said) == 1 else ""


def _facts(study: Study, level: str) -> dict[str, Any]:
    trials, ratings = study.settings.trials, study.settings.ratings
    facts = {"trials": trials, "passes": count(trials.sequence_passes, "time")}
    if level not in ("everyone", "first", "share"):
        return facts
    within, across, both = all_pairs(study)
    if ratings.cross_domain_parts == 1 or not across:
        paper_pairs = f"all {count(len(both), 'pair')}"
    else:
        part = f"a rotating 1/{ratings.cross_domain_parts} of the {count(len(across), 'pair')}"
        inside = f"all {count(len(within), 'pair')} within a domain"
        paper_pairs = f"{inside} and {part} across domains" if within else part
    return facts | {
        "first": count(ratings.first, "slot") + " of that level" * _crossed(study, "ratings"),
        "pairs": count(len(both), "pair"),
        "share": min(ratings.pairs_each, len(both)),
        "paper_pairs": paper_pairs,
    }


def _crossed(study: Study, factor: str) -> bool:
    return len(getattr(study.settings.factors, factor)) > 1


Plans = list[list[Answering]]


def _arranges(study: Study) -> bool:
    """Whether order and blocking have anything to work on, and no listed sets muddy them."""
    main, further = main_and_further_sets(study)
    kinds = {each.kind for each in main}
    alone = study.settings.factors.example_sets == ["all"] and not further
    return alone and not _differs_in_trials(study) and len(kinds) > 1


def _differs_in_trials(study: Study) -> bool:
    return any(
        "trials" in c.settings for folders in study.conditions.values() for c in folders.values()
    )


def _order_holds(study: Study, level: str, plans: Plans) -> bool:
    kinds = {each.kind for each in main_and_further_sets(study)[0]}
    return _arranges(study) and (level != "one-first" or "one" in kinds)


def _blocking_holds(study: Study, level: str, plans: Plans) -> bool:
    kinds = {each.kind for each in main_and_further_sets(study)[0]}
    mixable = len(kinds) > 2 and study.settings.trials.order != "listed"
    return _arranges(study) and (level == "blocked" or mixable)


def _labels_hold(study: Study, level: str, plans: Plans) -> bool:
    if level == "different":
        return any(len(trials) > 1 for trials in plans)
    shared = all(len({trial[0].word for trial in trials}) < len(trials) for trials in plans)
    return shared and _arranges(study)


def _timing_holds(study: Study, level: str, plans: Plans) -> bool:
    return any(trial[0].examples for trials in plans for trial in trials)


def _sampling_holds(study: Study, level: str, plans: Plans) -> bool:
    firsts = [trial[0] for trials in plans for trial in trials]
    if level == "teacher":
        return any(step.examples for step in firsts)
    return any(step.picks for step in firsts) and all(len(step.examples) < 2 for step in firsts)


def _example_sets_hold(study: Study, level: str, plans: Plans) -> bool:
    if level == "all":
        return _crossed(study, "example_sets")
    return not main_and_further_sets(study)[1] and not _differs_in_trials(study)


# A factor that is not here is taken to do what its phrases say.
_HOLDS: dict[str, Callable[[Study, str, Plans], bool]] = {
    "order": _order_holds,
    "blocking": _blocking_holds,
    "labels": _labels_hold,
    "timing": _timing_holds,
    "sampling": _sampling_holds,
    "example_sets": _example_sets_hold,
}
