"""Pictures that come back out of the database, which an earlier blick may have stored."""

import re
from hashlib import sha256

# Whatever fetches or runs anything holds one of these, apart from links within the drawing.
_OUTWARD = (b"href", b"url", b"@", b"\\", b"image", b"src", b"<set", b":set", b"animate", b"ping")


def publishable(name: str, stored: bytes) -> bytes:
    """Without what 0.1.0 left in a drawing: styles that fetch, and animations that link."""
    if not name.endswith(".svg"):
        return stored
    text = stored.lower().replace(b'href="#', b"").replace(b"url(#", b"")
    if not any(sign in text for sign in _OUTWARD):
        return stored
    # Loading the parsers and going through every drawing would be a tenth of an export.
    from blick_analysis.formats.svg import anonymous_svg

    try:
        return anonymous_svg(stored)
    except ValueError:
        # Too much to draw, and so never seen. It must not keep the answers from being exported.
        return b'<svg xmlns="http://www.w3.org/2000/svg"/>'


def look(name: str, stored: bytes) -> str:
    """The same for two assets that looked the same to participants."""
    if name.endswith(".svg"):
        # A removed comment leaves its line behind.
        stored = re.sub(rb">\s+<", b"><", publishable(name, stored))
    return sha256(stored).hexdigest()[:24]
