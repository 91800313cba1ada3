"""A picture as participants saw it, which takes its original's place in a study folder.

An asset is named after its source, so the small copy ends in the original's digest. A folder that
holds it is then the same version of the study, without the camera's megabytes and metadata.
"""

import re
from hashlib import sha256

DIGEST_LENGTH = 24
# A comment to an SVG reader. A WebP reader stops before it.
_MARK = "<!--blick: {own} stands for {original}-->"
_DIGEST = f"([0-9a-f]{{{DIGEST_LENGTH}}})"
_MARKED = re.compile(_MARK.format(own=_DIGEST, original=_DIGEST).encode())
_MARK_LENGTH = len(_MARK.format(own="", original="")) + 2 * DIGEST_LENGTH


def stand_in(asset_name: str, served: bytes) -> bytes:
    return served + _MARK.format(own=_digest(served), original=asset_name[:DIGEST_LENGTH]).encode()


def served_form(data: bytes) -> bytes | None:
    """What a stand-in holds. None for any other file, and for a stand-in that was edited."""
    mark = _MARKED.fullmatch(data[-_MARK_LENGTH:])
    return (
        data[:-_MARK_LENGTH] if mark and mark[1].decode() == _digest(data[:-_MARK_LENGTH]) else None
    )


def source_digest(data: bytes) -> str:
    """The start of the name of this file's asset."""
    if served_form(data) is None:
        return _digest(data)
    return data.removesuffix(b"-->")[-DIGEST_LENGTH:].decode()


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:DIGEST_LENGTH]
