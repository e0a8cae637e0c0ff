"""Finding the facts among the cells of a text file or a sheet."""

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kgkeras.data.cells import HEADER_WITHIN, Cells
from kgkeras.data.columns import ROLES, Columns, Extra, choose_columns, find_name, named_roles
from kgkeras.data.values import ValueFault, refuse_marks

# With fewer rows than this, a label that occurs once is no evidence of anything.
_ENOUGH_ROWS = 8
_ENOUGH_LABELS = 20


def read_delimited(
    cells: Cells, columns: Columns | None, header: bool | None, extra: Extra | None, all_true: bool
) -> list[pd.Series]:
    """Returns the heads, relations and tails of a file, and its extra values, row by row."""
    if not len(cells):
        raise ValueError(f"{cells.name}: the file is empty.")
    at = _find_header(cells, columns, header, extra)
    rows = np.arange(len(cells)) if at is None else _rows_under(cells, at)
    if not len(rows):
        raise ValueError(f"{cells.name}: the file has a header but no facts.")

    names = [] if at is None else cells.row(at)[: cells.used[at]]
    width = len(names) or int(np.bincount(cells.used[rows]).argmax())
    used = list(range(width)) if names else _used_columns(cells, rows, width)
    if len(used) < 3:
        width, used = max(width, 3), [0, 1, 2]
        if at is not None:
            raise cells.error(at, f"expected 3 columns ({', '.join(ROLES)}) in the header")
    elif names:
        used = [i for i in used if names[i] or _any(pc.not_equal(cells.column(i, rows), ""))]
    positions = choose_columns(cells.name, used, names, columns, extra, cells.row(rows[0]))
    if all_true and columns is None:
        refuse_marks(cells.name, names, positions, lambda i: cells.column(i, rows).to_pandas())
    # Without a header, a column that most rows leave empty is not counted in `width`.
    limit = width if names or columns is None else int(np.bincount(cells.widths[rows]).argmax())
    _check_widths(cells, rows, width, max(width, limit))

    with ThreadPoolExecutor(3) as pool:
        triple = list(pool.map(lambda position: cells.column(position, rows), positions[:3]))
    _check_labels(cells, rows, triple)
    if at is None and header is None:
        _refuse_likely_header(cells, triple)
    if at is None and columns is None:
        _refuse_likely_relation_last(cells.name, triple)
    table = [pd.Series(pd.arrays.ArrowExtensionArray(column)) for column in triple]
    if extra:
        try:
            table.append(pd.Series(extra.parse(cells.column(positions[3], rows).to_pandas())))
        except ValueFault as fault:
            raise cells.error(rows[fault.row], str(fault)) from None
    return table


def _any(flags: pa.Array) -> bool:
    return bool(pc.any(flags).as_py())


def _used_columns(cells: Cells, rows: np.ndarray, width: int) -> list[int]:
    if width <= 3:
        return list(range(width))
    return [i for i in range(width) if _any(pc.not_equal(cells.column(i, rows), ""))]


def _find_header(
    cells: Cells, columns: Columns | None, header: bool | None, extra: Extra | None
) -> int | None:
    """Returns the row that names the columns, if there is one. Rows above it are a title."""
    if header is False:
        return None
    wanted = [name for name in (*(columns or ()), extra and extra.column) if isinstance(name, str)]
    first_full = None
    for at in range(min(len(cells), HEADER_WITHIN)):
        row = cells.row(at)
        if wanted:
            if all(find_name(name, row) is not None for name in wanted):
                return at
        elif (
            None not in named_roles(row) if header else _names_roles(cells, at, first_full is None)
        ):
            return at
        if first_full is None and sum(map(bool, row)) >= 3:
            first_full = at
    return (first_full or 0) if header or wanted else None


def _names_roles(cells: Cells, at: int, leading: bool) -> bool:
    """Whether a row is a header of known names. `leading` says that no full row is above it."""
    row = cells.row(at)
    roles = named_roles(row)
    if roles[1] is None or sum(map(bool, row)) < 3:
        return False
    # `type`, `label` and `r` are as often relations as they are names of columns.
    plain = row[roles[1]].casefold().startswith(("relation", "predicate"))
    if None not in roles and plain:
        return True
    if None in roles and not (plain and leading):
        return False

    def recurs(position: int, word: str) -> bool:
        same = pc.equal(cells.column(position, np.arange(len(cells))), word)
        return any(cells.row(int(other)) != row for other in np.flatnonzero(same))

    others = [i for i, word in enumerate(row) if word and i != roles[1]]
    if any(recurs(position, row[i]) for i in others for position in others):
        return False
    if recurs(roles[1], row[roles[1]]):
        if None in roles or not leading:
            return False
    elif None not in roles or len(cells) >= _ENOUGH_ROWS:
        return True
    raise _header_or_fact(cells, at)


def _header_or_fact(cells: Cells, at: int) -> ValueError:
    advice = "Say which with header=True or header=False."
    return cells.error(at, "this row could be a header or a fact", advice)


def _rows_under(cells: Cells, at: int) -> np.ndarray:
    """Returns the rows under the header, less its repeats in a file joined from several."""
    names = cells.row(at)
    for above in range(at):
        if sum(map(bool, cells.row(above))) >= 3 and cells.used[above] == cells.used[at]:
            raise cells.error(
                above,
                f"this row stands above the header on {cells.at(at)}, and could be a "
                "title or a fact",
                "Delete it or move it below the header.",
            )
    rows = repeats = np.arange(at + 1, len(cells))
    for position, name in enumerate(names):
        repeats = repeats[np.asarray(pc.equal(cells.column(position, repeats), name))]
    return np.delete(rows, repeats - at - 1)


def _check_widths(cells: Cells, rows: np.ndarray, least: int, most: int) -> None:
    wrong = rows[(cells.widths[rows] < least) | (cells.used[rows] > most)]
    if len(wrong):
        row = int(wrong[0])
        roles = f" ({', '.join(ROLES)})" if least == 3 else ""
        advice = ""
        if row == 0 and cells.used[0] == 1:
            advice = "If this is a title, delete it or put a header under it."
        elif cells.used[row] > most:
            advice = cells.quoting_advice("label")
        found = cells.widths[row] if cells.separator else cells.used[row]
        raise cells.error(row, f"expected {least} fields{roles}, found {found}", advice)


def _check_labels(cells: Cells, rows: np.ndarray, triple: list[pa.Array]) -> None:
    empty = np.stack([np.asarray(pc.equal(column, "")) for column in triple], axis=1)
    if empty.any():
        row, role = np.argwhere(empty)[0]
        raise cells.error(rows[row], f"the {ROLES[role]} is empty")
    for role, column in zip(ROLES, triple, strict=True):
        for row in np.flatnonzero(pc.match_substring(column, "\n")):
            if cells.separator and cells.separator in column[row].as_py():
                raise cells.error(rows[row], f"a quote in the {role} runs on into the next row")


def _refuse_likely_header(cells: Cells, triple: list[pa.Array]) -> None:
    """Stops at a first row that reads like names and shares no label with the other rows."""
    first = [column[0].as_py() for column in triple]
    if any(_any(pc.is_in(column[1:], pa.array(first))) for column in triple):
        return
    named = sum(role is not None for role in named_roles(first))
    like_names = all(re.fullmatch(r"[^\W\d][\w ]{0,30}", word) for word in first)
    like_names &= len({word[0].isupper() for word in first}) == 1
    relations = pc.value_counts(triple[1]).field("counts").to_numpy()
    stands_out = _ENOUGH_ROWS * (relations == 1).sum() <= len(triple[1])
    if (like_names and stands_out) or (named >= 2 and len(triple[1]) > 1):
        raise _header_or_fact(cells, 0)


def _refuse_likely_relation_last(name: str, triple: list[pa.Array]) -> None:
    """Stops where the middle column is full of entities and the last has few labels."""
    middle = pc.unique(triple[1])
    for rows in (len(middle), len(triple[2])):  # The first rows mostly settle it.
        if len(middle) < max(_ENOUGH_LABELS, 2 * len(last := pc.unique(triple[2][:rows]))):
            return
    if 2 * pc.sum(pc.is_in(middle, pc.unique(triple[0]))).as_py() > len(middle):
        raise ValueError(
            f"{name}: the columns look like head, tail, relation, as the second has "
            f"{len(middle):,} different labels and the third {len(last):,}. Say which order is "
            "right with columns=(0, 2, 1) or columns=(0, 1, 2)."
        )
