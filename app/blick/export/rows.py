"""One participant's record as rows of the data set, in the codebook's column order."""

import csv
import io
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from blick.export.codebook import Column
from blick.participation.flags import flags_of
from blick.participation.records import Participant, Record
from blick.schedule.answers import Answer, judged
from blick.schedule.steps import (
    Ask,
    Attention,
    Page,
    Probe,
    Questionnaire,
    Rate,
    Read,
    Show,
    Step,
    Teach,
    kind_of,
)
from blick.study.checks import RESERVED_COLUMNS
from blick.study.definition import Study
from blick_analysis.formats.spreadsheet import escape
from blick_analysis.formats.taxonomy import example_kind, match_level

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
    """Makes the rows of those who saw one version of a study.

    Choices and ratings are nearly all of a data set. They come as finished lines, put together from
    cells that were quoted once, which is several times faster than quoting every row.
    """

    def __init__(self, study: Study, exported_names: dict[str, str]) -> None:
        self._study = study
        self._names = exported_names
        self._cells = {name: escape(exported) for name, exported in exported_names.items()}
        self._quoted = {name: _cell(exported) for name, exported in exported_names.items()}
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
        by_column = {name.lower(): cell for name, cell in cells.items()}
        return escaped([by_column.get(column.name.lower()) for column in columns])

    def choices(self, record: Record) -> str:
        code, lines = _cell(record.participant.code), []
        for number, step, answer in record.choices():
            examples, chosen = judged(step, answer.value)
            joined, offered = self._about_examples(tuple(examples), len(step.examples))
            trial = f"{code},{step.trial},{_cell(step.word)},{joined}"
            end = f"{number},{_times(answer)}\r\n"
            asked = isinstance(step, Ask)
            clicks = {name: "" if asked else str(n) for n, name in enumerate(chosen, 1)}
            lines += [
                f"{trial},{offered[name][name in clicks]},{place},{clicks.get(name, '')},{end}"
                for place, name in enumerate(step.objects, _first_position(record.plan, number))
            ]
        return "".join(lines)

    def ratings(self, record: Record) -> str:
        code, cells = _cell(record.participant.code), self._quoted
        return "".join(
            [
                f"{code},{cells[step.objects[0]]},{cells[step.objects[1]]},{answer.value},"
                f"{number},{_times(answer)}\r\n"
                for number, step, answer in record.answered(Rate)
            ]
        )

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

    def _describe_examples(
        self, names: tuple[str, ...], from_teacher: int
    ) -> tuple[str, dict[str, list[str]]]:
        """The `examples` cell, and each object's cells up to `match`, unchosen and chosen."""
        objects = self._study.objects
        examples = [objects[name] for name in names]
        kind = example_kind(examples)
        offered = {
            name: [
                f"{self._quoted[name]},{chosen},{from_teacher},{kind},{match_level(item, examples)}"
                for chosen in (0, 1)
            ]
            for name, item in objects.items()
        }
        return _cell("|".join(self._names[name] for name in names)), offered


@lru_cache(4096)
def _cell(text: str) -> str:
    """Text as it stands in a line of CSV."""
    line = io.StringIO()
    csv.writer(line).writerow([escape(text)])
    return line.getvalue().removesuffix("\r\n")


def _times(answer: Answer) -> str:
    rt, away, gap = answer.rt_ms, answer.away_ms, answer.gap_ms
    if rt is not None and away is None and gap is None:
        return f"{rt},,"
    return f"{'' if rt is None else rt},{'' if away is None else away},{'' if gap is None else gap}"


def _first_position(plan: list[Step], number: int) -> int:
    """A trial that asks about one object at a time numbers them across its steps."""
    step = plan[number]
    if not isinstance(step, Ask):
        return 1
    return 1 + sum(isinstance(each, Ask) and each.trial == step.trial for each in plan[:number])
