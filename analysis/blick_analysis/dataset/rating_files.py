"""Read similarities: a row for each judgment, a matrix, or feature vectors."""

import re
from statistics import mode
from typing import NamedTuple

import numpy as np
import pandas as pd

from blick_analysis.arrays import Floats
from blick_analysis.dataset.frames import frame_of, number
from blick_analysis.dataset.validation import RATING_COLUMNS
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.grids import Grid, grids
from blick_analysis.formats.tables import (
    MISSING,
    Table,
    clean,
    column_name,
    column_names,
    find_table,
    only_table,
)
from blick_analysis.formats.wording import listing

MOST_OBJECTS = 5000
_RATINGS_NEED = (
    f"Ratings need the headings {listing(RATING_COLUMNS)}, or else a square matrix with the same "
    "objects' names along both sides. Give feature vectors as --features."
)
_FEATURES_NEED = "Features need a name and two or more numbers for each object."
Lines = dict[int, list[str]]


class _Wide(NamedTuple):
    """A file with a row for each object, without its unused columns."""

    header_line: int
    header: list[str]
    rows: Lines


def read_ratings(data: bytes, name: str) -> pd.DataFrame:
    """One row for each judgment. From a matrix, `attrs["shape"]` is "matrix"."""
    readings = grids(data, name)
    headings = {column_name(c) for grid in readings for _, row in grid.top[:10] for c in row[:50]}
    if headings & set(RATING_COLUMNS) or not headings:
        return frame_of(find_table(readings, name, RATING_COLUMNS))

    wide = _wide(readings, name, _RATINGS_NEED)
    label, measures = _roles(wide)
    columns = [measures[place] for place in _matrix_columns(wide, label, measures, name)]
    similarity = _numbers(wide.rows, columns, name)
    _refuse_distances(similarity, name)
    return _pairs(similarity, _objects(wide.rows, label, name), name, shape="matrix")


def read_features(data: bytes, name: str) -> pd.DataFrame:
    """The cosine of each pair of vectors, as `read_ratings` gives judgments."""
    wide = _wide(grids(data, name), name, _FEATURES_NEED)
    label, measures = _roles(wide)
    if len(measures) < 2:
        raise _no_known_shape(name, wide.header, _FEATURES_NEED)
    rows = wide.rows
    if _is_data([wide.header[column] for column in measures]):
        rows = {wide.header_line: wide.header} | rows
    objects, vectors = _objects(rows, label, name), _numbers(rows, measures, name)
    lengths = np.linalg.norm(vectors, axis=1)
    for line, length in zip(rows, lengths, strict=True):
        if not length > 0:
            fault = "is all zeros" if length == 0 else "has an empty cell"
            raise InputError(f"{name}, line {line}: the feature vector {fault}.")
    unit = vectors / lengths[:, None]
    cosines = np.where(np.tri(len(unit), dtype=bool), unit @ unit.T, np.nan)
    return _pairs(cosines, objects, name, shape="features", columns=len(measures))


def _pairs(similarity: Floats, lines: dict[str, int], name: str, **facts: object) -> pd.DataFrame:
    a, b = np.nonzero(~np.isnan(similarity))
    objects = np.array(list(lines), dtype=object)
    frame = pd.DataFrame(
        {"participant": name, "object_a": objects[a], "object_b": objects[b]},
        index=np.array(list(lines.values()))[a],
        dtype=object,
    ).assign(rating=similarity[a, b])
    frame.attrs.update(file=name, **facts)
    return frame


def _wide(readings: list[Grid], name: str, needed: str) -> _Wide:
    found: dict[Table, list[str]] = {}
    # The comma comes last, because in a file with another separator it marks decimals.
    for grid in sorted(readings, key=lambda grid: grid.separator == ","):
        top = grid.top
        if not top or mode(len(cells) for _, cells in top) < 2:
            continue
        filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in top]
        # A title has one cell. The header is as full as any row, but for its corner.
        least = max(min(2, max(filled)), mode(filled) - 1)
        line, cells = next(row for row, count in zip(top, filled, strict=True) if count >= least)
        if all(len(row) == len(cells) + 1 for later, row in top if later > line):
            cells = ["", *cells]  # R's write.table leaves the corner out.
        found[Table(name, grid, column_names(cells), line)] = [clean(cell) for cell in cells]
    if not found:
        raise InputError(f"{name} holds no table. {needed}")
    table = only_table(list(found))
    header, rows = found[table], {line: list(map(clean, cells)) for line, cells in table.records()}
    used = [i for i, heading in enumerate(header) if heading or any(r[i] for r in rows.values())]
    if len(rows) < 2 or len(used) < 2:
        raise _no_known_shape(name, header, needed)
    kept = {line: [row[i] for i in used] for line, row in rows.items()}
    return _Wide(table.header_line, [header[i] for i in used], kept)


def _roles(wide: _Wide) -> tuple[int, list[int]]:
    """The column of objects' names, and the columns of numbers. Other text is ignored."""
    header, columns = wide.header, list(zip(*wide.rows.values(), strict=True))
    text = [
        i
        for i, cells in enumerate(columns)
        if not any(np.isfinite(number(cell)) for cell in cells) and not set(cells) <= MISSING
    ]
    headed = [i for i, heading in enumerate(header) if column_name(heading) == "object"]
    label = [*headed, *(i for i in text if len(set(columns[i])) == len(wide.rows)), 0][0]
    # R and pandas number the rows in a first column without a heading.
    numeric = (i for i in range(len(header)) if i != label and i not in text)
    return label, [i for i in numeric if header[i] or i > label]


def _objects(rows: Lines, label: int, name: str) -> dict[str, int]:
    """Each object's line."""
    if len(rows) > MOST_OBJECTS:
        raise InputError(f"{name} has {len(rows):,} objects; the limit is {MOST_OBJECTS:,}.")
    lines: dict[str, int] = {}
    for line, row in rows.items():
        if (first := lines.setdefault(row[label], line)) != line:
            raise InputError(f"{name}, line {line}: {row[label]!r} is already on line {first}.")
    return lines


def _numbers(rows: Lines, columns: list[int], name: str) -> Floats:
    values = np.array([[number(row[i]) for i in columns] for row in rows.values()])
    for place, column in np.argwhere(np.isinf(values))[:1]:
        line = list(rows)[place]
        raise InputError(f"{name}, line {line}: {rows[line][columns[column]]!r} is not a number.")
    return values


def _is_data(headings: list[str]) -> bool:
    """Embeddings are often saved with no header. Numbers in a header count up."""
    values = np.array([number(heading) for heading in headings])
    counts_up = values[0] in (0, 1) and (np.diff(values) == 1).all()
    return bool(np.isfinite(values).all() and not counts_up)


def _matrix_columns(wide: _Wide, label: int, measures: list[int], name: str) -> list[int]:
    """For each row, the place among `measures` of its object's column."""

    def key(text: str) -> str:  # R writes `red cabbage` as `red.cabbage`, and `1` as `X1`.
        return re.sub(r"^x(?=\d)", "", re.sub(r"\W", "_", text.casefold()))

    header, names = [wide.header[i] for i in measures], [r[label] for r in wide.rows.values()]
    if wide.header[label] and all(np.isfinite(number(cell)) for cell in wide.header if cell):
        raise InputError(f"{name}: the matrix has no names. Put them along the top and the side.")
    places = {key(heading): i for i, heading in enumerate(header)}
    places |= {heading: i for i, heading in enumerate(header)}
    columns = [places.get(item, places.get(key(item), -1)) for item in names]
    if 2 * columns.count(-1) >= len(names):
        if len(names) == len(wide.header) and np.isfinite(list(map(number, names))).all():
            raise InputError(f"{name}: the matrix has no names down its side. Add them.")
        if len(set(names)) != len(header) or len(wide.header) != len(header) + 1:
            raise _no_known_shape(name, wide.header, _RATINGS_NEED)
        raise InputError(
            f"{name}: the rows' and the columns' names differ. The rows are {listing(names)}, "
            f"and the columns {listing(header)}. {_RATINGS_NEED}"
        )
    for line, item, column in zip(wide.rows, names, columns, strict=True):
        if column < 0:
            raise InputError(f"{name}, line {line}: the matrix has no column {item!r}.")
    if extra := set(range(len(header))) - set(columns):
        raise InputError(f"{name}: the matrix has no row for the column {header[min(extra)]!r}.")
    return columns


def _refuse_distances(matrix: Floats, name: str) -> None:
    diagonal, others = np.diag(matrix), matrix[~np.eye(len(matrix), dtype=bool)]
    others = others[~np.isnan(others)]
    if others.size and (diagonal < others.mean()).all():
        raise InputError(
            f"{name} looks like distances: each object scores lower with itself than with others. "
            "Higher must mean more alike, so negate distances. If these are similarities, leave "
            "the diagonal empty."
        )


def _no_known_shape(name: str, header: list[str], needed: str) -> InputError:
    return InputError(f"{name} has the headings {listing(filter(None, header))}. {needed}")
