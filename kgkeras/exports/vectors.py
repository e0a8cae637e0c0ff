"""Writing a table of vectors. A label survives, or is refused by name."""

import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from kgkeras.exports.formats import METADATA, TENSOR
from kgkeras.progress import if_slow

_ROWS_AT_ONCE = 32_768
_MOST_PADDING = 1 << 30  # Bytes, as NumPy pads every label to the length of the longest.
# What each format cannot hold in a label.
_FORBIDDEN = {
    "numpy": re.compile(r"\x00\Z"),
    "word2vec": re.compile(r"\s"),
    "projector": re.compile(r"[\t\n\r]|\A[\s\ufeff](?=[\s\ufeff]*\Z)"),
}


class Vectors(NamedTuple):
    """Labels, and a function that gives the vectors of a slice of them."""

    labels: pd.Index
    read: Callable[[slice], np.ndarray]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.labels), self.read(slice(1)).shape[1]

    def pieces(self) -> Iterator[tuple[pd.Index, np.ndarray]]:
        for start in if_slow(range(0, len(self.labels), _ROWS_AT_ONCE), "Exporting"):
            rows = slice(start, start + _ROWS_AT_ONCE)
            yield self.labels[rows], self.read(rows)


def write_vectors(path: Path, format: str, table: Vectors, space: str | None) -> None:
    labels = table.labels
    if labels.dtype.kind not in "iuf":
        labels = pd.Index(_fitted(list(map(str, labels)), format, space), object, name=labels.name)
    write = {"numpy": _numpy, "parquet": _parquet, "word2vec": _word2vec, "projector": _projector}
    write[format](path, table._replace(labels=labels))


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


def _numpy(path: Path, table: Vectors) -> None:
    labels, shape = table.labels, table.shape
    as_text = labels.dtype == object
    longest = max(labels, key=len, default="") if as_text else ""
    if 4 * len(longest) * len(labels) > _MOST_PADDING + 4 * shape[0] * shape[1]:
        raise ValueError(
            f"NumPy would pad all {len(labels):,} labels to the {len(longest):,} characters of "
            f"{longest[:60]!r}. Export to Parquet."
        )
    with path.open("wb") as file:
        np.savez(file, labels=labels.to_numpy(str if as_text else None))
    with zipfile.ZipFile(path, "a") as npz, npz.open("vectors.npy", "w", force_zip64=True) as npy:
        header = {"descr": np.dtype("float32").str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(npy, header)
        npy.writelines(vectors.tobytes() for _, vectors in table.pieces())


def _parquet(path: Path, table: Vectors) -> None:
    kind = pa.string() if table.labels.dtype == object else pa.from_numpy_dtype(table.labels.dtype)
    schema = pa.schema({table.labels.name: kind, "vector": pa.list_(pa.float32(), table.shape[1])})
    with pq.ParquetWriter(path, schema, use_dictionary=False, compression="none") as file:
        for labels, vectors in table.pieces():
            columns = [pa.array(labels, kind), _lists(pa.array(vectors.ravel()), vectors)]
            file.write_table(pa.table(columns, schema=schema))


def _word2vec(path: Path, table: Vectors) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        print(*table.shape, file=file)
        rows = zip(table.labels, _as_text(table, " "), strict=True)
        file.writelines(f"{label} {numbers}\n" for label, numbers in rows)


def _projector(path: Path, table: Vectors) -> None:
    from tensorboard.plugins import projector  # It is slow to import.

    path.mkdir()
    files: dict[str, Iterator[str] | Sequence[str]] = {
        TENSOR: _as_text(table, "\t"),
        METADATA: table.labels,
    }
    for name, lines in files.items():
        with (path / name).open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(f"{line}\n" for line in lines)
    config = projector.ProjectorConfig()
    config.embeddings.add(
        tensor_name=table.labels.name,
        tensor_path=TENSOR,
        metadata_path=METADATA,
        tensor_shape=table.shape,
    )
    projector.visualize_embeddings(str(path), config)


def _as_text(table: Vectors, separator: str) -> Iterator[str]:
    """Arrow writes the shortest decimal that reads back as the same float32."""
    for _, part in table.pieces():
        cells = _lists(pa.array(part.ravel()).cast(pa.string()), part)
        yield from pc.binary_join(cells.cast(pa.list_(pa.string())), separator).to_pylist()


def _lists(cells: pa.Array, vectors: np.ndarray) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(cells, vectors.shape[1])
