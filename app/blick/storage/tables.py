"""The tables of studies and participants. Times are milliseconds since 1970, in UTC."""

import sqlalchemy as sa

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

studies = sa.Table(
    "studies",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("target", sa.Integer),
    # Running totals, so that the dashboard never reads the responses.
    sa.Column("tally", sa.JSON, nullable=False),
    # Where its versions come from: the editor, a built-in study, or a folder's paths.
    sa.Column("source", sa.Text),
    sa.Column("archived", sa.Boolean, nullable=False, server_default=sa.false()),
)

# How many finishers rated each pair. Apart from the tally, which is rewritten whole.
pair_counts = sa.Table(
    "pair_counts",
    metadata,
    sa.Column("study", sa.ForeignKey("studies.name"), primary_key=True),
    sa.Column("first", sa.Text, primary_key=True),
    sa.Column("second", sa.Text, primary_key=True),
    sa.Column("ratings", sa.Integer, nullable=False),
    sqlite_with_rowid=False,
)

versions = sa.Table(
    "versions",
    metadata,
    sa.Column("study", sa.ForeignKey("studies.name"), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("digest", sa.Text, nullable=False),
    sa.Column("created_ms", sa.BigInteger, nullable=False),
    sa.Column("definition", sa.Text, nullable=False),
    # Versions of one design share their slots.
    sa.Column("design", sa.Integer, nullable=False, server_default="1"),
)

assets = sa.Table(
    "assets",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("data", sa.LargeBinary, nullable=False),
    # Set while only a draft's preview uses the file.
    sa.Column("expires_ms", sa.BigInteger, index=True),
)

draft_previews = sa.Table(
    "draft_previews",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("page", sa.JSON, nullable=False),
    sa.Column("expires_ms", sa.BigInteger, nullable=False),
)

participants = sa.Table(
    "participants",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("code", sa.Text, nullable=False, unique=True),
    sa.Column("study", sa.ForeignKey("studies.name"), nullable=False),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("slot", sa.Integer, nullable=False),
    sa.Column("seed", sa.BigInteger, nullable=False),
    sa.Column("conditions", sa.JSON, nullable=False),
    sa.Column("preview", sa.Boolean, nullable=False),
    sa.Column("simulated", sa.Boolean, nullable=False),
    sa.Column("recruiter_id", sa.Text),
    sa.Column("recruiter_details", sa.JSON, nullable=False),
    sa.Column("covariates", sa.JSON, nullable=False),
    sa.Column("started_ms", sa.BigInteger, nullable=False),
    sa.Column("last_seen_ms", sa.BigInteger, nullable=False),
    sa.Column("finished_ms", sa.BigInteger),
    sa.Column("steps_total", sa.Integer, nullable=False),
    sa.Column("steps_saved", sa.Integer, nullable=False),
    sa.Column("exclusion_reason", sa.Text),
    sa.Column("surplus", sa.Boolean, nullable=False),
    # Joined by |. Set at once for what the browser reports, and at the finish for the answers.
    sa.Column("flags", sa.Text, nullable=False),
    sa.UniqueConstraint("study", "recruiter_id"),
    sa.Index(None, "study", "finished_ms"),
    # Servers remember ids, so a deleted participant's must never be given to another.
    sqlite_autoincrement=True,
)


def _participant(*, primary_key: bool, ondelete: str) -> sa.Column[int]:
    key = sa.ForeignKey("participants.id", ondelete=ondelete)
    return sa.Column("participant", key, primary_key=primary_key, index=not primary_key)


# Apart from `participants`, whose row is rewritten by every save.
plans = sa.Table(
    "plans",
    metadata,
    _participant(primary_key=True, ondelete="CASCADE"),
    sa.Column("steps", sa.LargeBinary, nullable=False),
)

responses = sa.Table(
    "responses",
    metadata,
    _participant(primary_key=True, ondelete="CASCADE"),
    sa.Column("step", sa.Integer, primary_key=True),
    sa.Column("value", sa.Text, nullable=False),
    sa.Column("rt_ms", sa.BigInteger),
    sa.Column("away_ms", sa.BigInteger),
    sa.Column("gap_ms", sa.BigInteger),
    sa.Column("received_ms", sa.BigInteger, nullable=False),
    sqlite_with_rowid=False,
)

# A hash without a participant is one who withdrew or was deleted.
tokens = sa.Table(
    "tokens",
    metadata,
    sa.Column("hash", sa.Text, primary_key=True),
    _participant(primary_key=False, ondelete="SET NULL"),
)

# By these an export tells someone who has been erased from someone whom the database never knew.
erased = sa.Table(
    "erased",
    metadata,
    sa.Column("code_hash", sa.Text, primary_key=True),
    sa.Column("study", sa.ForeignKey("studies.name"), nullable=False),
)

# A slot is free, held by someone at work, or filled by its first finisher.
slots = sa.Table(
    "slots",
    metadata,
    sa.Column("study", sa.ForeignKey("studies.name"), primary_key=True),
    sa.Column("design", sa.Integer, primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    _participant(primary_key=False, ondelete="SET NULL"),
    sa.Column("filled", sa.Boolean, nullable=False),
    sa.Index(None, "study", "design", "filled", "number"),
)
