"""From the tables of `study.toml` to settings, or to a plain message for each mistake."""

from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from blick.study.folders import SETTINGS_FILE
from blick.study.settings import Settings
from blick.study.texts import unknown_key
from blick_analysis.formats.errors import InputError


def validated(given: dict[str, Any]) -> Settings:
    try:
        return Settings.model_validate(given)
    except ValidationError as error:
        raise InputError("\n".join(map(_explain, error.errors()))) from error


def _explain(error: ErrorDetails) -> str:
    location = error["loc"]
    parts = [f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in location]
    if location[0] == "factors":
        parts = parts[:2]
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] == "extra_forbidden":
        message = unknown_key(str(location[-1]), _keys_at(location[:-1]))
    elif error["type"] not in ("missing", "value_error"):
        message += f", not {error['input']!r:.60}"
    return " ".join(f"{SETTINGS_FILE}, {''.join(parts)[1:]}: {message}".splitlines())


def _keys_at(location: tuple[int | str, ...]) -> list[str]:
    model: Any = Settings
    for part in location:
        model = get_args(model)[0] if isinstance(part, int) else model.model_fields[part].annotation
    section: type[BaseModel] = model
    return list(section.model_fields)
