"""Running totals over a study's finished, included participants.

The keys, with parts joined by |:

    sum|CELL, squares|CELL, people|CELL                            see choice_rates
    finished, minutes|7.9, flag|NAME                               head counts
    condition|DESIGN|FACTOR=LEVEL|...                              head counts
    withdrawn, deleted                                             all that is kept of them

How often each pair was rated is in a table of its own, since there can be 100,000 pairs.
"""

from collections.abc import Mapping

import sqlalchemy as sa

from blick.participation.catalogue import Version
from blick.participation.choice_rates import choice_totals
from blick.participation.records import Record
from blick.schedule.steps import Rate
from blick.storage.statements import insert
from blick.storage.tables import pair_counts, studies


def count_finisher(connection: sa.Connection, record: Record, version: Version, sign: int) -> None:
    """Add a person to the totals, or with a sign of -1 take them out."""
    name = record.participant.study
    add_to_tally(connection, name, _contribution(record, version), sign)
    pairs = {(min(step.objects), max(step.objects)) for _, step, _ in record.answered(Rate)}
    if rows := [{"study": name, "first": a, "second": b, "ratings": sign} for a, b in pairs]:
        new = insert(connection, pair_counts)
        add = new.on_conflict_do_update(
            index_elements=list(pair_counts.primary_key),
            set_={"ratings": pair_counts.c.ratings + new.excluded.ratings},
        )
        # With RETURNING, SQLAlchemy sends one statement and not one for each pair.
        connection.execute(add.returning(pair_counts.c.ratings), rows).all()


def _contribution(record: Record, version: Version) -> dict[str, float]:
    amounts = choice_totals(record, version.study)
    person = record.participant
    tenths = round(((person.finished_ms or person.last_seen_ms) - person.started_ms) / 6000)
    condition = "|".join(f"{factor}={level}" for factor, level in sorted(person.conditions.items()))
    amounts |= {"finished": 1, f"minutes|{tenths / 10}": 1}
    amounts[f"condition|{version.design}|{condition}"] = 1
    return amounts | {f"flag|{flag}": 1 for flag in person.flags.split("|") if flag}


def read_tally(connection: sa.Connection, study: str) -> dict[str, float]:
    tally: dict[str, float] = connection.scalar(sa.select(studies.c.tally).filter_by(name=study))
    return tally


def read_pair_counts(connection: sa.Connection, study: str) -> dict[tuple[str, str], int]:
    """The pairs that have ratings, each in alphabetical order."""
    query = pair_counts.select().filter_by(study=study).where(pair_counts.c.ratings > 0)
    return {(first, second): ratings for _, first, second, ratings in connection.execute(query)}


def add_to_tally(
    connection: sa.Connection, study: str, amounts: Mapping[str, float], sign: int = 1
) -> None:
    """Expects the study's row to be locked."""
    tally = read_tally(connection, study)
    for key, amount in amounts.items():
        tally[key] = round(tally.get(key, 0) + sign * amount, 9)
    left = {key: total for key, total in tally.items() if abs(total) > 1e-6}
    connection.execute(studies.update().filter_by(name=study).values(tally=left))
