"""Parquet, JSON and JSON Lines."""

import array
import json
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.dataset

from kgkeras import limits
from kgkeras.data.files.opening import lines, stretches
from kgkeras.data.table import Table

_NUMBERS_AS_TYPED = json.JSONDecoder(parse_int=str, parse_float=str)


def read_parquet(path: Path) -> Table:
    """Takes a file, or a folder of parts."""
    path.stat()
    try:
        parts = list(pyarrow.dataset.dataset(path, format="parquet").get_fragments())
        packed = sum(Path(part.path).stat().st_size for part in parts)
        groups = [group.metadata for part in parts for group in part.row_groups]
        # A run of equal values takes no room in the file, even once that is decompressed.
        size = sum(max(g.total_byte_size, 4 * g.num_rows * g.num_columns) for g in groups)
        limits.check_expansion(packed, size, path)
        frame = pd.read_parquet(path, dtype_backend="numpy_nullable")
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"{path} is damaged, cut short or not Parquet: {error}") from None
    named = [name for name in frame.index.names if name is not None and name not in frame]
    return Table(frame.reset_index(named) if named else frame, str(path))


def read_json(path: Path, encoding: str) -> Table:
    text = "".join(part for part, _ in stretches(path, encoding, by_lines=False))
    content = _decode(text, path, 0)
    if not isinstance(content, dict | list):
        raise ValueError(f"{path}: expected a list of rows, or an object.")
    return Table(content, str(path))


def read_json_lines(path: Path, encoding: str) -> Table:
    rows, numbers = [], array.array("q")
    for done, line in enumerate(lines(stretches(path, encoding))):
        if line := line.strip():
            rows.append(_decode(line, path, done))
            numbers.append(done + 1)
    return Table(rows, str(path), numbers)


def _decode(text: str, path: Path, done: int) -> object:
    try:
        return _NUMBERS_AS_TYPED.decode(text)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"{path}, line {done + error.lineno}: this is not JSON ({error.msg}). A .jsonl file "
            "has a row on each line, and a .json file is one list or object."
        ) from None
    except RecursionError:
        raise ValueError(f"{path}, line {done + 1}: the JSON is nested too deeply.") from None
