"""Keep text from being run as a formula when a CSV file is opened in a spreadsheet."""

import re

# Text that already has apostrophes before a formula gets one more, which makes the mark reversible.
_STARTS_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@])")


def escape(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{text}" if _STARTS_FORMULA.match(text) else text


def unescape(text: str) -> str:
    """Undo `escape`."""
    return text[1:] if text[:1] == "'" and _STARTS_FORMULA.match(text) else text
