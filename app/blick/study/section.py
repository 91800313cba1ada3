"""What all tables of `study.toml` have in common."""

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, JsonValue


def matching(pattern: str, wanted: str) -> AfterValidator:
    """`wanted` says in words what the whole text must be."""

    def checked(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"give {wanted}, not {text!r:.60}")
        return text

    return AfterValidator(checked)


Name = Annotated[
    str, matching("[A-Za-z][A-Za-z0-9_]{0,39}", "a letter, then up to 39 letters, digits and _")
]
Text = Annotated[str, Field(min_length=1)]
# A list of one may be written without its brackets.
ONE_OR_MORE = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
# Marks a setting that names a picture, for which a form can offer an upload.
PICTURE_FILE: dict[str, JsonValue] = {"format": "picture"}


class Section(BaseModel):
    """A table of `study.toml`. An unknown key is a mistake, never ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True)
