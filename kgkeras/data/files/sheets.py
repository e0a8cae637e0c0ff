"""A sheet of an Excel or OpenDocument workbook, as cells."""

import datetime
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from kgkeras.data.cells import ROWS, Cells
from kgkeras.data.columns import find_name
from kgkeras.data.files.opening import check_archive

ENDINGS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_ROWS_AT_ONCE = 4096


def read_cells(path: Path, sheet: str | int | None) -> Cells:
    """Unless `sheet` gives a name or a position, only one sheet may hold anything."""
    with path.open("rb") as file:
        try:
            if path.suffix.lower() != ".xls":
                check_archive(zipfile.ZipFile(file), path)
            book = CalamineWorkbook.from_path(path)
            chosen = _sheet(book, _choose(book, path, sheet))
            rows = chosen.to_python(skip_empty_area=False)
        except (CalamineError, zipfile.BadZipFile) as error:
            raise ValueError(
                f"{path} is damaged, locked by a password, too large or no workbook: {error}."
            ) from None
    name = f'{path}, sheet "{chosen.name}"'
    return Cells(name, _blocks(rows, name), None)


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _choose(book: CalamineWorkbook, path: Path, sheet: str | int | None) -> str:
    names = [each.name for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if sheet is None:
        if len(names) > 1:
            names = [name for name in names if _sheet(book, name).height] or names[:1]
        if len(names) != 1:
            raise ValueError(f"{path} has the sheets {names}. Say which to read, as in sheet=0.")
        return names[0]
    position = find_name(sheet, names) if isinstance(sheet, str) else sheet
    if position is None or position not in range(len(names)):
        raise ValueError(f"{path} has no sheet {sheet!r}. Its sheets are {names}.")
    return names[position]


def _blocks(rows: list[list[Any]], name: str) -> Iterator[tuple[pa.Array, np.ndarray]]:
    filled = np.flatnonzero([row.count("") < len(row) for row in rows])
    for start in range(0, len(filled), _ROWS_AT_ONCE):
        part = filled[start : start + _ROWS_AT_ONCE]
        texts = [[v if type(v) is str else _text(v, name, i) for v in rows[i]] for i in part]
        yield pa.array(texts, ROWS), part + 1


def _text(value: Any, name: str, row: int) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, float) and 1e15 <= abs(value) < 1e20:
        raise ValueError(
            f"{name}, row {row + 1}: a spreadsheet keeps only 15 digits of the number "
            f"{value:.0f}. If it is an id, enter it again as text."
        )
    return str(value).removesuffix(".0")
