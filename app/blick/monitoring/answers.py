"""One participant's answers, arranged to be looked at."""

from dataclasses import dataclass, field

from blick.participation.records import Record
from blick.schedule.answers import RATING_SCALE
from blick.schedule.steps import Ask, Attention, Probe, Questionnaire, Rate
from blick.study.definition import Study
from blick_analysis.formats.taxonomy import MATCHES, example_kind, match_level


@dataclass
class Trial:
    word: str
    kind: str
    examples: list[str]
    # How many of the last examples the learner picked.
    picked: int
    # Objects with their match to the examples. Only yes/no questions leave any refused.
    chosen: list[tuple[str, str]] = field(default_factory=list)
    refused: list[tuple[str, str]] = field(default_factory=list)


@dataclass
class Reading:
    word: str
    item: str
    author: str
    sentences: list[str]
    scale: int
    ratings: list[tuple[str, int]] = field(default_factory=list)


@dataclass(frozen=True)
class Answers:
    trials: dict[int, Trial]
    readings: dict[int, Reading]
    # The pairs that got each rating. Empty if there is no rating at all.
    ratings: dict[int, list[list[str]]]
    # Each check's target and the object that was clicked.
    checks: list[tuple[str, str]]
    questions: list[tuple[str, object]]


def arrange(record: Record, study: Study) -> Answers:
    return Answers(
        _trials(record, study),
        _readings(record, study),
        _ratings(record),
        [(step.target, answer.value) for _, step, answer in record.answered(Attention)],
        [
            (question["prompt"], answer.value.get(question["name"]))
            for _, step, answer in record.answered(Questionnaire)
            for question in step.questions
        ],
    )


def _trials(record: Record, study: Study) -> dict[int, Trial]:
    trials: dict[int, Trial] = {}
    for step, names, chosen in record.judgments():
        examples = [study.objects[name] for name in names]
        new = Trial(step.word, example_kind(examples), names, len(names) - len(step.examples))
        trial = trials.setdefault(step.trial, new)
        refused = isinstance(step, Ask) and not chosen
        own = trial.refused if refused else trial.chosen
        for name in step.objects if refused else chosen:
            own.append((name, match_level(study.objects[name], examples)))
        own.sort(key=lambda entry: MATCHES.index(entry[1]))
    return trials


def _readings(record: Record, study: Study) -> dict[int, Reading]:
    readings: dict[int, Reading] = {}
    for _, step, answer in record.answered(Probe):
        author = study.passages[step.item].author
        new = Reading(step.word, step.item, author, step.sentences, step.scale)
        readings.setdefault(step.trial, new).ratings.append((step.probe, answer.value))
    return readings


def _ratings(record: Record) -> dict[int, list[list[str]]]:
    pairs: dict[int, list[list[str]]] = {rating: [] for rating in range(RATING_SCALE, 0, -1)}
    for _, step, answer in record.answered(Rate):
        pairs[answer.value].append(step.objects)
    return pairs if any(pairs.values()) else {}
