"""Cutting a delimited text file into cells, with the line of every row."""

import csv
import gzip
import itertools
import re
import zlib
from array import array
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgkeras.data.columns import named_roles

# Cut at its commas or spaces, some of these would pass for a table.
_OTHER_FORMATS = re.compile(
    r"(\.(jsonl?|ndjson|nt|nq|ttl|n3|xlsx?|parquet))(\.gz)?$", re.IGNORECASE
)
_SEPARATORS = ("\t", ",", ";", "|")
_SAMPLE_LINES = 200
_ROWS_AT_ONCE = 4096


class Cells:
    """The rows of a file that are not blank, with white space trimmed from each cell.

    Attributes:
        lines: the line on which each row starts.
        widths: each row's number of cells.
        used: each row's number of cells, up to the last that is not empty.
    """

    def __init__(self, path: Path, separator: str | None = None, fields: int = 3) -> None:
        if separator is not None and len(separator) != 1:
            raise ValueError(f"`separator` must be one character. Received: {separator!r}")
        if suffix := _OTHER_FORMATS.search(path.name):
            raise ValueError(f"{path}: {suffix[1]} files cannot be read. Save it as CSV or TSV.")
        self.path = path
        self.separator = separator or _find_separator(path, fields)

        line_ends = array("q", [0])
        rows = _parse(path, self.separator, line_ends)
        kind = pa.large_list(pa.large_string())
        chunks = [pa.array([], kind)]
        while chunk := list(itertools.islice(rows, _ROWS_AT_ONCE)):
            chunks.append(pa.array(chunk, kind))
        table = pa.concat_arrays(chunks)
        del chunks

        self._cells = pc.utf8_trim_whitespace(table.values)
        if self.separator == "\t":
            self._cells = _undo_quoting(self._cells)
        offsets = table.offsets.to_numpy()
        filled = np.flatnonzero(pc.binary_length(self._cells).to_numpy())
        filled_before = np.searchsorted(filled, offsets)
        keep = np.diff(filled_before) > 0
        self._starts = offsets[:-1][keep]
        self.widths = np.diff(offsets)[keep]
        self.used = filled[filled_before[1:][keep] - 1] - self._starts + 1
        self.lines = np.asarray(line_ends)[:-1][keep] + 1

    def __len__(self) -> int:
        return len(self.lines)

    def row(self, row: int) -> list[str]:
        return self._cells.slice(self._starts[row], self.widths[row]).to_pylist()

    def column(self, position: int, rows: np.ndarray) -> pa.Array:
        """Returns one cell of each of `rows`; empty where the row is too short."""
        absent = self.widths[rows] <= position
        return self._cells.take(pa.array(self._starts[rows] + position, mask=absent)).fill_null("")

    def error(self, row: int, cause: str, advice: str = "") -> ValueError:
        text = self.separator.join(self.row(row))
        text = text if len(text) <= 120 else text[:120] + "..."
        return ValueError(
            f'{self.path}, line {self.lines[row]}: {cause}: "{text}". {advice}'.strip()
        )


def _lines(path: Path) -> Iterator[str]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    count = 0
    try:
        with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
            for count, line in enumerate(file, 1):
                if "\0" in line:
                    raise _not_text(path, count)
                yield line
    except UnicodeDecodeError as error:
        raise _not_text(path, count + 1 + error.object.count(b"\n", 0, error.start)) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{path}: the gzip file is damaged or cut short ({error}).") from None


def _not_text(path: Path, line: int) -> ValueError:
    return ValueError(
        f"{path}, line {line}: this is not UTF-8 text. Save the file as CSV or TSV in the UTF-8 "
        "encoding, with a name that ends in .gz only if it is gzipped."
    )


def _reader(lines: Iterator[str], separator: str, strict: bool) -> Iterator[list[str]]:
    # In a TSV a quote is an ordinary character, as in: 12" vinyl.
    quote = None if separator == "\t" else '"'
    return csv.reader(
        lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=strict
    )


def _parse(path: Path, separator: str, line_ends: "array[int]") -> Iterator[list[str]]:
    reader = _reader(_lines(path), separator, strict=True)
    try:
        for row in reader:
            line_ends.append(reader.line_num)  # type: ignore[attr-defined]
            yield row
    except csv.Error as error:
        raise ValueError(
            f"{path}, line {line_ends[-1] + 1}: a quote is misplaced or never closed, or a field "
            f"is too long ({error})."
        ) from None


def _find_separator(path: Path, fields: int) -> str:
    """Returns the separator that best cuts the first lines into at least that many fields."""
    lines = itertools.islice(filter(str.strip, _lines(path)), _SAMPLE_LINES)
    sample = [line[: csv.field_size_limit()] for line in lines]

    def fit(separator: str) -> tuple[bool, int, int]:
        rows = [next(_reader(iter([line]), separator, strict=False)) for line in sample]
        widths = np.array([len(row) for row in rows], int)
        has_header = any(None not in named_roles(row) for row in rows[:10])
        return has_header, int((widths >= fields).sum()), int((widths >= 2).sum())

    fits = {separator: fit(separator) for separator in _SEPARATORS}
    best = max(fits.values())
    if 2 * best[2] < len(sample):
        return " " if fit(" ")[1] > best[2] else max(fits, key=fits.__getitem__)
    tied = [separator for separator in fits if fits[separator] == best]
    if len(tied) > 1 and best[1] and "\t" not in tied:
        raise ValueError(
            f"{path}: the fields could be separated by {tied[0]!r} or by {tied[1]!r}. "
            f"Say which, as in separator={tied[1]!r}."
        )
    return tied[0]


def _undo_quoting(cells: pa.Array) -> pa.Array:
    """Removes the quotes that a spreadsheet, pandas or R put around a TSV's cells.

    Such a program quotes all text, or just the cells that need it. Any other pattern of
    quotes was typed, and belongs to the labels.
    """
    has_quote = pc.match_substring(cells, '"')
    quoted = cells.filter(has_quote)

    def all_match(texts: pa.Array, pattern: str) -> bool:
        return bool(pc.all(pc.match_substring_regex(texts, pattern), min_count=0).as_py())

    if not len(quoted) or not all_match(quoted, '^"([^"]|"")*"$'):
        return cells
    bare = cells.filter(pc.invert(has_quote))
    if not (all_match(quoted, '^".*[",;].*"$') or all_match(bare, r"^[-+.\deE]*$")):
        return cells
    inner = pc.replace_substring(pc.utf8_slice_codeunits(cells, 1, -1), '""', '"')
    return pc.if_else(has_quote, pc.utf8_trim_whitespace(inner), cells)
