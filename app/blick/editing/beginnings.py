"""The files that a new draft begins with."""

from dataclasses import dataclass, field
from pathlib import Path

from blick.editing.contents import Content, folder_holding
from blick.editing.documents import document_paths, read_documents
from blick.editing.intake import check_listing, check_size, kept_form
from blick.editing.zips import folder_in, open_guarded
from blick.study.copies import files_to_edit
from blick.study.folders import built_in
from blick_analysis.formats.errors import InputError


@dataclass
class Beginning:
    contents: dict[str, Content] = field(default_factory=dict)
    # Why each of the other files was left out.
    left_out: list[str] = field(default_factory=list)


def from_built_in(name: str) -> Beginning:
    folder = files_to_edit(built_in(name))
    return Beginning({path: kept_form(folder, path) for path in folder.files})


def from_zip(file: Path) -> Beginning:
    """A study with mistakes is taken, to be mended in the editor, if its files can be opened."""
    beginning = Beginning()
    with open_guarded(file) as opened:
        folder = folder_in(opened)
        documents = set(document_paths(folder).values())
        for path in folder.files:
            try:
                beginning.contents[path] = kept_form(folder, path)
            except InputError as error:
                if path in documents:
                    raise
                beginning.left_out.append(str(error))
            check_size(content.entry for content in beginning.contents.values())
    listing = {path: content.entry for path, content in beginning.contents.items()}
    check_listing(listing)
    kept = {path: content.data for path, content in beginning.contents.items()}
    read_documents(folder_holding("", kept), listing)
    return beginning
