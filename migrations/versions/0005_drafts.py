"""Drafts, and the source files of drafts and versions."""

from functools import partial

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_required = partial(sa.Column, nullable=False)


def upgrade() -> None:
    op.create_table(
        "source_files",
        _required("sha256", sa.Text),
        _required("digest", sa.Text),
        _required("size", sa.Integer),
        _required("stored_ms", sa.BigInteger),
        _required("data", sa.LargeBinary),
        sa.PrimaryKeyConstraint("sha256", name="pk_source_files"),
    )
    op.create_table(
        "drafts",
        _required("name", sa.Text),
        _required("key", sa.Text),
        _required("revision", sa.Integer),
        _required("origin", sa.Text),
        _required("changed_ms", sa.BigInteger),
        _required("editors", sa.JSON),
        _required("originals", sa.JSON),
        sa.PrimaryKeyConstraint("name", name="pk_drafts"),
    )
    _create_listing(
        "draft_files",
        _required("draft", sa.Text),
        _required("revision", sa.Integer),
        _required("row_places", sa.JSON),
        sa.PrimaryKeyConstraint("draft", "path", name="pk_draft_files"),
        sa.ForeignKeyConstraint(
            ["draft"], ["drafts.name"], name="fk_draft_files_draft", ondelete="CASCADE"
        ),
    )
    _create_listing(
        "version_files",
        _required("study", sa.Text),
        _required("number", sa.Integer),
        sa.PrimaryKeyConstraint("study", "number", "path", name="pk_version_files"),
        sa.ForeignKeyConstraint(
            ["study", "number"],
            ["versions.study", "versions.number"],
            name="fk_version_files_study",
        ),
    )


def _create_listing(table: str, *own: sa.schema.SchemaItem) -> None:
    op.create_table(
        table,
        _required("path", sa.Text),
        _required("sha256", sa.Text),
        *own,
        sa.ForeignKeyConstraint(["sha256"], ["source_files.sha256"], name=f"fk_{table}_sha256"),
    )
    op.create_index(f"ix_{table}_sha256", table, ["sha256"])
