"""A draft or a version as the editor's page is given it."""

import re
from dataclasses import dataclass
from functools import cache

import msgspec
import sqlalchemy as sa

from blick.editing.contents import Listing, folder_of, read_listing
from blick.editing.documents import document_paths, read_document
from blick.editing.drafts import draft_row
from blick.editing.intake import PICTURE_ENDINGS
from blick.study.condition_folders import SAME_FOR_ALL
from blick.study.copies import IN_THE_TABLE
from blick.study.factors import BUILT_IN_FACTORS
from blick.study.folders import StudyFolder, built_in
from blick.study.pages import read_page
from blick.study.settings import Settings
from blick.study.texts import TEXTS_FILE, english_texts
from blick.study.trial_table import COLUMNS
from blick_analysis.formats.errors import InputError


@dataclass(frozen=True)
class DraftOrVersion:
    """A study's draft, or with a number, one of its versions."""

    name: str
    number: int | None = None

    def open(self, connection: sa.Connection) -> tuple[StudyFolder, Listing]:
        listing = read_listing(connection, self.name, self.number)
        return folder_of(connection, self.name, listing), listing


def read_state(
    connection: sa.Connection, source: DraftOrVersion, since: int, conflicts: list[int]
) -> bytes:
    """As JSON. A document that has not changed since that revision is named, but not sent."""
    folder, listing = source.open(connection)
    draft = None if source.number else draft_row(connection, source.name)
    paths = document_paths(folder)
    changed = {name: path for name, path in paths.items() if listing[path].revision > since}
    state = {
        "revision": draft.revision if draft else 0,
        "editor": draft.editors[-1] if draft and draft.editors else None,
        "files": {path: entry.sha256 for path, entry in listing.items()},
        "names": list(paths),
        "documents": {n: read_document(folder, n, p, listing[p]) for n, p in changed.items()},
        "pages": {name: _html(folder, listing, name) for name in changed if name.endswith(".md")},
        "originals": draft.originals if draft and "study.toml" in changed else None,
        "conflicts": conflicts,
    }
    return msgspec.json.encode(state)


def _html(folder: StudyFolder, listing: Listing, name: str) -> str:
    """As participants get it, but with each picture named by its content."""
    directory, page = re.split(r"(?:^|/)texts/", name.removesuffix(".md"), maxsplit=1)
    try:
        html = read_page(folder.overlaid(directory) if directory else folder, page).html
    except InputError:
        # The checks say why.
        return ""
    contents = {entry.digest: entry.sha256 for entry in listing.values()}
    return re.sub(
        r'<img src="\.\./assets/(\w+)\.\w+"', lambda m: f'<img data-file="{contents[m[1]]}"', html
    )


@cache
def declarations() -> bytes:
    """As JSON, all that the page's forms are made from."""
    classic = built_in("classic")
    pages = {path: classic.read(path).decode() for path in classic.listing("texts/*.md")}
    return msgspec.json.encode(
        {
            "schema": Settings.model_json_schema(),
            "columns": COLUMNS,
            "english": {TEXTS_FILE: english_texts(), **pages},
            "hints": _comments(classic.read(TEXTS_FILE).decode()),
            "sameForAll": SAME_FOR_ALL,
            # The settings and factors whose work a study's own table takes over.
            "derivedOnly": {
                "trials": IN_THE_TABLE,
                "factors": [n for n, f in BUILT_IN_FACTORS.items() if f.reach == "derived trials"],
            },
            "pictureEndings": PICTURE_ENDINGS,
        }
    )


def _comments(texts: str) -> dict[str, str]:
    """What the built-in file says above each `section` and `section.key`."""
    comments, section = {}, ""
    for said, heading, key in re.findall(r"(?m)((?:^# .*\n)*)^(?:\[(\w+)\]|(\w+) =)", texts):
        section = heading or section
        if said:
            comments[heading or f"{section}.{key}"] = " ".join(said.replace("# ", "").split())
    return comments
