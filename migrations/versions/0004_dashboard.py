"""Reserved for the next release."""

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    pass
