"""The cells of a text file or a sheet, with the line of every row."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

ROWS = pa.list_(pa.string())
HEADER_WITHIN = 30  # Rows, of which the others are a title.


class Cells:
    """The rows that are not blank, with white space trimmed from each cell.

    Args:
        name: that of the file, for messages.
        blocks: arrays of `ROWS`, each with the line on which each row starts.
        separator: that of a text file. A sheet has none.

    Attributes:
        lines: the line on which each row starts.
        widths: each row's number of cells.
        used: each row's number of cells, up to the last that is not empty.
        texts: all cells, in a chunk for each block.
    """

    def __init__(
        self, name: str, blocks: Iterable[tuple[pa.Array, np.ndarray]], separator: str | None
    ) -> None:
        self.name, self.separator = name, separator
        first = _Block.of(pa.array([], ROWS), np.empty(0, int))
        with ThreadPoolExecutor(1) as pool:  # Arrow trims one block while the next is cut.
            texts, *of_rows = zip(first, *pool.map(lambda b: _Block.of(*b), blocks), strict=True)
        self.lines, self.widths, self.used, self._starts = map(np.concatenate, of_rows)
        self.texts = list(texts)
        self._ends = np.cumsum(list(map(len, of_rows[0])))

    def __len__(self) -> int:
        return len(self.lines)

    def row(self, row: int) -> list[str]:
        texts = self.texts[np.searchsorted(self._ends, row, "right")]
        return texts.slice(self._starts[row], self.widths[row]).to_pylist()

    def column(self, position: int, rows: np.ndarray) -> pa.ChunkedArray:
        """Returns one cell of each of some sorted rows; empty where the row is too short."""
        parts = np.split(rows, np.searchsorted(rows, self._ends[:-1]))
        chunks = []
        for texts, part in zip(self.texts, parts, strict=True):
            if len(part):
                places = pa.array(self._starts[part] + position, mask=self.widths[part] <= position)
                chunks.append(texts.take(places).fill_null("").cast(pa.large_string()))
        return pa.chunked_array(chunks, pa.large_string())

    def to_frame(self) -> pd.DataFrame:
        rows, width = np.arange(len(self)), self.used.max(initial=0)
        return pd.DataFrame({i: self.column(i, rows).to_pandas() for i in range(width)})

    def at(self, row: int) -> str:
        return f"{'line' if self.separator else 'row'} {self.lines[row]}"

    def error(self, row: int, cause: str, advice: str = "") -> ValueError:
        text = (self.separator or " | ").join(self.row(row))
        text = text if len(text) <= 120 else text[:120] + "..."
        return ValueError(f'{self.name}, {self.at(row)}: {cause}: "{text}". {advice}'.strip())

    def quoting_advice(self, what: str) -> str:
        """For a row that has too many cells."""
        if self.separator in (None, "\t"):
            return ""
        return f"Put quotes around a {what} that contains {self.separator!r}."


class _Block(NamedTuple):
    """The fields of `Cells`, for a stretch of the file."""

    texts: pa.Array
    lines: np.ndarray
    widths: np.ndarray
    used: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, rows: pa.Array, lines: np.ndarray) -> "_Block":
        texts, offsets = pc.utf8_trim_whitespace(rows.values), rows.offsets.to_numpy()
        widths, filled = np.diff(offsets), np.flatnonzero(pc.binary_length(texts).to_numpy())
        filled_before = np.searchsorted(filled, offsets)
        keep = np.diff(filled_before) > 0
        used = filled[filled_before[1:][keep] - 1] - offsets[:-1][keep] + 1
        if not keep.all():
            texts = texts.filter(np.repeat(keep, widths))
        widths = widths[keep]
        starts = np.cumsum(widths, dtype=np.int32) - widths
        return cls(texts, lines[keep], widths, used.astype(np.int32), starts)
