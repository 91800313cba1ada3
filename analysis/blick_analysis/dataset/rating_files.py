"""Read similarities in any of three shapes: a row per judgment, a matrix, or feature vectors."""

import re
from statistics import mode

import numpy as np
import pandas as pd

from blick_analysis.arrays import Floats
from blick_analysis.dataset.frames import frame_of, number
from blick_analysis.dataset.validation import RATING_COLUMNS
from blick_analysis.formats.errors import InputError
from blick_analysis.formats.tables import (
    MISSING,
    SEPARATORS,
    Layout,
    clean,
    column_name,
    decode,
    find_layout,
    top_rows,
)

MOST_OBJECTS = 5000


def read_ratings(data: bytes, name: str) -> pd.DataFrame:
    """One row per judgment. `attrs["shape"]` is "judgments", "matrix" or "features"."""
    text = decode(data, name)
    tops = {separator: top_rows(text, separator) for separator in SEPARATORS}
    headings = {
        column_name(c) for rows in tops.values() for _, cells in rows[:10] for c in cells[:50]
    }
    if headings & set(RATING_COLUMNS) or not text.strip():
        return frame_of(find_layout(text, name, RATING_COLUMNS))

    header, lines, names, values = _numbers_by_object(text, name, tops)
    columns = _matrix_columns(header, names, lines, name)
    if columns is None:
        similarity = _cosines(values, lines, name)
    else:
        similarity = values[:, columns]
        _refuse_distances(similarity, name)
    a, b = np.nonzero(~np.isnan(similarity))
    objects = np.array(names, dtype=object)
    frame = pd.DataFrame(
        {"participant": name, "object_a": objects[a], "object_b": objects[b]},
        index=np.array(lines)[a],
        dtype=object,
    ).assign(rating=similarity[a, b])
    frame.attrs.update(file=name, shape="features" if columns is None else "matrix")
    frame.attrs["columns"] = len(header)
    return frame


def _numbers_by_object(
    text: str, name: str, tops: dict[str, list[tuple[int, list[str]]]]
) -> tuple[list[str], list[int], list[str], Floats]:
    """The headings of the numbers' columns, then each row's line, object and numbers."""
    layout, header = _wide_layout(text, name, tops)
    rows = [(line, [clean(cell) for cell in cells]) for line, cells in layout.records()]
    used = [i for i, heading in enumerate(header) if heading or any(row[i] for _, row in rows)]
    if len(rows) < 2 or len(used) < 2:
        raise _no_known_shape(name)
    label, measures = _roles(header, [row for _, row in rows], used)
    if not measures:
        raise _no_known_shape(name)
    if _is_data([header[i] for i in measures], [row[label] for _, row in rows]):
        rows.insert(0, (layout.header_line, header))
    if len(rows) > MOST_OBJECTS:
        raise InputError(f"{name} has {len(rows):,} objects; the limit is {MOST_OBJECTS:,}.")

    lines: dict[str, int] = {}
    values = np.empty((len(rows), len(measures)))
    for position, (line, row) in enumerate(rows):
        values[position] = [number(row[i]) for i in measures]
        if np.isinf(values[position]).any():
            cell = row[measures[int(np.isinf(values[position]).argmax())]]
            raise InputError(f"{name}, line {line}: {cell!r} is not a number. {_SHAPES}")
        if lines.setdefault(row[label], line) != line:
            raise InputError(
                f"{name}, line {line}: {row[label]!r} is already on line {lines[row[label]]}. "
                + _SHAPES
            )
    return [header[i] for i in measures], list(lines.values()), list(lines), values


def _roles(header: list[str], rows: list[list[str]], used: list[int]) -> tuple[int, list[int]]:
    """The column of objects' names, and the columns of numbers. Other text is ignored."""
    text = [i for i in used if not any(np.isfinite(number(row[i])) for row in rows)]
    text = [i for i in text if any(row[i] not in MISSING for row in rows)]
    headed = [i for i in used if column_name(header[i]) == "object"]
    distinct = [i for i in text if len({row[i] for row in rows}) == len(rows)]
    label = [*headed, *distinct, used[0]][0]
    # R and pandas number the rows in a first column without a heading.
    return label, [i for i in used if i != label and i not in text and (header[i] or i > label)]


def _wide_layout(
    text: str, name: str, tops: dict[str, list[tuple[int, list[str]]]]
) -> tuple[Layout, list[str]]:
    # The comma comes last, because in a file with another separator it marks decimals.
    for separator in sorted(SEPARATORS, key=lambda separator: separator == ","):
        rows = tops[separator]
        if not rows or mode(len(cells) for _, cells in rows) < 2:
            continue
        filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in rows]
        # A title has one cell. The header is as full as any row, but for its corner.
        least = max(min(2, max(filled)), mode(filled) - 1)
        line, cells = next(row for row, count in zip(rows, filled, strict=True) if count >= least)
        if all(len(row) == len(cells) + 1 for later, row in rows if later > line):
            cells = ["", *cells]  # R's write.table leaves the corner out.
        layout = Layout(name, text, separator, tuple(map(column_name, cells)), line)
        return layout, [clean(cell) for cell in cells]
    raise _no_known_shape(name)


def _is_data(headings: list[str], names: list[str]) -> bool:
    """Embeddings are often saved with no header. Numbers in a header count up, or name rows."""
    values = np.array([number(heading) for heading in headings])
    if not np.isfinite(values).all() or set(headings) == set(names):
        return False
    return not (values[0] in (0, 1) and (np.diff(values) == 1).all())


def _matrix_columns(
    header: list[str], names: list[str], lines: list[int], name: str
) -> list[int] | None:
    """Each object's column, or None if the columns are features and not objects."""

    def key(text: str) -> str:  # R writes `red cabbage` as `red.cabbage`, and `1` as `X1`.
        return re.sub(r"^x(?=\d)", "", re.sub(r"\W", "_", text.casefold()))

    positions = {key(heading): i for i, heading in enumerate(header)}
    positions |= {heading: i for i, heading in enumerate(header)}
    columns = [positions.get(item, positions.get(key(item), -1)) for item in names]
    if 2 * columns.count(-1) >= len(names):
        return None
    if -1 in columns:
        row = columns.index(-1)
        raise InputError(f"{name}, line {lines[row]}: the matrix has no column {names[row]!r}.")
    if extra := set(range(len(header))) - set(columns):
        raise InputError(f"{name}: the matrix has no row for the column {header[min(extra)]!r}.")
    return columns


def _refuse_distances(matrix: Floats, name: str) -> None:
    own, others = np.diag(matrix), matrix[~np.eye(len(matrix), dtype=bool)]
    others = others[~np.isnan(others)]
    if others.size and (own < others.mean()).all():
        raise InputError(
            f"{name} looks like distances: each object scores lower with itself than with others. "
            "Higher must mean more alike, so negate distances. If these are similarities, leave "
            "the diagonal empty."
        )


def _cosines(vectors: Floats, lines: list[int], name: str) -> Floats:
    """The lower triangle of cosine similarities."""
    lengths = np.linalg.norm(vectors, axis=1)
    if vectors.shape[1] < 2:
        raise _no_known_shape(name)
    if not (lengths > 0).all():
        row = int((lengths > 0).argmin())
        fault = "is all zeros" if lengths[row] == 0 else "has an empty cell"
        raise InputError(f"{name}, line {lines[row]}: the feature vector {fault}.")
    unit = vectors / lengths[:, None]
    return np.where(np.tri(len(unit), dtype=bool), unit @ unit.T, np.nan)


_SHAPES = (
    f"Ratings are a table with the columns {', '.join(RATING_COLUMNS)}; a square matrix with the "
    "objects' names along both sides; or a name and two or more features for each object."
)


def _no_known_shape(name: str) -> InputError:
    return InputError(f"{name} has no shape that can be read. {_SHAPES}")
