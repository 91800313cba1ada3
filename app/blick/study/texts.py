"""The words that participants read: `texts.toml`."""

import re
import tomllib
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from typing import Any

from blick.study.definition import Texts
from blick.study.folders import StudyFolder, built_in
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.grids import decode

TEXTS_FILE = "texts.toml"
WORD_FORMS = {"{word}", "{plural}"}
PLURAL_FORMS = {"zero", "one", "two", "few", "many", "other"}
MAX_KEY_PARTS = 32
_LONG_KEY = re.compile(
    rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MAX_KEY_PARTS}}}"""
)


def read_toml(folder: StudyFolder, relative: str) -> dict[str, Any]:
    text = decode(folder.read(relative), relative)
    # The parser's memory grows with the square of a key's parts.
    if long := _LONG_KEY.search(text):
        line = text.count("\n", 0, long.start()) + 1
        raise InputError(f"{relative}, line {line}: a key has over {MAX_KEY_PARTS} dotted parts")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{relative}: {error}.{_toml_advice(str(error))}") from error
    except RecursionError as error:
        raise InputError(f"{relative}: brackets are nested too deeply") from error
    except ValueError as error:
        raise InputError(f"{relative}: a number has too many digits") from error


def _toml_advice(fault: str) -> str:
    if fault.startswith(("Cannot overwrite", "Cannot declare")):
        return " The file already has this setting or section: change that one instead."
    if fault.startswith("Invalid value"):
        return ' Text needs straight quotation marks, "like this".'
    return ""


def unknown_key(key: str, known: list[str]) -> str:
    close = get_close_matches(key.lower(), known, n=1)
    return "unknown key; " + (f"did you mean {close[0]}?" if close else f"use {', '.join(known)}")


@cache
def english_texts() -> Texts:
    return read_toml(built_in("classic"), TEXTS_FILE)


@cache
def _core_keys() -> dict[str, list[str]]:
    listed = tomllib.loads(files("blick.study").joinpath("core_texts.toml").read_text("utf-8"))
    return {section: keys.split() for section, keys in listed.items()}


def with_defaults(texts: Texts) -> Texts:
    """All the texts that a page may need: a study stores only the core ones and its own."""
    return {
        section: english | texts.get(section, {}) for section, english in english_texts().items()
    }


def is_english(language: str) -> bool:
    return language.lower().split("-")[0] == "en"


def read_texts(folder: StudyFolder, language: str) -> Texts:
    """An English study may leave texts out; a translation that did would show English."""
    original, given = english_texts(), read_toml(folder, TEXTS_FILE)
    problems = []
    for section, texts in given.items():
        if section not in original:
            problems.append(f"{section}: {unknown_key(section, list(original))}")
        elif not isinstance(texts, dict):
            problems.append(f"{section}: must be a section, written [{section}]")
        else:
            problems += [
                f"{section}.{key}: {problem}"
                for key, text in texts.items()
                if (problem := _text_problem(key, text, original[section]))
            ]
    if not problems and not is_english(language):
        problems = [
            f"{section}.{key}: the translation is missing"
            for section, keys in _core_keys().items()
            for key in keys
            if key not in given.get(section, {})
        ]
    if problems:
        raise InputError("\n".join(f"{TEXTS_FILE}, {problem}" for problem in problems))
    # Later texts that are left as they came stay out, so that a new one makes no new version.
    kept: Texts = {}
    for section, texts in with_defaults(given).items():
        core = _core_keys().get(section, [])
        if some := {k: t for k, t in texts.items() if k in core or t != original[section][k]}:
            kept[section] = {key: some[key] for key in [*core, *some]}
    return kept


def _text_problem(key: str, text: object, original: dict[str, Any]) -> str | None:
    if key not in original:
        return unknown_key(key, list(original))
    forms: dict[str, Any] = text if isinstance(text, dict) else {"other": text}
    if not all(isinstance(form, str) for form in forms.values()):
        return "must be text in quotation marks"
    if "other" not in forms or not forms.keys() <= PLURAL_FORMS:
        return "plural forms are zero, one, two, few, many and other, and other is required"
    allowed = _placeholders(original[key])
    if allowed & WORD_FORMS:
        allowed |= WORD_FORMS
    if isinstance(original[key], dict):
        allowed.add("{count}")
    if unknown := _placeholders(forms) - allowed:
        return f"{min(unknown)} is unknown here; use {', '.join(sorted(allowed)) or 'none'}"
    return None


def _placeholders(text: str | dict[str, str]) -> set[str]:
    return set(
        re.findall(r"\{[^{}]*\}", text if isinstance(text, str) else " ".join(text.values()))
    )
