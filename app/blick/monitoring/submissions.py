"""Prolific's export of submissions, set beside the people who took part. It is never stored."""

import re
from collections import Counter
from dataclasses import dataclass, field

import sqlalchemy as sa

from blick.participation.records import Participant, read_participants
from blick.storage.tables import participants
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.tables import folded, read_rows

COLUMNS = ("Submission id", "Participant id", "Status")
WAITING, RETURNED, TIMED_OUT = "awaiting review", "returned", "timed out"
PAID = ("approved", "partially approved")
STATUSES = (WAITING, RETURNED, TIMED_OUT, *PAID, "rejected", "screened out", "active", "reserved")


@dataclass(frozen=True)
class Submission:
    id: str
    recruiter_id: str
    status: str


@dataclass(frozen=True)
class Query:
    """A submission that the experimenter must judge."""

    submission: Submission
    person: Participant | None
    why: str


@dataclass
class Reconciliation:
    statuses: Counter[str]
    to_approve: list[Participant] = field(default_factory=list)
    returned: list[Participant] = field(default_factory=list)
    # Those who did not finish.
    timed_out: list[Participant] = field(default_factory=list)
    queries: list[Query] = field(default_factory=list)
    # People here with a recruiter's id, by whether the file has it.
    listed: int = 0
    unlisted: int = 0


def read_submissions(data: bytes, name: str) -> list[Submission]:
    submissions = []
    for row in read_rows(data, name, COLUMNS):
        submission, recruiter_id, status = (folded(row[column]) for column in COLUMNS)
        status = re.sub(r"[\s_-]+", " ", status)
        if not recruiter_id:
            raise InputError(f"{name}, line {row.line}: the participant id is empty.")
        if status not in STATUSES:
            raise InputError(
                f"{name}, line {row.line}: {row['Status'][:40]!r} is not one of Prolific's "
                f"statuses, which are: {', '.join(STATUSES)}."
            )
        submissions.append(Submission(submission, recruiter_id, status))
    if not submissions:
        raise InputError(f"{name} has a header, but no submissions.")
    return list(dict.fromkeys(submissions))


def review(connection: sa.Connection, study: str, submissions: list[Submission]) -> Reconciliation:
    recruited = participants.select().filter_by(study=study, preview=False)
    recruited = recruited.where(participants.c.recruiter_id.is_not(None))
    people = {folded(p.recruiter_id or ""): p for p in read_participants(connection, recruited)}
    rows_of = Counter(each.recruiter_id for each in submissions)
    listed = len(people.keys() & rows_of.keys())
    found = Reconciliation(Counter(each.status for each in submissions))
    found.listed, found.unlisted = listed, len(people) - listed
    for each in submissions:
        person = people.get(each.recruiter_id)
        if why := _query(each, person, alone=rows_of[each.recruiter_id] == 1):
            found.queries.append(Query(each, person, why))
        elif person:
            groups = {
                WAITING: found.to_approve,
                RETURNED: found.returned,
                TIMED_OUT: found.timed_out,
            }
            groups.get(each.status, []).append(person)
    return found


def _query(submission: Submission, person: Participant | None, alone: bool) -> str:
    """Why neither paying nor deleting follows from this submission, or nothing."""
    status = submission.status
    if person is None:
        nobody = "Nobody here has this id. They may have declined, withdrawn or been deleted."
        return nobody if status == WAITING or status in PAID else ""
    # Someone who returned another of the lab's studies has not withdrawn from this one.
    session = folded(person.recruiter_details.get("SESSION_ID", ""))
    if session and session != submission.id:
        return "They took part here under another submission. Is this another study's export?"
    if not (session or alone):
        return "The file has several submissions of theirs, and their link did not say which."
    if person.steps_saved == person.steps_total:
        return {
            TIMED_OUT: "They finished here, so they are probably owed their payment.",
            "active": "They finished here, but have not entered their code yet.",
            "rejected": "They finished here, and their answers are still stored.",
        }.get(status, "")
    return "They have not finished here." if status == WAITING or status in PAID else ""
