"""What a translated study still says in English."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from html import unescape
from typing import Any
from unicodedata import bidirectional

from blick.study.definition import Study
from blick.study.folders import BUILT_INS, SETTINGS_FILE, built_in
from blick.study.pages import read_page
from blick.study.texts import TEXTS_FILE, english_texts, is_english, read_toml, with_defaults
from blick.study.trial_table import TRIALS_FILE
from blick_analysis.formats.tables import read_rows
from blick_analysis.formats.wording import listing

_STILL_ENGLISH = "still the built-in English"
_WORDED_COLUMNS = ("prompt", "low_label", "high_label")


def untranslated(study: Study) -> Iterator[tuple[str, str, str]]:
    """Queries, each with its file and its place in that file."""
    settings = study.settings
    scripts = Counter(map(bidirectional, _without_tags(study.pages.get("consent", ""))))
    direction = "rtl" if scripts["R"] + scripts["AL"] > scripts["L"] else "ltr"
    if direction != settings.direction:
        yield (
            SETTINGS_FILE,
            "direction",
            f'the consent text is in a script that needs "{direction}"',
        )
    if is_english(settings.language):
        return

    english = _built_in_english()
    for place, text in _wording(settings.model_dump()):
        if text in english:
            yield SETTINGS_FILE, place, f"{_STILL_ENGLISH}: {text}"
    if words := [word for word, *_ in settings.words if word in english]:
        yield SETTINGS_FILE, "words", f"made to sound English: {listing(words, len(words))}"
    if settings.plural == "{word}s" and any(len(forms) == 1 for forms in settings.words):
        yield SETTINGS_FILE, "plural", f'{_STILL_ENGLISH}: plurals are made with "s"'
    for column in _WORDED_COLUMNS:
        cells = dict.fromkeys(getattr(row, column) for row in study.trials)
        if kept := [cell for cell in cells if cell in english]:
            yield TRIALS_FILE, column, _still_english(kept)
    yield from _english_pages("", study.pages)
    for factor, levels in study.conditions.items():
        for level, changes in levels.items():
            yield from _english_pages(f"conditions/{factor}/{level}/", changes.pages)
    shown = with_defaults(study.texts)
    for section, texts in english_texts().items():
        wordy = (key for key, text in texts.items() if re.search(r"(?<![{\w])\w\w", str(text)))
        if keys := [key for key in wordy if shown[section][key] == texts[key]]:
            yield TEXTS_FILE, section, f"{_STILL_ENGLISH}: {listing(keys, len(keys))}"


def _english_pages(directory: str, pages: dict[str, str]) -> Iterator[tuple[str, str, str]]:
    for page, html in pages.items():
        if kept := [line for line in _paragraphs(html) if line in _built_in_english()]:
            yield f"{directory}texts/{page}.md", "", _still_english(kept)


def _still_english(texts: list[str]) -> str:
    return f"{_STILL_ENGLISH}: {listing(f'“{text[:40]}”' for text in texts)}"


@cache
def _built_in_english() -> set[str]:
    english: set[str] = set()
    for folder in map(built_in, BUILT_INS):
        settings = read_toml(folder, SETTINGS_FILE)
        english |= {text for _, text in _wording(settings)}
        english |= {
            word if isinstance(word, str) else word[0] for word in settings.get("words", [])
        }
        for path in (*folder.listing("texts/**"), *folder.listing("conditions/**")):
            directory, _, page = path.rpartition("texts/")
            if page.endswith(".md"):
                within = folder.overlaid(directory.rstrip("/")) if directory else folder
                english.update(_paragraphs(read_page(within, page.removesuffix(".md")).html))
        if table := folder.table("trials"):
            for row in read_rows(folder.read(table), table, []):
                english.update(row.cells.get(column, "") for column in _WORDED_COLUMNS)
    return english - {""}


def _wording(settings: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """The settings that participants read, by their place."""
    yield "title", settings["title"]
    for number, question in enumerate(settings.get("questions", []), 1):
        for key in ("prompt", "options", "low", "high"):
            given = question.get(key) or []
            for text in [given] if isinstance(given, str) else given:
                if any(map(str.isalpha, text)):
                    yield f"questions[{number}].{key}", text


def _paragraphs(html: str) -> list[str]:
    return [line for line in _without_tags(html).splitlines() if any(map(str.isalpha, line))]


def _without_tags(html: str) -> str:
    return unescape(re.sub("<[^>]*>", "", html))
