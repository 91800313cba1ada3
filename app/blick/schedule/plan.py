"""A participant's whole plan."""

from collections.abc import Iterator
from random import Random

from blick.schedule.counterbalance import assignment, cells, shuffled
from blick.schedule.ratings import rating_steps
from blick.schedule.steps import (
    Attention,
    Choose,
    Page,
    Probe,
    Questionnaire,
    Rate,
    Read,
    Sample,
    Show,
    Step,
    Teach,
)
from blick.schedule.trials import trial_steps
from blick.study.definition import Study
from blick_analysis.formats.errors import InputError

MAX_STEPS = 5000
ATTENTION_OPTIONS = 6


def schedule(study: Study, slot: int, seed: int) -> list[Step]:
    """The slot settles all that is counterbalanced, and the seed all that is shuffled."""
    rng, assigned = Random(seed), assignment(study.settings, slot)
    steps: list[Step] = [*_questionnaire(study, "before"), Page("story")]
    if study.settings.task == "sentences":
        steps += _passage_steps(study, assigned.round, rng)
    else:
        if study.settings.trials.familiarization:
            steps.append(Page("familiarization"))
            steps += [Show([name]) for name in shuffled(study.names_in("test"), rng)]
        if study.settings.trials.response == "grid":
            steps.append(Page("trials"))
        steps += trial_steps(study, assigned, rng)
        steps += rating_steps(study, assigned, rng)
        _insert_attention_checks(study, steps, rng)
    return steps + _questionnaire(study, "after")


def sample_plans(study: Study) -> list[list[Step]]:
    """A plan from each cell of the design. Refuses a study that nobody could finish."""
    plans = [schedule(study, slot, seed=0) for slot in range(len(cells(study.settings)))]
    if (longest := max(map(len, plans))) > MAX_STEPS:
        raise InputError(
            f"The study {study.name} would take {longest} steps, over the limit of {MAX_STEPS}. "
            'In study.toml, set factors.ratings = "share" or use fewer trials.'
        )
    return plans


def _questionnaire(study: Study, when: str) -> list[Step]:
    questions = [q.model_dump(exclude={"when"}) for q in study.settings.questions if q.when == when]
    return [Questionnaire(questions)] if questions else []


def _passage_steps(study: Study, round_: int, rng: Random) -> Iterator[Step]:
    counts, scale = study.settings.sentences.counts, study.settings.sentences.scale
    words = shuffled(study.settings.word_forms(), rng)
    for trial, (place, item) in enumerate(shuffled(list(enumerate(study.passages)), rng), 1):
        passage, (word, _) = study.passages[item], words.pop()
        sentences = list(passage.sentences[: counts[(place + round_) % len(counts)]])
        yield Read(trial, item, word, sentences)
        for probe in shuffled(passage.probes, rng):
            yield Probe(trial, item, word, sentences, probe, scale)


def _insert_attention_checks(study: Study, steps: list[Step], rng: Random) -> None:
    """Spreads the checks evenly over the trials and ratings, never inside a trial."""
    count = study.settings.trials.attention_checks
    starts = [n for n, step in enumerate(steps) if isinstance(step, Choose | Sample | Teach | Rate)]
    for check in range(count, 0, -1):
        # One object for each basic category, so that no look-alike makes the check unfair.
        test = shuffled(study.names_in("test"), rng)
        distinct = {study.objects[name].basic or name: name for name in test}
        options = shuffled(list(distinct.values()), rng)[:ATTENTION_OPTIONS]
        place = starts[check * len(starts) // (count + 1)]
        steps.insert(place, Attention(rng.choice(options), options))
