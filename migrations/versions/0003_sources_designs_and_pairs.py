"""A study's source, slots for each design, ratings counted by pair, and previews of drafts."""

import re

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _study(table: str) -> sa.Column[str]:
    key = sa.ForeignKey("studies.name", name=f"fk_{table}_study")
    return sa.Column("study", sa.Text, key, nullable=False)


def upgrade() -> None:
    op.add_column("studies", sa.Column("source", sa.Text))
    op.add_column(
        "studies", sa.Column("archived", sa.Boolean, nullable=False, server_default=sa.false())
    )
    # All versions have shared their slots until now.
    op.add_column("versions", sa.Column("design", sa.Integer, nullable=False, server_default="1"))
    op.add_column("assets", sa.Column("expires_ms", sa.BigInteger))
    op.create_index("ix_assets_expires_ms", "assets", ["expires_ms"])
    op.create_table(
        "draft_previews",
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("page", sa.JSON, nullable=False),
        sa.Column("expires_ms", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_draft_previews"),
    )
    op.create_table(
        "erased",
        sa.Column("code_hash", sa.Text, nullable=False),
        _study("erased"),
        sa.PrimaryKeyConstraint("code_hash", name="pk_erased"),
    )
    _give_slots_a_design()
    _rearrange_the_tally()


def _give_slots_a_design() -> None:
    query = sa.text("SELECT study, 1 AS design, number, participant, filled FROM slots")
    rows = [dict(row) for row in op.get_bind().execute(query).mappings()]
    op.drop_table("slots")
    holder = sa.ForeignKey("participants.id", name="fk_slots_participant", ondelete="SET NULL")
    slots = op.create_table(
        "slots",
        _study("slots"),
        sa.Column("design", sa.Integer, nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("participant", sa.Integer, holder),
        sa.Column("filled", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("study", "design", "number", name="pk_slots"),
        sa.Index("ix_slots_participant", "participant"),
        sa.Index("ix_slots_study_design_filled_number", "study", "design", "filled", "number"),
    )
    op.bulk_insert(slots, rows)


def _rearrange_the_tally() -> None:
    """Pairs move to a table, and conditions are counted under their design."""
    pair_counts = op.create_table(
        "pair_counts",
        _study("pair_counts"),
        sa.Column("first", sa.Text, nullable=False),
        sa.Column("second", sa.Text, nullable=False),
        sa.Column("ratings", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("study", "first", "second", name="pk_pair_counts"),
        sqlite_with_rowid=False,
    )
    studies = sa.table("studies", sa.column("name"), sa.column("tally", sa.JSON))
    for name, tally in op.get_bind().execute(studies.select()).all():
        rows = []
        for key in [key for key in tally if key.startswith("pair|")]:
            _, first, second = key.split("|")
            ratings = round(tally.pop(key))
            rows.append({"study": name, "first": first, "second": second, "ratings": ratings})
        op.bulk_insert(pair_counts, rows)
        tally = {re.sub(r"^condition\|", "condition|1|", key): n for key, n in tally.items()}
        op.get_bind().execute(studies.update().where(studies.c.name == name).values(tally=tally))
