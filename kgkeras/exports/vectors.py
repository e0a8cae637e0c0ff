"""Writing a table of vectors. A label survives, or is refused by name."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from kgkeras.exports.formats import METADATA, TENSOR
from kgkeras.progress import if_slow

_ROWS_AT_ONCE = 8192
_MOST_PADDING = 1 << 30  # Bytes, as NumPy pads every label to the length of the longest.
# What each format cannot hold in a label.
_FORBIDDEN = {
    "numpy": re.compile(r"\x00\Z"),
    "word2vec": re.compile(r"\s"),
    "projector": re.compile(r"[\t\n\r]|\A[\s\ufeff](?=[\s\ufeff]*\Z)"),
}


def write_vectors(path: Path, format: str, table: pd.DataFrame, space: str | None) -> None:
    labels = table.index
    if labels.dtype.kind not in "iuf":
        labels = pd.Index(_fitted(list(map(str, labels)), format, space), object, name=labels.name)
    write = {"numpy": _numpy, "parquet": _parquet, "word2vec": _word2vec, "projector": _projector}
    write[format](path, labels, np.ascontiguousarray(table))


def _fitted(labels: list[str], format: str, space: str | None) -> list[str]:
    if format not in _FORBIDDEN:
        return labels
    pattern, fitted = _FORBIDDEN[format], labels
    if space is not None:
        fitted = [pattern.sub(lambda _: space, label) for label in labels]
    if wrong := [old for old, new in zip(labels, fitted, strict=True) if pattern.search(new)]:
        raise ValueError(
            f"The {format} format cannot hold {len(wrong):,} of the labels, such as {wrong[0]!r}. "
            'Export to Parquet, or give space="_" to replace their blanks.'
        )
    owners: dict[str, str] = {}
    for old, new in zip(labels, fitted, strict=True):
        if owners.setdefault(new, old) != old or not new:
            raise ValueError(
                f"{owners[new]!r} and {old!r} would both be {new!r}. Choose another `space`."
            )
    return fitted


def _numpy(path: Path, labels: pd.Index, vectors: np.ndarray) -> None:
    as_text = labels.dtype == object
    longest = max(labels, key=len, default="") if as_text else ""
    if 4 * len(longest) * len(labels) > _MOST_PADDING + vectors.nbytes:
        raise ValueError(
            f"NumPy would pad all {len(labels):,} labels to the {len(longest):,} characters of "
            f"{longest[:60]!r}. Export to Parquet."
        )
    with path.open("wb") as file:
        np.savez(file, labels=labels.to_numpy(str if as_text else None), vectors=vectors)


def _parquet(path: Path, labels: pd.Index, vectors: np.ndarray) -> None:
    table = pa.table(
        {labels.name: pa.array(labels), "vector": _lists(pa.array(vectors.ravel()), vectors)}
    )
    pq.write_table(table, path, row_group_size=8 * _ROWS_AT_ONCE, use_dictionary=False)


def _word2vec(path: Path, labels: pd.Index, vectors: np.ndarray) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        print(*vectors.shape, file=file)
        rows = zip(labels, _as_text(vectors, " "), strict=True)
        file.writelines(f"{label} {numbers}\n" for label, numbers in rows)


def _projector(path: Path, labels: pd.Index, vectors: np.ndarray) -> None:
    from tensorboard.plugins import projector  # It is slow to import.

    path.mkdir()
    files: dict[str, Iterator[str] | Sequence[str]] = {
        TENSOR: _as_text(vectors, "\t"),
        METADATA: labels,
    }
    for name, lines in files.items():
        with (path / name).open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(f"{line}\n" for line in lines)
    config = projector.ProjectorConfig()
    config.embeddings.add(
        tensor_name=labels.name,
        tensor_path=TENSOR,
        metadata_path=METADATA,
        tensor_shape=vectors.shape,
    )
    projector.visualize_embeddings(str(path), config)


def _as_text(vectors: np.ndarray, separator: str) -> Iterator[str]:
    """Arrow writes the shortest decimal that reads back as the same float32."""
    for start in if_slow(range(0, len(vectors), _ROWS_AT_ONCE), "Exporting"):
        part = vectors[start : start + _ROWS_AT_ONCE]
        cells = _lists(pa.array(part.ravel()).cast(pa.string()), part)
        yield from pc.binary_join(cells.cast(pa.list_(pa.string())), separator).to_pylist()


def _lists(cells: pa.Array, vectors: np.ndarray) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(cells, vectors.shape[1])
