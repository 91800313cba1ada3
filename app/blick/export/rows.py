"""One participant's record as rows of the data set, in the codebook's column order."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from blick.export.codebook import Column
from blick.participation.flags import flags_of
from blick.participation.records import Participant, Record
from blick.schedule.answers import judged
from blick.schedule.steps import (
    Ask,
    Attention,
    Choose,
    Page,
    Probe,
    Questionnaire,
    Rate,
    Read,
    Sample,
    Show,
    Teach,
    kind_of,
)
from blick.study.checks import RESERVED_COLUMNS
from blick.study.definition import Study
from blick_analysis.spreadsheet import escape
from blick_analysis.taxonomy import example_kind, match_level

Row = Sequence[Any]


def utc(milliseconds: int | None) -> str:
    if milliseconds is None:
        return ""
    return datetime.fromtimestamp(milliseconds // 1000, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def escaped(row: Row) -> Row:
    return [escape(cell) if isinstance(cell, str) else cell for cell in row]


def summary(person: Participant) -> dict[str, Any]:
    finished_ms = person.last_seen_ms if person.steps_saved == person.steps_total else None
    finished_ms = person.finished_ms or finished_ms
    return vars(person) | {
        "participant": person.code,
        "status": person.status,
        "surplus": int(person.surplus),
        "simulated": int(person.simulated),
        "started_utc": utc(person.started_ms),
        "finished_utc": utc(finished_ms),
        "duration_s": finished_ms and round((finished_ms - person.started_ms) / 1000, 1),
    }


class VersionRows:
    """Makes the rows of those who saw one version of a study."""

    def __init__(self, study: Study, exported_names: dict[str, str]) -> None:
        self._study = study
        self._names = exported_names
        self._cells = {name: escape(exported) for name, exported in exported_names.items()}
        self._about_examples = lru_cache(1024)(self._describe_examples)

    def participant(self, record: Record, columns: Sequence[Column]) -> Row:
        person = record.participant
        known = summary(person)
        if person.finished_ms is None:
            known["flags"] = "|".join(flags_of(record, self._study))
        # Only the codebook's own columns: a question may be called `id` or `recruiter_id`.
        cells = {name: known[name] for name in RESERVED_COLUMNS if name in known}
        cells |= person.conditions | person.covariates
        for _, _, answer in record.answered(Questionnaire):
            cells |= answer.value
        return escaped([cells.get(column.name) for column in columns])

    def choices(self, record: Record) -> Iterator[Row]:
        code, cells = record.participant.code, self._cells
        asked: Counter[int] = Counter()
        for number, step in enumerate(record.plan):
            if not isinstance(step, Choose | Sample | Ask):
                continue
            first_position = asked[step.trial] + 1
            asked[step.trial] += len(step.objects)
            if (answer := record.answers.get(number)) is None:
                continue
            examples, chosen = judged(step, answer.value)
            joined, kind, matches = self._about_examples(tuple(examples))
            trial = (code, step.trial, escape(step.word), joined)
            times = (number, answer.rt_ms, answer.away_ms, answer.gap_ms)
            clicks = {name: order for order, name in enumerate(chosen, 1)}
            for position, name in enumerate(step.objects, first_position):
                click = None if isinstance(step, Ask) else clicks.get(name)
                choice = (cells[name], int(name in clicks), len(step.examples), kind, matches[name])
                yield (*trial, *choice, position, click, *times)

    def ratings(self, record: Record) -> list[Row]:
        code, cells = record.participant.code, self._cells
        return [
            (
                code,
                cells[s.objects[0]],
                cells[s.objects[1]],
                a.value,
                n,
                a.rt_ms,
                a.away_ms,
                a.gap_ms,
            )
            for n, s, a in record.answered(Rate)
        ]

    def probe_ratings(self, record: Record) -> Iterator[Row]:
        for number, step, answer in record.answered(Probe):
            trial = (record.participant.code, step.trial, self._names[step.item], step.word)
            rating = (len(step.sentences), step.probe, answer.value)
            yield escaped((*trial, *rating, number, answer.rt_ms, answer.away_ms, answer.gap_ms))

    def steps(self, record: Record) -> Iterator[Row]:
        others = record.answered(Page, Show, Teach, Read, Attention, Questionnaire)
        for number, step, answer in others:
            shown, correct = "", None
            match step:
                case Page():
                    shown = step.page
                case Show():
                    shown = self._cells[step.objects[0]]
                case Teach():
                    shown = escape(step.word)
                case Read():
                    shown = self._cells[step.item]
                case Attention():
                    shown, correct = self._cells[step.target], int(answer.value == step.target)
            times = (answer.rt_ms, answer.away_ms, answer.gap_ms)
            yield (
                record.participant.code,
                number,
                kind_of(record.plan[number]),
                shown,
                correct,
                *times,
            )

    def _describe_examples(self, names: tuple[str, ...]) -> tuple[str, str, dict[str, str]]:
        objects = self._study.objects
        examples = [objects[name] for name in names]
        matches = {name: match_level(item, examples) for name, item in objects.items()}
        return (
            escape("|".join(self._names[name] for name in names)),
            example_kind(examples),
            matches,
        )
