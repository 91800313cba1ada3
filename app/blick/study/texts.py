"""The words that participants read: `texts.toml` and the pages in `texts/`."""

import re
import tomllib
from difflib import get_close_matches
from typing import Any

from markdown_it import MarkdownIt

from blick.study.definition import Texts
from blick.study.folders import StudyFolder, built_in
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.grids import decode

TEXTS_FILE = "texts.toml"
WORD_FORMS = {"{word}", "{plural}"}
PLURAL_FORMS = {"zero", "one", "two", "few", "many", "other"}


def read_toml(folder: StudyFolder, relative: str) -> dict[str, Any]:
    text = decode(folder.read(relative), relative)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{relative}: {error}.{_toml_advice(str(error))}") from error
    except RecursionError as error:
        raise InputError(f"{relative}: brackets are nested too deeply") from error


def _toml_advice(fault: str) -> str:
    if fault.startswith(("Cannot overwrite", "Cannot declare")):
        return " The file already has this setting or section: change that one instead."
    if fault.startswith("Invalid value"):
        return ' Text needs straight quotation marks, "like this".'
    return ""


def unknown_key(key: str, known: list[str]) -> str:
    close = get_close_matches(key.lower(), known, n=1)
    return "unknown key; " + (f"did you mean {close[0]}?" if close else f"use {', '.join(known)}")


def read_page(folder: StudyFolder, page: str) -> str:
    relative = f"texts/{page}.md"
    markdown = decode(folder.read(relative), relative)
    if not markdown.strip():
        raise InputError(f"{relative}: the file is empty")
    # Text pasted from a web page has no-break spaces, also where Markdown needs a plain one.
    markdown = re.sub(r"(?m)^(#+|[-*]|\d+\.)\xa0", r"\1 ", markdown)
    # Raw HTML stays text, and a picture from another host would tell that host who takes part.
    renderer = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    return str(renderer.render(markdown))


def read_texts(folder: StudyFolder, language: str) -> Texts:
    """An English study may leave texts out; a translation that did would show English."""
    original: Texts = read_toml(built_in("classic"), TEXTS_FILE)
    given = read_toml(folder, TEXTS_FILE)
    english = language.lower().split("-")[0] == "en"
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
    if not problems and not english:
        problems = [
            f"{section}.{key}: the translation is missing"
            for section, texts in original.items()
            for key in texts
            if key not in given.get(section, {})
        ]
    if problems:
        raise InputError("\n".join(f"{TEXTS_FILE}, {problem}" for problem in problems))
    return {section: texts | given.get(section, {}) for section, texts in original.items()}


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
