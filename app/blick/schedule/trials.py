"""From the rows of the trial table to one participant's steps."""

from collections.abc import Hashable, Iterator
from itertools import groupby
from random import Random
from typing import Any

from msgspec.structs import replace

from blick.schedule.arrangement import arranged_rows, target_sides
from blick.schedule.counterbalance import Assignment, shuffled
from blick.schedule.steps import KINDS, Page, Pick, Sample, Step, Teach
from blick.schedule.steps.words import Sequence, TestingStep
from blick.study.cells import drawable, picks, tested
from blick.study.definition import Study
from blick.study.memory import per_study
from blick.study.trial_table import TrialRow, block_pages, prompt_names
from blick_analysis.formats.taxonomy import MATCHES, match_level

_TESTS = {kind.response: kind for kind in KINDS if issubclass(kind, TestingStep)}


def trial_steps(
    study: Study, assigned: Assignment, rng: Random, rows: list[TrialRow] | None = None
) -> Iterator[Step]:
    """`rows` are the participant's, in order, if the caller has arranged them already."""
    study = study.at(assigned.conditions)
    rows = arranged_rows(study, assigned, rng) if rows is None else rows
    words, settings = _Words(study, rng), study.settings.trials
    sides = target_sides(study, rows, assigned.round, rng)
    pages, prompts = _numbering(study)
    sequential = assigned.conditions.get("timing") == "sequential"
    sequence = Sequence(settings.sequence_ms, settings.sequence_passes) if sequential else None
    opened: set[str] = set()
    for place, row in enumerate(rows):
        for block in (row.block.partition("/")[0], row.block):
            if block not in opened and pages.get(block) in study.pages:
                yield Page(pages[block])
            opened.add(block)
        conditions = row.exported_conditions(sides.get(place, "")) if study.trials else {}
        to_pick = picks(study, row, assigned.conditions)
        second = bool(row.alternatives) and conditions.get("target_shown") == "second"
        fields = words.for_trial(row, place) | {
            "trial": place + 1,
            "examples": list(row.examples[:1] if to_pick else row.examples),
            "sequence": sequence if row.evidence else None,
            "negative_examples": list(row.negative_examples),
            "contrast_examples": list(row.contrast_examples),
            "unnamed_examples": list(row.unnamed_examples),
            "alternative_first": second,
            "picks": to_pick,
        }
        question = {
            "prompt": row.prompt,
            "prompt_name": prompts.get(row.prompt, ""),
            "conditions": conditions,
        }
        yield from _steps_of(study, row, fields, question, rng)


def _steps_of(
    study: Study, row: TrialRow, fields: dict[str, Any], question: dict[str, Any], rng: Random
) -> Iterator[Step]:
    settings = study.settings.trials
    kind = _TESTS[response := row.answered_by(settings)]
    if response == "grid" and fields["picks"]:
        candidates = shuffled(_candidates(study, row, rng), rng)
        yield Sample(candidates=candidates, objects=_objects(study, row, rng), **fields, **question)
        return
    objects = _objects(study, row, rng)
    if response == "grid":
        yield kind.for_row(row, settings, objects=objects, **fields, **question)
        return
    if row.candidates:
        fields |= _display(study, row, objects, rng)
    if row.evidence:
        yield replace(Teach(row.labellings, **fields), picks=0)
    if fields["picks"]:
        offered = set(_candidates(study, row, rng))
        yield Pick([name for name in fields["display"] if name in offered], **fields)
    for name in objects:
        yield kind.for_row(row, settings, objects=[name], **fields, **question)


class _Words:
    """Deals the study's words to the trials."""

    def __init__(self, study: Study, rng: Random) -> None:
        self._unused = shuffled(_word_forms(study), rng)
        self._dealt: dict[Hashable, tuple[str, str]] = {}

    def for_trial(self, row: TrialRow, place: int) -> dict[str, Any]:
        forms = [("", ""), ("", "")]
        for index, key in enumerate(row.word_keys(place)):
            if key not in self._dealt:
                self._dealt[key] = self._unused.pop()
            forms[index] = self._dealt[key]
        names = ("word", "plural", "contrast_word", "contrast_plural")
        return dict(zip(names, forms[0] + forms[1], strict=True))


@per_study
def _word_forms(study: Study) -> list[tuple[str, str]]:
    return study.settings.word_forms()


@per_study
def _numbering(study: Study) -> tuple[dict[str, str], dict[str, str]]:
    return block_pages(study.trials), prompt_names(study.trials)


def _objects(study: Study, row: TrialRow, rng: Random) -> list[str]:
    objects = tested(study, row)
    for level in MATCHES if row.drawn else ():
        pool, wanted = drawable(study, row)[level], row.drawn.get(level, 0)
        # Shuffling it all is slower, but is what gives derived trials the plans they always had.
        objects += rng.sample(pool, wanted) if study.trials else shuffled(pool, rng)[:wanted]
    return shuffled(objects, rng)


def _display(study: Study, row: TrialRow, objects: list[str], rng: Random) -> dict[str, Any]:
    """The candidates as they are listed, with one row for each kind if the kinds are as large."""
    needed = list(dict.fromkeys([*row.candidates, *row.evidence, *objects]))
    if len(needed) > len(row.candidates):
        return {"display": shuffled(needed, rng)}  # Put at the end, the others would stand out.
    kinds = groupby(study.objects[name].subordinate or name for name in needed)
    size, *others = {len(list(members)) for _, members in kinds}
    return {"display": needed, "display_columns": size if 3 <= size <= 10 and not others else 0}


def _candidates(study: Study, row: TrialRow, rng: Random) -> list[str]:
    """The row's own, or else the examples that the puppet would have shown, among objects less
    like the first. So the learner picks freely, and yet most end up with the teacher's set."""
    first, *planned = dict.fromkeys(row.examples)
    shown = {first, *row.alternatives}
    if row.candidates:
        return [name for name in row.candidates if name not in shown]
    distance = _distances(study, first)
    furthest = max(distance[name] for name in planned)
    others = [n for n in study.names_in("training") if distance[n] > furthest and n not in shown]
    nearest_first = sorted(shuffled(others, rng), key=distance.__getitem__)
    return planned + nearest_first[: 3 * len(planned)]


@per_study
def _distances(study: Study, example: str) -> dict[str, int]:
    examples = [study.objects[example]]
    return {
        name: MATCHES.index(match_level(item, examples)) for name, item in study.objects.items()
    }
