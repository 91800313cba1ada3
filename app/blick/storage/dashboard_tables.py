"""The tables of experimenters' actions, and of the exports and reports that they ask for."""

import sqlalchemy as sa

from blick.storage.tables import metadata, participants

actions = sa.Table(
    "actions",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("study", sa.ForeignKey("studies.name"), nullable=False),
    sa.Column("at_ms", sa.BigInteger, nullable=False),
    sa.Column("account", sa.Text, nullable=False),
    sa.Column("action", sa.Text, nullable=False),
    # The participant's random code, which outlives a deletion.
    sa.Column("code", sa.Text, index=True),
    sa.Index(None, "study", "id"),
)

# Apart from `actions`, so that what was written about a participant is deleted with them.
action_reasons = sa.Table(
    "action_reasons",
    metadata,
    sa.Column("action", sa.ForeignKey("actions.id"), primary_key=True),
    sa.Column(
        "participant",
        sa.ForeignKey("participants.id", ondelete="CASCADE"),
        nullable=False,
        index=True,
    ),
    sa.Column("reason", sa.Text, nullable=False),
)

jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("study", sa.ForeignKey("studies.name"), nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    # running, ready, failed or discarded.
    sa.Column("state", sa.Text, nullable=False),
    # The stage that is running, or why the job failed.
    sa.Column("message", sa.Text, nullable=False),
    sa.Column("started_ms", sa.BigInteger, nullable=False),
    sa.Column("last_seen_ms", sa.BigInteger, nullable=False),
    # Once ready: nobody with a higher id is in the job's files.
    sa.Column("last_participant", sa.Integer),
    # A report's options, and the study whose ratings it borrows.
    sa.Column("options", sa.JSON),
    sa.Column("other_study", sa.Text),
    # Of the data, just before they were read.
    sa.Column("fingerprint", sa.Text),
    sa.UniqueConstraint("study", "kind"),
)

job_parts = sa.Table(
    "job_parts",
    metadata,
    sa.Column("job", sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("file", sa.Text, primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("data", sa.LargeBinary, nullable=False),
)

# The dashboard finds the few among many by these. No save touches their columns.
sa.Index("ix_participants_study_id", participants.c.study, participants.c.id)
for _name, _few in {
    "excluded": participants.c.exclusion_reason.is_not(None),
    "flagged": participants.c.flags != "",
    "preview": participants.c.preview == sa.true(),
    "simulated": participants.c.simulated == sa.true(),
    "surplus": participants.c.surplus == sa.true(),
}.items():
    sa.Index(
        f"ix_participants_{_name}", participants.c.study, sqlite_where=_few, postgresql_where=_few
    )


def discard_copies(connection: sa.Connection, study: str, participant_id: int) -> None:
    """Delete every stored export and report that may hold this person's answers."""
    may_hold = sa.func.coalesce(jobs.c.last_participant, participant_id) >= participant_id
    drew_on = (jobs.c.study == study) | (jobs.c.other_study == study)
    discard = jobs.update().where(drew_on, may_hold, jobs.c.state != "failed")
    discarded = connection.scalars(discard.values(state="discarded").returning(jobs.c.id)).all()
    connection.execute(job_parts.delete().where(job_parts.c.job.in_(discarded)))
