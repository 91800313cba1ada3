"""From the tables of `study.toml` to settings, or to a plain message for each mistake."""

from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from blick.study.folders import SETTINGS_FILE
from blick.study.settings import Settings
from blick.study.texts import unknown_key
from blick_analysis.formats.errors import InputError

_NUMBER, _WHOLE, _TABLE = "give a number", "give a whole number", "give a table of settings"
# In place of pydantic's own words, by its type of error.
_WANTED = {
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float", "int_parsing_size"), _WHOLE),
    **dict.fromkeys(("float_type", "float_parsing", "finite_number"), _NUMBER),
    **dict.fromkeys(("bool_type", "bool_parsing"), "give true or false"),
    **dict.fromkeys(("model_type", "dict_type"), _TABLE),
    "string_type": "give text in quotes",
    "list_type": "give a list in square brackets",
    "literal_error": "give {expected}",
    "greater_than": "give more than {gt}",
    "greater_than_equal": "give at least {ge}",
    "less_than": "give less than {lt}",
    "less_than_equal": "give at most {le}",
    "string_too_long": "use at most {max_length} characters",
}
_FAULTS = {
    "missing": "this is needed",
    "string_too_short": "this cannot be empty",
    "too_short": "list at least {min_length}",
    "too_long": "list at most {max_length}",
}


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
    return " ".join(f"{SETTINGS_FILE}, {''.join(parts)[1:]}: {_message(error)}".splitlines())


def _message(error: ErrorDetails) -> str:
    kind, context, (*table, key) = error["type"], error.get("ctx", {}), error["loc"]
    if kind == "extra_forbidden":
        return unknown_key(str(key), _keys_at(tuple(table)))
    if kind == "value_error":
        return str(context["error"])
    if kind in _FAULTS:
        return _FAULTS[kind].format(**context)
    wanted = _WANTED[kind].format(**context) if kind in _WANTED else error["msg"]
    given = error["input"]
    return f"{wanted}, not {str(given).lower() if type(given) is bool else repr(given):.60}"


def _keys_at(location: tuple[int | str, ...]) -> list[str]:
    model: Any = Settings
    for part in location:
        model = get_args(model)[0] if isinstance(part, int) else model.model_fields[part].annotation
    section: type[BaseModel] = model
    return list(section.model_fields)
