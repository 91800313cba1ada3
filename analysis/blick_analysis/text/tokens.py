"""Turn a sentence into lower-case words, with a slot wherever the new word stands."""

import re
from unicodedata import normalize

SLOT = "___"
Sentence = tuple[str, ...]

_LETTER = r"[^\W_]"
_PLURAL = rf"(?:(?:e?s|'s)(?!{_LETTER}))?"
_POSSESSIVE = rf"'s(?!{_LETTER})"
_WORD = rf"{_LETTER}+(?:(?!{_POSSESSIVE})'{_LETTER}+)*"
_TOKEN = re.compile(rf"(_{{3,}}){_PLURAL}|({_WORD})(?:{_POSSESSIVE})?")


def fold(text: str) -> str:
    return normalize("NFC", text).lower().replace("’", "'")


def tokenize(text: str, new_word: str = "") -> Sentence:
    """The words of `text`. `new_word` and its plural become slots, which hides their spelling.

    >>> tokenize("Two Wugs ate the farmer's___.", "wug")
    ('two', '___', 'ate', 'the', 'farmer', '___')
    """
    text = fold(text)
    if word := fold(new_word).strip():
        text = re.sub(rf"(?<!{_LETTER}){re.escape(word)}(?:e?s)?(?!{_LETTER})", SLOT, text)
    return tuple(SLOT if slot else token for slot, token in _TOKEN.findall(text))
