"""Cutting a CSV or TSV file into cells."""

import csv
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgkeras import limits
from kgkeras.data.cells import ROWS, Cells
from kgkeras.data.columns import named_roles
from kgkeras.data.files.opening import lines, plain_ends, stretches
from kgkeras.progress import if_slow

_SEPARATORS = ("\t", ",", ";", "|")
_SAMPLE_LINES = 200
_ROWS_AT_ONCE = 4096


def read_cells(path: Path, separator: str | None, encoding: str, fields: int) -> Cells:
    """Unless it is given, the separator is the one that best makes at least `fields` fields."""
    if separator is not None and len(separator) != 1:
        raise ValueError(f"`separator` must be one character. Received: {separator!r}")
    separator = separator or _find_separator(path, encoding, fields)
    cells = Cells(str(path), _blocks(path, encoding, separator), separator)
    if separator == "\t" and _is_quoted(pa.chunked_array(cells.texts)):
        cells.texts = list(map(_unquoted, cells.texts))
    return cells


def _reader(source: Iterator[str], separator: str, strict: bool) -> Iterator[list[str]]:
    # In a TSV a quote is an ordinary character, as in: 12" vinyl.
    quote = None if separator == "\t" else '"'
    return csv.reader(
        source, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=strict
    )


def _blocks(path: Path, encoding: str, separator: str) -> Iterator[tuple[pa.Array, np.ndarray]]:
    """Yields rows of cells, with the line on which each row starts.

    Arrow cuts the lines for as long as no rule of `csv` can apply, which is quicker.
    """
    parts = iter(if_slow(stretches(path, encoding), "Reading megabytes"))
    for text, done in parts:
        rows = pc.split_pattern(pa.array([plain_ends(text)], pa.string()), "\n").values
        long = pc.max(pc.binary_length(rows)).as_py() > limits.LONGEST_LABEL
        if long or separator == " " or (separator != "\t" and '"' in text):
            rest = lines(itertools.chain([(text, done)], parts))
            yield from _parse(path, _reader(rest, separator, strict=True), done)
            return
        yield pc.split_pattern(rows, separator), done + 1 + np.arange(len(rows))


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
        yield pa.array(rows, ROWS), done + 1 + np.array(ends[:-1])


def _find_separator(path: Path, encoding: str, fields: int) -> str:
    filled = filter(str.strip, lines(stretches(path, encoding)))
    sample = [line[: limits.LONGEST_LABEL] for line in itertools.islice(filled, _SAMPLE_LINES)]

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


def _is_quoted(texts: pa.ChunkedArray) -> bool:
    """Whether a spreadsheet, pandas or R put quotes around a TSV's cells.

    Such a program quotes all text, or just the cells that need it. Any other pattern of
    quotes was typed, and belongs to the labels.
    """
    has_quote = pc.match_substring(texts, '"')
    quoted = texts.filter(has_quote)

    def all_match(some: pa.ChunkedArray, pattern: str) -> bool:
        return bool(pc.all(pc.match_substring_regex(some, pattern), min_count=0).as_py())

    if not len(quoted) or not all_match(quoted, '^"([^"]|"")*"$'):
        return False
    bare = texts.filter(pc.invert(has_quote))
    return all_match(quoted, '^".*[",;].*"$') or all_match(bare, r"^[-+.\deE]*$")


def _unquoted(texts: pa.Array) -> pa.Array:
    inner = pc.replace_substring(pc.utf8_slice_codeunits(texts, 1, -1), '""', '"')
    return pc.if_else(pc.starts_with(texts, '"'), pc.utf8_trim_whitespace(inner), texts)
