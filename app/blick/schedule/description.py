"""A study's design in words, for a paper's Method section.

Every number comes from plans, and a factor is mentioned only where the plans bear its phrase out.
Nothing here is about the people who took part: the report adds that from the data.
"""

from collections.abc import Iterable

from blick.schedule.method_factors import factor_sentences
from blick.schedule.method_trials import trial_sentences
from blick.schedule.spread import Spread, either, span
from blick.schedule.steps import Attention, Probe, Questionnaire, Rate, Read, Show, Step, WordStep
from blick.schedule.steps.rate import RATING_SCALE
from blick.study.definition import Study
from blick_analysis.formats.wording import count, listing

CONSENT_SECONDS = 45


def expected_minutes(plan: list[Step]) -> float:
    return (CONSENT_SECONDS + sum(step.seconds() for step in plan)) / 60


def method_paragraph(study: Study) -> str:
    spread = Spread(study)
    parts = (_pictures, _passages, trial_sentences, factor_sentences, _other_steps)
    return " ".join(sentence for part in parts for sentence in part(spread))


def _pictures(spread: Spread) -> Iterable[str]:
    if not spread.study.objects:
        return
    names, by_chance = spread.pictures()
    used = [spread.study.objects[name] for name in names]
    domains = sorted({item.superordinate for item in used} - {""})
    origin = f" from {count(len(domains), 'domain')} ({listing(domains)})" if domains else ""
    test = sum(item.set == "test" for item in used)
    sets = f" ({len(used) - test} training, {test} test)" if spread.derives_trials else ""
    pictures = "drawn from " * by_chance + count(len(used), "picture")
    yield f"The stimuli were {pictures}{sets}{origin}, shown in a web browser."
    if any(seen := spread.counts(Show)):
        who = "Participants" if all(seen) else "Some participants"
        yield f"{who} first saw {span(filter(None, seen), 'test object')}, one at a time."


def _passages(spread: Spread) -> Iterable[str]:
    if not (read := spread.steps(Read)):
        return
    passages = spread.study.passages.values()
    lengths = {len(step.sentences) for step in read}
    rotated = " (the number rotated over items across participants)" * (len(lengths) > 1)
    words = count(len(passages), "novel word")
    yield f"Participants met {words} in a web browser, in random order."
    yield (
        f"For each they read {either(lengths, 'sentence')}{rotated} and rated the word's likeness "
        f"to {span(len(passage.probes) for passage in passages)} probes, in random order, "
        f"from 1 to {either(step.scale for step in spread.steps(Probe))}."
    )
    if authors := sorted({passage.author for passage in passages} - {""}):
        yield f"Items: {', '.join(authors)}."


def _other_steps(spread: Spread) -> Iterable[str]:
    if spread.steps(Rate):
        after = ", after the trials" * bool(spread.steps(WordStep))
        yield f"Similarity was rated from 1 to {RATING_SCALE}, in random order{after}."
        shown, _ = spread.pictures()
        if twins := sum(bool(spread.study.objects[name].rated_as) for name in shown):
            others = "the other one" if twins == 1 else f"each of the other {twins}"
            yield (
                f"The pairs were made of {len(shown) - twins} pictures, since a look-alike was "
                f"rated in place of {others}."
            )
    if any(checks := spread.counts(Attention)):
        yield f"Attention checks ({span(checks)}) asked for a picture to be matched."
    questions = (each for step in spread.steps(Questionnaire) for each in step.questions)
    if names := dict.fromkeys(each.name.replace("_", " ") for each in questions):
        yield f"A questionnaire covered: {', '.join(names)}."
