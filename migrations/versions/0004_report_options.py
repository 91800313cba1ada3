"""The options of a report, and the state of the data from which a kept file was made."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("options", sa.JSON))
    op.add_column("jobs", sa.Column("other_study", sa.Text))
    op.add_column("jobs", sa.Column("fingerprint", sa.Text))
