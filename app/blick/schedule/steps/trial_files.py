"""The columns of the files that hold one row for each test object of a trial."""

from collections.abc import Iterator

from blick.schedule.steps.columns import PARTICIPANT, STEP, TIMES, TRIAL, WORD, Column
from blick.study.definition import Study
from blick.study.derived import trial_table
from blick.study.trial_table import TrialRow, condition_levels, describe_condition

_JOINED = "joined by |, in the order shown."
_TRIAL = (
    PARTICIPANT,
    TRIAL,
    WORD,
    Column("examples", "text", f"The labelled examples, {_JOINED} One may repeat."),
    Column("object", "text", "An object that was offered.", names=True),
)
_MATCH = (
    Column("teacher_examples", "integer", "How many of the examples the puppet chose."),
    Column("example_kind", "text", "one, the lowest level that the examples share, or mixed."),
    Column("match", "text", "The lowest level shared with any example, or nonmatch."),
    Column("position", "integer", "Place in the grid's reading order, or among the questions."),
)
_EVIDENCE = (
    Column("negative_examples", "text", f"The objects said not to be one, {_JOINED}"),
    Column("contrast_examples", "text", f"The objects named with another new word, {_JOINED}"),
    Column("unnamed_examples", "text", f"The objects pointed out and not named, {_JOINED}"),
)
_CONTRAST_WORD = Column("contrast_word", "text", "The word for the contrast examples.")
_PROMPT = Column("prompt", "text", "The trial's own question, as trials.csv words it.")
_PICK_MS = Column("pick_ms", "integer", "Milliseconds that the learner took to pick examples.")


def trial_columns(
    study: Study, answer: tuple[Column, ...], after_position: tuple[Column, ...] = ()
) -> tuple[Column, ...]:
    usual = (*_TRIAL, *answer, *_MATCH, *after_position, STEP, *TIMES, *_EVIDENCE)
    return (*usual, *_further_columns(study))


def _further_columns(study: Study) -> Iterator[Column]:
    if any(row.contrast_examples for row in study.trials):
        yield _CONTRAST_WORD
    if any(row.prompt for row in study.trials):
        yield _PROMPT
    if "learner" in study.settings.factors.sampling:
        yield _PICK_MS
    for name in condition_levels(study.trials, study.settings.trials):
        yield Column(name, "text", describe_condition(name))


def rows_answered_by(study: Study, response: str) -> list[TrialRow]:
    return [row for row in trial_table(study) if row.answered_by(study.settings.trials) == response]
