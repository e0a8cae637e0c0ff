"""Tables for people. A label stays text: it is no formula in a spreadsheet, and no command."""

import csv
import re
from pathlib import Path
from typing import Any

import pandas as pd
import xlsxwriter
from tabulate import tabulate

ENDINGS = (".csv", ".tsv", ".xlsx", ".parquet")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_FORMULA = re.compile(r"\s*[-=+@＝＋－＠]|[\t\r\n]")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_SHEET_ROWS, _CELL_LENGTH = 1_048_575, 32_767


def visible(text: str) -> str:
    """Spells out the characters that a terminal would obey."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def as_text(frame: pd.DataFrame) -> str:
    """Lays a table out for a terminal. Labels are never cut, or read as numbers."""

    def cell(value: Any, is_float: bool) -> str:
        return f"{value:.3f}" if is_float else "" if value is None else visible(str(value))

    kinds = [column.dtype.kind for _, column in frame.items()]
    rows = [
        [cell(value, kind == "f") for value, kind in zip(row, kinds, strict=True)]
        for row in frame.itertuples(index=False)
    ]
    sides = ["right" if kind in "iuf" else "left" for kind in kinds] if rows else None
    return tabulate(rows, list(frame), "plain", disable_numparse=True, colalign=sides)


def write(frame: pd.DataFrame, path: Path) -> None:
    """Writes the format that the path's ending names."""
    ending = check_ending(path)
    texts = [name for name, column in frame.items() if column.dtype.kind not in "biuf"]
    frame = frame.assign(**{name: frame[name].map(str) for name in texts})
    if ending == ".parquet":
        frame.to_parquet(path, index=False)
    elif ending == ".xlsx":
        _workbook(frame, path)
    else:
        frame = frame.assign(**{name: frame[name].map(_defused) for name in texts})
        # Quotes keep a label whole under any separator, and Excel needs the mark to read UTF-8.
        options = {"quoting": csv.QUOTE_NONNUMERIC, "encoding": "utf-8-sig", "index": False}
        frame.to_csv(path, sep="," if ending == ".csv" else "\t", **options)


def check_ending(path: Path) -> str:
    if path.suffix.lower() not in ENDINGS:
        raise ValueError(f"A table's name must end in {', '.join(ENDINGS)}. Received: {path.name}")
    return path.suffix.lower()


def _defused(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _workbook(frame: pd.DataFrame, path: Path) -> None:
    if len(frame) > _SHEET_ROWS:
        raise ValueError(f"A sheet holds {_SHEET_ROWS:,} rows, not {len(frame):,}. Write Parquet.")
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.add_write_handler(str, lambda own, *cell: own.write_string(*cell))
        for number, row in enumerate([list(frame), *frame.astype(object).to_numpy().tolist()]):
            if sheet.write_row(number, 0, row):
                raise ValueError(f"A cell holds {_CELL_LENGTH:,} characters. Write Parquet or CSV.")
