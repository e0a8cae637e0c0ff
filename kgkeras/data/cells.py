"""Cutting a delimited text file into cells, with the line of every row."""

import csv
import gzip
import io
import itertools
import re
import zlib
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgkeras.data.columns import named_roles
from kgkeras.progress import if_slow

# Cut at its commas or spaces, some of these would pass for a table.
_OTHER_FORMATS = re.compile(
    r"(\.(jsonl?|ndjson|nt|nq|ttl|n3|xlsx?|parquet))(\.gz)?$", re.IGNORECASE
)
_SEPARATORS = ("\t", ",", ";", "|")
_SAMPLE_LINES = 200
_ROWS_AT_ONCE, _CHARACTERS_AT_ONCE = 4096, 1 << 20
_ROWS = pa.large_list(pa.large_string())
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")  # The escapes of bytes that are not UTF-8.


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

        with ThreadPoolExecutor(1) as pool:  # Arrow trims one block while the next is cut.
            blocks = pool.map(lambda block: _Block.of(*block), _blocks(path, self.separator))
            cells, *of_rows = zip(*blocks, strict=True)
        self.lines, self.widths, self.used = map(np.concatenate, of_rows)
        cells = pa.concat_arrays(cells)
        self._cells = _undo_quoting(cells) if self.separator == "\t" else cells
        self._starts = np.cumsum(self.widths, dtype=np.int64) - self.widths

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


class _Block(NamedTuple):
    """The fields of `Cells`, for a stretch of the file."""

    cells: pa.Array
    lines: np.ndarray
    widths: np.ndarray
    used: np.ndarray

    @classmethod
    def of(cls, rows: pa.Array, lines: np.ndarray) -> "_Block":
        cells, offsets = pc.utf8_trim_whitespace(rows.values), rows.offsets.to_numpy()
        widths, filled = np.diff(offsets), np.flatnonzero(pc.binary_length(cells).to_numpy())
        filled_before = np.searchsorted(filled, offsets)
        keep = np.diff(filled_before) > 0
        used = filled[filled_before[1:][keep] - 1] - offsets[:-1][keep] + 1
        if not keep.all():
            cells = cells.filter(np.repeat(keep, widths))
        return cls(cells, lines[keep], widths[keep].astype(np.int32), used.astype(np.int32))


def _stretches(path: Path) -> Iterator[tuple[str, int]]:
    """Yields the file's text, many whole lines at a time, and the number of lines before it."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    done = 0
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
            while text := file.read(_CHARACTERS_AT_ONCE) + file.readline():
                if ("\0" in text or not text.isascii()) and (bad := _NOT_TEXT.search(text)):
                    raise _not_text(path, done + _plain_ends(text[: bad.start()]).count("\n") + 1)
                yield text, done
                done += _plain_ends(text).count("\n")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{path}: the gzip file is damaged or cut short ({error}).") from None


def _plain_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _lines(stretches: Iterable[tuple[str, int]]) -> Iterator[str]:
    return itertools.chain.from_iterable(io.StringIO(text, newline="") for text, _ in stretches)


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


def _blocks(path: Path, separator: str) -> Iterator[tuple[pa.Array, np.ndarray]]:
    """Yields rows of cells, with the line on which each row starts.

    Arrow cuts the lines for as long as no rule of `csv` can apply, which is quicker.
    """
    stretches = iter(if_slow(_stretches(path), "Reading megabytes"))
    yield pa.array([], _ROWS), np.empty(0, int)
    for text, done in stretches:
        lines = pc.split_pattern(pa.array([_plain_ends(text)], _ROWS.value_type), "\n").values
        long = pc.max(pc.binary_length(lines)).as_py() > csv.field_size_limit()
        if long or separator == " " or (separator != "\t" and '"' in text):
            rest = _lines(itertools.chain([(text, done)], stretches))
            yield from _parse(path, _reader(rest, separator, strict=True), done)
            return
        yield pc.split_pattern(lines, separator), done + 1 + np.arange(len(lines))


def _parse(path: Path, reader: Any, done: int) -> Iterator[tuple[pa.Array, np.ndarray]]:
    while True:
        rows, ends = [], [reader.line_num]
        try:
            for row in itertools.islice(reader, _ROWS_AT_ONCE):
                rows.append(row)
                ends.append(reader.line_num)
        except csv.Error as error:
            raise ValueError(
                f"{path}, line {done + ends[-1] + 1}: a quote is misplaced or never closed, or a "
                f"field is too long ({error})."
            ) from None
        if not rows:
            return
        yield pa.array(rows, _ROWS), done + 1 + np.array(ends[:-1])


def _find_separator(path: Path, fields: int) -> str:
    """Returns the separator that best cuts the first lines into at least that many fields."""
    lines = itertools.islice(filter(str.strip, _lines(_stretches(path))), _SAMPLE_LINES)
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
