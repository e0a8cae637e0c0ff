"""Tables for people, in which a label stays text and never becomes a formula."""

import csv
import os
import re
from pathlib import Path

import pandas as pd

from kgkeras.atomic import replacing

_ENDINGS = (".csv", ".tsv", ".xlsx", ".parquet")
_FORMULA = re.compile(r"\s*[-=+@＝＋－＠]|[\t\r\n]")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_SHEET_ROWS, _CELL_LENGTH = 1_048_575, 32_767


def write_table(frame: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Saves a table of answers, whole or not at all, so that a spreadsheet shows labels as text.

    ```python
    kg.write_table(model.discover(100), "missing.xlsx")
    ```

    Args:
        frame: the table. Its index is left out.
        path: ends in `.xlsx` or `.parquet`, which keep every label as it is, or in `.csv` or
            `.tsv`, where a label such as `=1+1` gets an apostrophe in front.
    """
    check_ending(Path(path))
    with replacing(path) as draft:
        _write(frame, draft)


def _write(frame: pd.DataFrame, path: Path) -> None:
    ending = check_ending(path)
    frame = frame.rename(columns=str)
    texts = [name for name, column in frame.items() if column.dtype.kind not in "biuf"]
    frame = frame.assign(**{name: frame[name].map(str, "ignore") for name in texts})
    if ending == ".parquet":
        frame.to_parquet(path, index=False)
    elif ending == ".xlsx":
        _workbook(frame, path)
    else:
        frame = frame.assign(**{name: frame[name].map(_defused, "ignore") for name in texts})
        # Quotes keep a label whole under any separator, and Excel needs the mark to read UTF-8.
        options = {"quoting": csv.QUOTE_NONNUMERIC, "encoding": "utf-8-sig", "index": False}
        frame.to_csv(path, sep="," if ending == ".csv" else "\t", **options)


def check_ending(path: Path) -> str:
    if path.suffix.lower() not in _ENDINGS:
        raise ValueError(f"A table's name must end in {', '.join(_ENDINGS)}. Received: {path.name}")
    return path.suffix.lower()


def _defused(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _workbook(frame: pd.DataFrame, path: Path) -> None:
    import xlsxwriter

    if len(frame) > _SHEET_ROWS:
        raise ValueError(f"A sheet holds {_SHEET_ROWS:,} rows, not {len(frame):,}. Write Parquet.")
    with xlsxwriter.Workbook(path, {"nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet()
        sheet.add_write_handler(str, lambda own, *cell: own.write_string(*cell))
        for number, row in enumerate([list(frame), *frame.astype(object).to_numpy().tolist()]):
            if sheet.write_row(number, 0, row):
                raise ValueError(f"A cell holds {_CELL_LENGTH:,} characters. Write Parquet or CSV.")
