"""Which rows of the trial table one participant gets, and in what order."""

from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import TypeVar

from blick.schedule.counterbalance import Assignment, drifting_williams, shuffled, williams
from blick.study.cells import rows_for
from blick.study.definition import Study
from blick.study.memory import per_study
from blick.study.trial_table import TrialRow

Member = TypeVar("Member")
# Rows of which a participant gets one. Most rows stand alone.
Options = list[TrialRow]
InnerBlock = list[Options]
Block = list[InnerBlock]


def blocks_for(study: Study, conditions: dict[str, str]) -> list[Block]:
    return _blocks(study, tuple(conditions.items()))


@per_study
def _blocks(study: Study, conditions: tuple[tuple[str, str], ...]) -> list[Block]:
    options = _grouped(rows_for(study, dict(conditions)), lambda row: row.one_of or id(row))
    outer = _grouped(options, lambda rows: rows[0].block.partition("/")[0])
    return [_grouped(block, lambda rows: rows[0].block) for block in outer]


def _grouped(members: Iterable[Member], key: Callable[[Member], object]) -> list[list[Member]]:
    groups: dict[object, list[Member]] = {}
    for member in members:
        groups.setdefault(key(member), []).append(member)
    return list(groups.values())


def arranged_rows(study: Study, assigned: Assignment, rng: Random) -> list[TrialRow]:
    """`study` is as this participant has it."""
    order, round_ = study.settings.trials.order, assigned.round

    def ordered(members: Sequence[Member], beside_a_rotation: bool) -> Sequence[Member]:
        if order == "balanced":
            return (drifting_williams if beside_a_rotation else williams)(members, round_)
        return shuffled(members, rng) if order == "shuffled" else members

    rows: list[TrialRow] = []
    for block in blocks_for(study, assigned.conditions):
        for inner in ordered(block, beside_a_rotation=True):
            rotated = [each[(place + round_) % len(each)] for place, each in enumerate(inner)]
            rows += ordered(rotated, any(row.one_of for row in rotated))
    return rows


def target_sides(study: Study, rows: list[TrialRow], round_: int, rng: Random) -> dict[int, str]:
    """Whether the examples come first or second, for each open case by its place in `rows`.

    Balanced sides alternate within each condition of the trials, in a random order, so that they
    go with neither a condition nor a place.
    """
    setting = study.settings.trials.target_shown
    places = [n for n, row in enumerate(rows) if row.alternatives and not row.target_shown]
    if setting != "balanced":
        return dict.fromkeys(places, setting)
    places = sorted(shuffled(places, rng), key=lambda n: sorted(rows[n].conditions.items()))
    # This parity is even over each pair of rounds, and falls into step with no rotation.
    start = round_.bit_count()
    return {place: ("first", "second")[turn % 2] for turn, place in enumerate(places, start)}
