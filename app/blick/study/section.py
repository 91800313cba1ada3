"""What all tables of `study.toml` have in common."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue

Name = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,39}$")]
Text = Annotated[str, Field(min_length=1)]
# A list of one may be written without its brackets.
ONE_OR_MORE = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
# Marks a setting that names a picture, for which a form can offer an upload.
PICTURE_FILE: dict[str, JsonValue] = {"format": "picture"}


class Section(BaseModel):
    """A table of `study.toml`. An unknown key is a mistake, never ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True)
