"""Running totals over a study's finished, included participants.

The keys, with parts joined by |:

    sum|KIND|MATCH, squares|KIND|MATCH, people|KIND|MATCH          rates in a cell
    pair|A|B                                                       ratings of a pair, A before B
    finished, minutes|7.9, condition|FACTOR=LEVEL|..., flag|NAME   head counts
    withdrawn, deleted                                             all that is kept of them
"""

from collections import defaultdict
from collections.abc import Mapping

import sqlalchemy as sa

from blick.participation.records import Record
from blick.schedule.steps import Rate
from blick.storage.tables import studies
from blick.study.definition import Study
from blick_analysis.formats.taxonomy import example_kind, match_level


def contribution(record: Record, study: Study) -> dict[str, float]:
    choices: dict[str, list[bool]] = defaultdict(list)
    for step, names, chosen in record.judgments():
        examples = [study.objects[name] for name in names]
        kind = example_kind(examples)
        for name in step.objects:
            choices[f"{kind}|{match_level(study.objects[name], examples)}"].append(name in chosen)
    amounts = {
        "pair|" + "|".join(sorted(step.objects)): 1.0 for _, step, _ in record.answered(Rate)
    }
    for cell, selected in choices.items():
        rate = sum(selected) / len(selected)
        amounts |= {f"sum|{cell}": rate, f"squares|{cell}": rate**2, f"people|{cell}": 1}
    person = record.participant
    tenths = round(((person.finished_ms or person.last_seen_ms) - person.started_ms) / 6000)
    condition = "|".join(f"{factor}={level}" for factor, level in sorted(person.conditions.items()))
    amounts |= {"finished": 1, f"minutes|{tenths / 10}": 1, f"condition|{condition}": 1}
    return amounts | {f"flag|{flag}": 1 for flag in person.flags.split("|") if flag}


def read_tally(connection: sa.Connection, study: str) -> dict[str, float]:
    tally: dict[str, float] = connection.scalar(sa.select(studies.c.tally).filter_by(name=study))
    return tally


def add_to_tally(
    connection: sa.Connection, study: str, amounts: Mapping[str, float], sign: int = 1
) -> None:
    """Expects the study's row to be locked."""
    tally = read_tally(connection, study)
    for key, amount in amounts.items():
        tally[key] = round(tally.get(key, 0) + sign * amount, 9)
    left = {key: total for key, total in tally.items() if abs(total) > 1e-6}
    connection.execute(studies.update().filter_by(name=study).values(tally=left))
