"""Accounts, the log of actions, and the dashboard's exports and reports."""

from functools import partial

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_required = partial(sa.Column, nullable=False)


def upgrade() -> None:
    _create_accounts()
    _create_log()
    _create_jobs()
    op.create_index("ix_participants_study_id", "participants", ["study", "id"])
    for name, few in {
        "excluded": sa.column("exclusion_reason").is_not(None),
        "flagged": sa.column("flags") != "",
        "preview": sa.column("preview") == sa.true(),
        "simulated": sa.column("simulated") == sa.true(),
        "surplus": sa.column("surplus") == sa.true(),
    }.items():
        where = {"sqlite_where": few, "postgresql_where": few}
        op.create_index(f"ix_participants_{name}", "participants", ["study"], **where)


def _key(table: str, column: str, target: str, ondelete: str | None = None) -> sa.Constraint:
    name = f"fk_{table}_{column}"
    return sa.ForeignKeyConstraint([column], [target], name=name, ondelete=ondelete)


def _create_accounts() -> None:
    op.create_table(
        "secret_keys",
        _required("name", sa.Text),
        _required("value", sa.Text),
        sa.PrimaryKeyConstraint("name", name="pk_secret_keys"),
    )
    op.create_table(
        "accounts",
        _required("name", sa.Text),
        _required("password_hash", sa.Text),
        sa.PrimaryKeyConstraint("name", name="pk_accounts"),
    )
    op.create_table(
        "sessions",
        _required("hash", sa.Text),
        _required("account", sa.Text),
        _required("expires_ms", sa.BigInteger),
        sa.PrimaryKeyConstraint("hash", name="pk_sessions"),
        _key("sessions", "account", "accounts.name", "CASCADE"),
    )
    op.create_table(
        "login_attempts",
        _required("hash", sa.Text),
        _required("attempts", sa.Integer),
        _required("expires_ms", sa.BigInteger),
        sa.PrimaryKeyConstraint("hash", name="pk_login_attempts"),
    )


def _create_log() -> None:
    op.create_table(
        "actions",
        _required("id", sa.Integer),
        _required("study", sa.Text),
        _required("at_ms", sa.BigInteger),
        _required("account", sa.Text),
        _required("action", sa.Text),
        sa.Column("code", sa.Text),
        sa.PrimaryKeyConstraint("id", name="pk_actions"),
        _key("actions", "study", "studies.name"),
        sa.Index("ix_actions_code", "code"),
        sa.Index("ix_actions_study_id", "study", "id"),
    )
    op.create_table(
        "action_reasons",
        _required("action", sa.Integer),
        _required("participant", sa.Integer),
        _required("reason", sa.Text),
        sa.PrimaryKeyConstraint("action", name="pk_action_reasons"),
        _key("action_reasons", "action", "actions.id"),
        _key("action_reasons", "participant", "participants.id", "CASCADE"),
        sa.Index("ix_action_reasons_participant", "participant"),
    )


def _create_jobs() -> None:
    op.create_table(
        "jobs",
        _required("id", sa.Text),
        _required("study", sa.Text),
        _required("kind", sa.Text),
        _required("state", sa.Text),
        _required("message", sa.Text),
        _required("started_ms", sa.BigInteger),
        _required("last_seen_ms", sa.BigInteger),
        sa.Column("last_participant", sa.Integer),
        sa.PrimaryKeyConstraint("id", name="pk_jobs"),
        _key("jobs", "study", "studies.name"),
        sa.UniqueConstraint("study", "kind", name="uq_jobs_study_kind"),
    )
    op.create_table(
        "job_parts",
        _required("job", sa.Text),
        _required("file", sa.Text),
        _required("number", sa.Integer),
        _required("data", sa.LargeBinary),
        sa.PrimaryKeyConstraint("job", "file", "number", name="pk_job_parts"),
        _key("job_parts", "job", "jobs.id", "CASCADE"),
    )
