"""A participant's whole plan."""

from collections.abc import Iterator
from random import Random

from blick.schedule.arrangement import arranged_rows
from blick.schedule.counterbalance import assignment, shuffled
from blick.schedule.ratings import rating_steps
from blick.schedule.steps import Attention, Page, Probe, Questionnaire, Read, Show, Step
from blick.schedule.steps.questionnaire import Question
from blick.schedule.trials import trial_steps
from blick.study.cells import cells, met_objects
from blick.study.definition import Study
from blick_analysis.formats.errors import InputError

MAX_STEPS = 5000
ATTENTION_OPTIONS = 6


def schedule(study: Study, slot: int, seed: int) -> list[Step]:
    """The slot settles all that is counterbalanced, and the seed all that is shuffled."""
    rng, assigned = Random(seed), assignment(study, slot)
    study = study.at(assigned.conditions)
    settings, rows = study.settings.trials, arranged_rows(study, assigned, rng)
    met = met_objects(study, rows)
    steps: list[Step] = [*_questionnaire(study, "before"), Page("story")]
    if met and settings.familiarization:
        steps.append(Page("familiarization"))
        steps += [Show([name]) for name in shuffled(met, rng)]
    if any(row.answered_by(settings) == "grid" for row in rows):
        steps.append(Page("trials"))
    if rows:
        steps += trial_steps(study, assigned, rng, rows)
    steps += _passage_steps(study, assigned.round, rng)
    steps += rating_steps(study, assigned, rng)
    _insert_attention_checks(study, steps, met, rng)
    return steps + _questionnaire(study, "after")


def sample_plans(study: Study) -> list[list[Step]]:
    """A plan from each cell of the design. Refuses a study that nobody could finish."""
    plans = []
    for slot in range(len(cells(study))):
        plans.append(plan := schedule(study, slot, seed=0))
        if len(plan) > MAX_STEPS:
            raise InputError(
                f"The study {study.name} would take {len(plan)} steps, over the limit of "
                f'{MAX_STEPS}. In study.toml, set factors.ratings = "share" or use fewer trials.'
            )
    return plans


def _questionnaire(study: Study, when: str) -> list[Step]:
    questions = [Question.of(each) for each in study.settings.questions if each.when == when]
    return [Questionnaire(questions)] if questions else []


def _passage_steps(study: Study, round_: int, rng: Random) -> Iterator[Step]:
    if not study.passages:
        return
    counts, scale = study.settings.sentences.counts, study.settings.sentences.scale
    words = shuffled(study.settings.word_forms(), rng)
    for trial, (place, item) in enumerate(shuffled(list(enumerate(study.passages)), rng), 1):
        passage, (word, _) = study.passages[item], words.pop()
        sentences = list(passage.sentences[: counts[(place + round_) % len(counts)]])
        yield Read(trial, item, word, sentences)
        for probe in shuffled(passage.probes, rng):
            yield Probe(trial, item, word, sentences, probe, scale)


def attention_objects(study: Study, met: list[str]) -> list[str]:
    """The participant's test objects, unless they are too few to choose among."""
    return met if len(met) > 1 else list(study.objects)


def _insert_attention_checks(study: Study, steps: list[Step], met: list[str], rng: Random) -> None:
    """Spreads the checks evenly over the trials and ratings, never inside a word's trial."""
    count = study.settings.trials.attention_checks
    starts = [n for n, step in enumerate(steps) if step.may_follow_a_check()] if count else []
    pool = attention_objects(study, met)
    # Derived trials go through them all, as their stored plans did.
    considered = min(len(pool), 10 * ATTENTION_OPTIONS) if study.trials else len(pool)
    for check in range(count, 0, -1):
        some = rng.sample(pool, considered)
        # One object for each basic category, so that no look-alike makes the check unfair.
        distinct = {study.objects[name].basic or name: name for name in some}
        options = shuffled(list(distinct.values()), rng)[:ATTENTION_OPTIONS]
        place = starts[check * len(starts) // (count + 1)] if starts else len(steps)
        steps.insert(place, Attention(rng.choice(options), options))
