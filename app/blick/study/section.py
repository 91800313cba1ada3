from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

Name = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,39}$")]


class Section(BaseModel):
    """A table of `study.toml`. An unknown key is a mistake, never ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True)
