"""The tables of drafts, and of the files that each draft and version is made of."""

import sqlalchemy as sa

from blick.storage.tables import metadata

# Each content once, however many drafts and versions hold it.
source_files = sa.Table(
    "source_files",
    metadata,
    sa.Column("sha256", sa.Text, primary_key=True),
    # What its asset is named after, which for a stand-in is the original.
    sa.Column("digest", sa.Text, nullable=False),
    sa.Column("size", sa.Integer, nullable=False),
    sa.Column("stored_ms", sa.BigInteger, nullable=False),
    sa.Column("data", sa.LargeBinary, nullable=False),
)

drafts = sa.Table(
    "drafts",
    metadata,
    # The study's name, which is in `studies` only once it has been published.
    sa.Column("name", sa.Text, primary_key=True),
    # Tells it from a deleted draft of the same name, for which a browser may still hold changes.
    sa.Column("key", sa.Text, nullable=False),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("origin", sa.Text, nullable=False),
    sa.Column("changed_ms", sa.BigInteger, nullable=False),
    # The accounts that changed it since it was last published, the latest last.
    sa.Column("editors", sa.JSON, nullable=False),
    # The texts as they were when their translation began.
    sa.Column("originals", sa.JSON, nullable=False),
)

draft_files = sa.Table(
    "draft_files",
    metadata,
    sa.Column("draft", sa.ForeignKey("drafts.name", ondelete="CASCADE"), primary_key=True),
    sa.Column("path", sa.Text, primary_key=True),
    sa.Column("sha256", sa.ForeignKey("source_files.sha256"), nullable=False, index=True),
    # The draft's revision at which this file last changed.
    sa.Column("revision", sa.Integer, nullable=False),
    # Where each row of a table is in the file, by an id that outlasts other people's insertions.
    sa.Column("row_places", sa.JSON, nullable=False),
)

version_files = sa.Table(
    "version_files",
    metadata,
    sa.Column("study", sa.Text, primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("path", sa.Text, primary_key=True),
    sa.Column("sha256", sa.ForeignKey("source_files.sha256"), nullable=False, index=True),
    sa.ForeignKeyConstraint(["study", "number"], ["versions.study", "versions.number"]),
)
