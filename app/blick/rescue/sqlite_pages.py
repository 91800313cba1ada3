"""Reading rows straight from a SQLite file's pages, as sqlite.org/fileformat.html lays them out.

SQLite gives up at the first bad page, and cannot reach the good pages below one.
"""

import struct
from collections.abc import Iterator
from mmap import mmap
from typing import NamedTuple

Value = int | float | str | bytes | None

INDEX_INTERIOR, TABLE_INTERIOR, INDEX_LEAF, TABLE_LEAF = 2, 5, 10, 13
USUAL_PAGE_BYTES = 4096
FILE_HEADER_BYTES = 100
_NUMBER_BYTES = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0)


class StoredRow(NamedTuple):
    # None in an index, and in a table WITHOUT ROWID.
    rowid: int | None
    values: list[Value]


class StoredPage(NamedTuple):
    rows: list[StoredRow]
    children: list[int]
    whole: bool


class Pages:
    def __init__(self, data: mmap) -> None:
        size = int.from_bytes(data[16:18])
        self._data = data
        self._size = size if size >= 512 and size.bit_count() == 1 else USUAL_PAGE_BYTES
        self._unread = set(range(1, len(data) // self._size + 1))

    def tree(self, root: int) -> Iterator[StoredPage]:
        waiting = [root]
        while waiting:
            page = self._read(waiting.pop())
            waiting += page.children
            yield page

    def loose_rows(self) -> Iterator[StoredRow]:
        """Those on the pages that no tree has led to."""
        for number in sorted(self._unread):
            yield from self._read(number).rows

    def _read(self, number: int) -> StoredPage:
        if number not in self._unread:
            return StoredPage([], [], whole=False)
        self._unread.remove(number)
        page, top = self._bytes(number), FILE_HEADER_BYTES * (number == 1)
        kind, cells = struct.unpack_from(">BxxH", page, top)
        interior = kind in (INDEX_INTERIOR, TABLE_INTERIOR)
        if not (interior or kind in (INDEX_LEAF, TABLE_LEAF)) or cells > self._size // 4:
            return StoredPage([], [], whole=False)
        starts = struct.unpack_from(f">{cells}H", page, top + 8 + 4 * interior)
        children = [int.from_bytes(page[at : at + 4]) for at in (*starts, top + 8) if interior]
        rows, whole = [], True
        for at in starts if kind != TABLE_INTERIOR else ():
            try:
                rows.append(self._row(page, at + 4 * interior, has_rowid=kind == TABLE_LEAF))
            except (ValueError, IndexError, struct.error):
                whole = False
        return StoredPage(rows, children, whole)

    def _row(self, page: bytes, at: int, *, has_rowid: bool) -> StoredRow:
        length, at = _varint(page, at)
        rowid, at = _varint(page, at) if has_rowid else (None, at)
        most = self._size - 35 if has_rowid else (self._size - 12) * 64 // 255 - 23
        if length <= most:
            return StoredRow(rowid, _values(page[at : at + length]))
        if length > len(self._data):
            raise ValueError("longer than the file")
        # The rest is on a chain of pages, each of which begins with the next one's number.
        least = (self._size - 12) * 32 // 255 - 23
        here = least + (length - least) % (self._size - 4)
        end = at + (here if here <= most else least)
        record, following = bytearray(page[at:end]), int.from_bytes(page[end : end + 4])
        while len(record) < length:
            page = self._bytes(following)
            following = int.from_bytes(page[:4])
            record += page[4:]
        if following:
            raise ValueError("the chain does not end")
        return StoredRow(rowid, _values(bytes(record[:length])))

    def _bytes(self, number: int) -> bytes:
        if not 0 < number * self._size <= len(self._data):
            raise IndexError("no such page")
        return self._data[(number - 1) * self._size : number * self._size]


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """A length, type or rowid, none of which needs the ninth byte here; and where it ends."""
    number = 0
    for place in range(at, at + 8):
        number = number << 7 | data[place] & 127
        if data[place] < 128:
            return number, place + 1
    raise ValueError("too long a number")


def _values(record: bytes) -> list[Value]:
    header_end, at = _varint(record, 0)
    values, start = [], header_end
    while at < header_end:
        kind, at = _varint(record, at)
        end = start + ((kind - 12) // 2 if kind >= 12 else _NUMBER_BYTES[kind])
        values.append(_value(kind, record[start:end]))
        start = end
    if start != len(record) or not values:
        raise ValueError("the values do not fill the record")
    return values


def _value(kind: int, data: bytes) -> Value:
    if kind >= 12:
        if kind % 2 and data.endswith(b"\0"):
            raise ValueError("the text has been wiped")
        return data.decode() if kind % 2 else data
    if kind == 7:
        return float(struct.unpack(">d", data)[0])
    return {0: None, 8: 0, 9: 1}.get(kind, int.from_bytes(data, signed=True))
