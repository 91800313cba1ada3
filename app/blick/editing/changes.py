"""Changes to single fields of a draft. Each says what it replaces, so none overwrites unseen."""

from dataclasses import dataclass, field
from typing import Annotated, Any

import msgspec
import sqlalchemy as sa

from blick.editing.contents import (
    Content,
    FileEntry,
    Listing,
    folder_holding,
    folder_of,
    read_listing,
    stored_entry,
)
from blick.editing.documents import (
    ROWS,
    TABLES,
    Tree,
    is_document,
    read_document,
    read_documents,
    real_path,
    written,
)
from blick.editing.drafts import draft_row
from blick.editing.intake import check_listing, check_path
from blick.study.folders import SETTINGS_FILE, StudyFolder
from blick.study.texts import is_english
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.grids import TABLE_ENDINGS


class Change(msgspec.Struct):
    """`path` is a file and the keys to a field in it. None is a field that is not there.

    The value of a file that is no document is its content's SHA-256.
    """

    path: Annotated[list[str], msgspec.Meta(min_length=1, max_length=8)]
    was: Any = None
    now: Any = None
    # Puts a row before this one. With an id that no row has, it goes last.
    before: str | None = None
    # A row that is only moved keeps whatever it holds by now.
    moves: bool = False


@dataclass
class Edit:
    """What a list of changes does to a draft at one revision."""

    revision: int
    files: dict[str, FileEntry | None] = field(default_factory=dict)
    contents: list[Content] = field(default_factory=list)
    # The contents that the changed documents had.
    outdated: list[str] = field(default_factory=list)
    # The places in the list of the changes whose field holds something else by now.
    conflicts: list[int] = field(default_factory=list)
    originals: dict[str, Tree] | None = None


def work_out(connection: sa.Connection, name: str, sent: bytes) -> Edit:
    try:
        changes = msgspec.json.decode(sent, type=list[Change])
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise InputError(f"These are no changes to a draft: {error}") from error
    listing = read_listing(connection, name)
    folder = folder_of(connection, name, listing)
    edit = Edit(draft_row(connection, name).revision)
    trees: dict[str, Tree] = {}
    changed = set()
    for number, change in enumerate(changes):
        file = change.path[0]
        check_path(file)
        if file not in trees:
            trees[file] = _present(folder, listing, file)
        found = _value_at(trees, change.path)
        if _row_is_gone(trees, change):
            if change.now is not None and not change.moves:
                edit.conflicts.append(number)
        elif change.moves or found == change.was != change.now:
            _put(trees, change, found if change.moves else change.now)
            changed.add(file)
        elif found != change.now:
            edit.conflicts.append(number)
    for file in sorted(changed):
        _write(connection, edit, folder, listing, file, trees[file])
    check_listing({path: entry for path, entry in (listing | edit.files).items() if entry})
    if SETTINGS_FILE in changed and not _is_english(trees[SETTINGS_FILE]):
        edit.originals = _texts_if_english(folder, listing)
    return edit


def _present(folder: StudyFolder, listing: Listing, file: str) -> Tree:
    if not (path := real_path(folder, file)):
        return None
    entry = listing[path]
    return read_document(folder, file, path, entry) if is_document(file) else entry.sha256


def _value_at(tree: Tree, path: list[str]) -> Tree:
    for key in path:
        tree = tree.get(key) if isinstance(tree, dict) else None
    return tree


def _row_is_gone(trees: Tree, change: Change) -> bool:
    if ROWS not in change.path[:-1]:
        return False
    row = change.path[: change.path.index(ROWS) + 2]
    return (change.moves or row != change.path) and _value_at(trees, row) is None


def _put(trees: Tree, change: Change, value: Tree) -> None:
    *keys, last = change.path
    parent = trees
    for key in keys:
        if not isinstance(parent.get(key), dict):
            parent[key] = {}
        parent = parent[key]
    if value is None and keys:
        parent.pop(last, None)
    elif change.before is None or not keys:
        parent[last] = value
    else:
        parent.pop(last, None)
        rows = list(parent)
        parent[last] = value
        for row in rows[rows.index(change.before) :] if change.before in rows else []:
            parent[row] = parent.pop(row)


def _write(
    connection: sa.Connection,
    edit: Edit,
    folder: StudyFolder,
    listing: Listing,
    file: str,
    tree: Tree,
) -> None:
    old = real_path(folder, file)
    # A workbook is a CSV file from its first change.
    path = file.lower() if file.lower() in TABLES else old or file
    if old:
        edit.files[old] = None
        edit.outdated += [listing[old].sha256] * is_document(file)
    if tree is None:
        return
    if is_document(file):
        content = written(file, tree, folder.read(old) if old else b"")
        # Nothing is stored that could not be opened again.
        read_document(folder_holding("", {path: content.data}), file, path, content.entry)
        edit.files[path] = content.entry
        edit.contents.append(content)
    elif f"{path.lower().partition('.')[0]}.csv" in TABLES and path.lower().endswith(TABLE_ENDINGS):
        raise InputError(f"{path}: a table is changed row by row.")
    elif entry := isinstance(tree, str) and tree.isalnum() and stored_entry(connection, tree):
        edit.files[path] = entry
    else:
        raise InputError(f"{path} is no longer on the server. Upload it again.")


def _is_english(settings: Tree) -> bool:
    return is_english(str(_value_at(settings, ["language"]) or "en"))


def _texts_if_english(folder: StudyFolder, listing: Listing) -> dict[str, Tree] | None:
    if not _is_english(_present(folder, listing, SETTINGS_FILE)):
        return None
    documents = read_documents(folder, listing).items()
    return {name: tree for name, tree in documents if name.endswith((".md", "texts.toml"))}
