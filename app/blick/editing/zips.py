"""A study folder in a zip, coming and going."""

import io
import posixpath
import stat
import zipfile
import zlib
from functools import partial
from pathlib import Path
from unicodedata import normalize

import sqlalchemy as sa

from blick.editing.intake import MAX_FILES, check_count, check_path
from blick.editing.viewing import DraftOrVersion
from blick.study.folders import SETTINGS_FILE, StudyFile, StudyFolder
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.folder import is_clutter

MAX_UNPACKED_BYTES = 500_000_000
# A Mac adds a hidden entry for each file, and folders have entries too.
MAX_DIRECTORY_BYTES = MAX_FILES * 1000
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError)


class _Guarded(io.BufferedReader):
    """`zipfile` reads the list of entries in one piece, and then makes an object of each."""

    opening = True

    def read(self, size: int | None = -1) -> bytes:
        if self.opening and (size or 0) > MAX_DIRECTORY_BYTES:
            check_count(MAX_FILES + 1)
        return super().read(size)


def open_guarded(file: Path) -> _Guarded:
    return _Guarded(io.FileIO(file))


def folder_in(file: _Guarded) -> StudyFolder:
    """Refuses by the zip's list of entries, before anything is unpacked. Nothing goes to disk."""
    try:
        archive = zipfile.ZipFile(file)
    except _DAMAGE as error:
        raise InputError("This is no zip, or it is damaged.") from error
    file.opening = False
    members = _members(archive)
    root = _root(members)
    within = {
        path.removeprefix(root): member
        for path, member in members.items()
        # A study that was served from its own folder has participants' data in it.
        if path.startswith(root) and not path.startswith(f"{root}blick-data/")
    }
    check_count(len(within))
    for path in within:
        check_path(path)
    if sum(member.file_size for member in within.values()) > MAX_UNPACKED_BYTES:
        raise InputError(f"The zip unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB.")
    files = {p: StudyFile(m.file_size, partial(_unpack, archive, m)) for p, m in within.items()}
    return StudyFolder("", files)


def _members(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    members = {}
    for member in archive.infolist():
        path = _path(member)
        if path.startswith("/") or ".." in path.split("/"):
            raise InputError(f"The zip's file {path[:80]} would lie outside the study's folder.")
        if path.endswith("/") or is_clutter(path):
            continue
        if stat.S_ISLNK(member.external_attr >> 16):
            raise InputError(f"The zip's {path[:80]} is a link. Put the file itself in the folder.")
        if member.flag_bits & _ENCRYPTED:
            raise InputError("The zip has a password. Make it again without one.")
        # With the other methods, Python cannot limit what one piece unpacks to.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("The zip is compressed in an unusual way. Make it again with Deflate.")
        members[path] = member
    return members


def _path(member: zipfile.ZipInfo) -> str:
    path = member.filename
    if not member.flag_bits & _UTF8_NAME:
        # A Mac writes UTF-8 without saying so.
        as_utf8 = path.encode("cp437").decode(errors="replace")
        path = path if "\ufffd" in as_utf8 else as_utf8
    return normalize("NFC", path).replace("\\", "/").removeprefix("./")


def _root(members: dict[str, zipfile.ZipInfo]) -> str:
    found = [path for path in members if posixpath.basename(path).lower() == SETTINGS_FILE]
    if not found:
        raise InputError(f"The zip holds no {SETTINGS_FILE}. Compress the study's whole folder.")
    root = min(found, key=len)[: -len(SETTINGS_FILE)]
    if not all(path.startswith(root) for path in found):
        raise InputError("The zip holds several studies. Compress one study's folder.")
    return root


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(member) as packed:
            return packed.read(member.file_size + 1)
    except _DAMAGE as error:
        raise InputError(f"{_path(member)}: the zip is damaged here") from error


def zipped(connection: sa.Connection, source: DraftOrVersion) -> bytes:
    """It unpacks to a folder of the study's name."""
    out, (folder, _) = io.BytesIO(), source.open(connection)
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path, file in folder.files.items():
            archive.writestr(f"{folder.name}/{path}", file.read())
    return out.getvalue()
