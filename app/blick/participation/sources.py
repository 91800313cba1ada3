"""Where a study comes from, and who may therefore change it.

A source is the editor, a built-in study or a folder. Servers that share a PostgreSQL database can
each have the folder in another place, so `studies.source` holds one path a line.
"""

from pathlib import Path
from typing import Any

from blick.participation.catalogue import BUILT_IN, EDITOR
from blick.study.definition import Study
from blick_analysis.formats.errors import InputError

_NOT_FOLDERS = {EDITOR: "the editor", BUILT_IN: "blick's built-in study"}


def source_after(row: Any, current: Study, study: Study, source: str, *, only_machine: bool) -> str:
    """What `studies.source` becomes when this source publishes the study. Refuses a stranger."""
    stored: str | None = row.source
    if stored is None:
        if _seems_another(current, study, source):
            raise InputError(
                _refusal(row.name, "has another consent text or completion code", source)
            )
        return source
    known, unchanged = stored.split("\n"), study.digest() == current.digest()
    if source in known:
        return stored
    if source not in _NOT_FOLDERS and all(map(_is_gone, known)):
        if only_machine:
            return source  # The folder has been moved.
        if unchanged:
            return f"{stored}\n{source}"
    if unchanged:
        return stored
    raise InputError(_refusal(row.name, f"comes from {_described(known[-1])}", source))


def _seems_another(stored: Study, given: Study, source: str) -> bool:
    """blick 0.1.0 kept no source, so only what is least often edited can give a stranger away."""
    same_outcome = stored.settings.recruitment.finished == given.settings.recruitment.finished
    same_consent = source == BUILT_IN or stored.pages["consent"] == given.pages["consent"]
    return not (same_outcome and same_consent)


def _is_gone(source: str) -> bool:
    try:
        return source not in _NOT_FOLDERS and not Path(source).exists()
    except PermissionError:
        return False


def _described(source: str) -> str:
    return _NOT_FOLDERS.get(source, f"the folder {source}")


def _refusal(name: str, difference: str, source: str) -> str:
    taken = f"This database's study {name} {difference}."
    if source == EDITOR:
        return f"{taken} Give yours another name."
    return (
        f"{taken} Serving {_described(source)} would change it for its participants, so nothing "
        "was changed. To run a separate study, give its folder another name or use another "
        f"--data. To make it the next version of {name}, add --replace."
    )
