"""Studies, their versions, participants and responses."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _required(name: str, type_: Any) -> sa.Column[Any]:
    return sa.Column(name, type_, nullable=False)


def _study(table: str) -> sa.Column[str]:
    key = sa.ForeignKey("studies.name", name=f"fk_{table}_study")
    return sa.Column("study", sa.Text, key, nullable=False)


def _participant(table: str, ondelete: str) -> sa.Column[int]:
    key = sa.ForeignKey("participants.id", name=f"fk_{table}_participant", ondelete=ondelete)
    return sa.Column("participant", sa.Integer, key, nullable=ondelete == "SET NULL")


def upgrade() -> None:
    op.create_table(
        "studies",
        _required("name", sa.Text),
        _required("version", sa.Integer),
        _required("state", sa.Text),
        sa.Column("target", sa.Integer),
        _required("tally", sa.JSON),
        sa.PrimaryKeyConstraint("name", name="pk_studies"),
    )
    op.create_table(
        "versions",
        _study("versions"),
        _required("number", sa.Integer),
        _required("digest", sa.Text),
        _required("created_ms", sa.BigInteger),
        _required("definition", sa.Text),
        sa.PrimaryKeyConstraint("study", "number", name="pk_versions"),
    )
    op.create_table(
        "assets",
        _required("name", sa.Text),
        _required("data", sa.LargeBinary),
        sa.PrimaryKeyConstraint("name", name="pk_assets"),
    )
    op.create_table(
        "participants",
        _required("id", sa.Integer),
        _required("code", sa.Text),
        _study("participants"),
        _required("version", sa.Integer),
        _required("slot", sa.Integer),
        _required("seed", sa.BigInteger),
        _required("conditions", sa.JSON),
        _required("preview", sa.Boolean),
        _required("simulated", sa.Boolean),
        sa.Column("recruiter_id", sa.Text),
        _required("recruiter_details", sa.JSON),
        _required("covariates", sa.JSON),
        _required("started_ms", sa.BigInteger),
        _required("last_seen_ms", sa.BigInteger),
        sa.Column("finished_ms", sa.BigInteger),
        _required("steps_total", sa.Integer),
        _required("steps_saved", sa.Integer),
        sa.Column("exclusion_reason", sa.Text),
        _required("surplus", sa.Boolean),
        _required("flags", sa.Text),
        sa.PrimaryKeyConstraint("id", name="pk_participants"),
        sa.UniqueConstraint("code", name="uq_participants_code"),
        sa.UniqueConstraint("study", "recruiter_id", name="uq_participants_study_recruiter_id"),
        sa.Index("ix_participants_study_finished_ms", "study", "finished_ms"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "plans",
        _participant("plans", "CASCADE"),
        _required("steps", sa.LargeBinary),
        sa.PrimaryKeyConstraint("participant", name="pk_plans"),
    )
    op.create_table(
        "responses",
        _participant("responses", "CASCADE"),
        _required("step", sa.Integer),
        _required("value", sa.Text),
        sa.Column("rt_ms", sa.BigInteger),
        sa.Column("away_ms", sa.BigInteger),
        sa.Column("gap_ms", sa.BigInteger),
        _required("received_ms", sa.BigInteger),
        sa.PrimaryKeyConstraint("participant", "step", name="pk_responses"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "tokens",
        _required("hash", sa.Text),
        _participant("tokens", "SET NULL"),
        sa.PrimaryKeyConstraint("hash", name="pk_tokens"),
        sa.Index("ix_tokens_participant", "participant"),
    )
    op.create_table(
        "slots",
        _study("slots"),
        _required("number", sa.Integer),
        _participant("slots", "SET NULL"),
        _required("filled", sa.Boolean),
        sa.PrimaryKeyConstraint("study", "number", name="pk_slots"),
        sa.Index("ix_slots_participant", "participant"),
        sa.Index("ix_slots_study_filled_number", "study", "filled", "number"),
    )
