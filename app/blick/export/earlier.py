"""The data set that an export would replace, which may be the only copy of someone's answers."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from blick.export.dataset import STUDY_FILE
from blick.storage.tables import erased, participants
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.folder import Folder, psych_ds_name
from blick_analysis.formats.tables import read_rows
from blick_analysis.formats.wording import count

ERASED = ("withdrawn", "deleted")
# File managers and sync tools hide these in folders that look empty.
SYSTEM_FILES = ("desktop.ini", "Thumbs.db", "Icon\r")
NEW_NAME = "Give a new name, so that nothing is overwritten."


def check_simulation_replaces(out: Path) -> None:
    if _is_taken(out) and "simulation" not in _about(out):
        raise InputError(f"{out} already exists and is not an earlier simulation. {NEW_NAME}")


def check_export_replaces(
    out: Path, connection: sa.Connection, study: str, notes: Mapping[str, Any]
) -> None:
    """Only an export of this study, all of whose answers the database holds or has erased."""
    if not _is_taken(out):
        return
    about = _about(out)
    stranger = InputError(
        f"{out} already exists and is not an earlier export of {study} from this database. "
        f"{NEW_NAME}"
    )
    if about.get("name") != study:
        raise stranger
    try:
        exported, erased_then = _steps_saved(out), sum(int(about[why]) for why in ERASED)
    except (InputError, ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"{out} has been edited, so whom it holds is unknown. {NEW_NAME}"
        ) from error
    query = sa.select(participants.c.code, participants.c.steps_saved).filter_by(study=study)
    stored = {row.code: row.steps_saved for row in connection.execute(query)}
    # The same database has the same people, or first served the study at the same time.
    # Psych-DS gives only the day.
    same_start = str(notes["created_utc"]).startswith(str(about.get("created_utc") or "never"))
    if not (same_start or exported.keys() & stored.keys()):
        raise stranger
    hashes = set(connection.scalars(sa.select(erased.c.code_hash).filter_by(study=study)))
    fates = Counter(
        "unknown" if code not in stored else "behind" if stored[code] < steps else "kept"
        for code, steps in exported.items()
        if sha256(code.encode()).hexdigest() not in hashes
    )
    # Of those whom 0.1.0 erased, only the number is known.
    nameless = sum(notes[why] for why in ERASED) - len(hashes) - erased_then
    if lost := fates["behind"] + max(0, fates["unknown"] - max(0, nameless)):
        raise InputError(
            f"{out} holds answers of {count(lost, 'participant')} that this database does not, "
            f"as after restoring an older backup. It may be their only copy. {NEW_NAME}"
        )


def tables_in(out: Path) -> list[str]:
    """Each name that a table of the folder's data set can have, in either layout."""
    with suppress(InputError):
        codebook = read_rows(Folder(out).read("codebook.csv") or b"", "codebook.csv", ["file"])
        names = {row["file"] for row in codebook if re.fullmatch(r"\w+\.csv", row["file"])}
        return [*names, *(psych_ds_name(name.removesuffix(".csv")) for name in names)]
    return []


def _is_taken(out: Path) -> bool:
    if out.is_dir():
        return any(path.name not in SYSTEM_FILES for path in out.glob("[!.]*"))
    return out.exists()


def _about(out: Path) -> dict[str, Any]:
    with suppress(InputError, ValueError, TypeError, RecursionError):
        return dict(json.loads(Folder(out).read(STUDY_FILE) or b""))
    return {}


def _steps_saved(out: Path) -> dict[str, int]:
    folder = Folder(out)
    name = folder.table_name("participants") or "participants.csv"
    rows = read_rows(folder.read(name) or b"", name, ["participant", "status", "steps_saved"])
    return {r["participant"]: int(r["steps_saved"]) for r in rows if r["status"] != "preview"}
