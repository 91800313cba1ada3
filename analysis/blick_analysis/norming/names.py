"""Name agreement, as in Snodgrass & Vanderwart (1980)."""

import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from blick_analysis.formats.tables import folded

ARTICLES = {
    "en": "a an the",
    "de": "der die das ein eine",
    "es": "el la los las un una unos unas",
    "fr": "le la les l' un une des",
    "it": "il lo la i gli le l' un uno una un'",
    "nl": "de het een",
    "pt": "o a os as um uma",
}
COLUMNS = ("prompt", "object", "n", "modal_name", "share", "h", "names", "other_names")
_AROUND = " .,;:!?¿¡\"'“”\N{LEFT SINGLE QUOTATION MARK}«»。"


def tidied(text: str, language: str) -> str:
    """In lower case and single spaces, without a leading article or punctuation around it."""
    words = " ".join(folded(text).replace("’", "'").split()).strip(_AROUND)
    for article in ARTICLES.get(language, "").split():
        if (rest := words.removeprefix(article + " " * article.isalpha())) != words:
            return rest.strip(_AROUND)
    return words


def name_agreement(answers: pd.DataFrame, language: str) -> pd.DataFrame:
    """A row for each prompt and object. Only a participant's first answer to each counts."""
    first = answers.sort_values("trial").drop_duplicates(["participant", "prompt", "object"])
    spellings = {text: tidied(text, language) for text in first["text"].unique()}
    named = first.assign(name=first["text"].map(spellings)).query("name != ''")
    rows = [
        (prompt, name, *_agreement(Counter(typed)))
        for (prompt, name), typed in named.groupby(["prompt", "object"], observed=True)["name"]
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _agreement(spellings: Counter[str]) -> tuple[Any, ...]:
    """`fire truck`, `fire-truck` and `firetruck` are one name, spelt as most people spelt it."""
    names: Counter[str] = Counter()
    usual: dict[str, str] = {}
    for spelling, times in _commonest_first(spellings):
        names[usual.setdefault(re.sub("[- \N{HYPHEN}]", "", spelling), spelling)] += times
    ranked, n = _commonest_first(names), names.total()
    most, shares = ranked[0][1], np.array([times for _, times in ranked]) / n
    modal = " / ".join(name for name, times in ranked if times == most)
    others = ", ".join(f"{name} ({times})" for name, times in ranked if times < most)
    return n, modal, most / n, float(shares @ np.log2(1 / shares)), len(names), others


def _commonest_first(counts: Counter[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda each: (-each[1], each[0]))
