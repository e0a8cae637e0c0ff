"""From what users have to a Graph."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kgkeras.data.columns import ROLES, Columns, check_columns, choose_columns
from kgkeras.data.delimited import read_delimited
from kgkeras.data.graph import Graph
from kgkeras.data.triples import NO_TRIPLES, difference
from kgkeras.data.vocabulary import Vocabulary, distinct_labels
from kgkeras.errors import report


def read_triples(
    source: Any,
    columns: Columns | None = None,
    *,
    header: bool | None = None,
    separator: str | None = None,
) -> Graph:
    """Reads facts into a `Graph`.

    ```python
    kg.read_triples("facts.csv")
    kg.read_triples(frame, columns=("drug", "effect", "disease"))
    kg.read_triples([("Paris", "capital_of", "France")])
    ```

    Labels stay as typed: `007`, `7` and `NA` are three labels. A repeated fact counts once,
    with a warning. A row that cannot be read is an error that names its line.

    Args:
        source: the path of a UTF-8 CSV or TSV file (gzipped if it ends in `.gz`), a
            DataFrame, an array or an iterable of triples.
        columns: the names or positions of the head, relation and tail columns. By default
            they are found by name or, in a table of three columns, taken in order.
        header: whether a file has a header. By default this is worked out.
        separator: the character between a file's fields. By default this is worked out.
    """
    if isinstance(source, Graph) and columns is None:
        return source
    name = source_name(source)
    triple = read_columns(source, columns, header, separator)
    if not len(triple[0]):
        raise ValueError(f"There are no facts in {name}: it is empty.")
    return build_graphs([(name, triple)])[0]


def source_name(source: Any) -> str:
    if isinstance(source, Graph):
        return source.name
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "the triples"


def read_columns(
    source: Any,
    columns: Columns | None = None,
    header: bool | None = None,
    separator: str | None = None,
) -> list[pd.Series]:
    """Returns the heads, relations and tails of every row, in order and with repeats."""
    check_columns(columns)
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        if path.is_dir():
            raise IsADirectoryError(f"{path} is a folder. Read it with kg.datasets.load.")
        return read_delimited(path, columns, header, separator)

    frame = _as_frame(source)
    if not len(frame):
        return [pd.Series([], dtype=object)] * 3
    names = [] if isinstance(frame.columns, pd.RangeIndex) else list(frame.columns)
    positions = choose_columns("The triples", range(frame.shape[1]), names, columns)
    triple = [frame.iloc[:, position] for position in positions]
    for role, column in zip(ROLES, triple, strict=True):
        empty = (column.isna() | column.isin([""])).to_numpy()
        if empty.any():
            row = int(empty.argmax())
            raise ValueError(
                f"The triples, row {row + 1}: the {role} is empty or missing: "
                f"{frame.iloc[row].tolist()}."
            )
    return triple


def _as_frame(source: Any) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return source
    if isinstance(source, Graph):
        return source.to_frame()
    if isinstance(source, Mapping):
        return pd.DataFrame(dict(source))
    if getattr(source, "ndim", None) == 2 or len(getattr(source, "shape", ())) == 2:
        return pd.DataFrame(np.asarray(source))
    if not isinstance(source, Iterable):
        raise TypeError(
            "Expected a path, a DataFrame, an array or an iterable of triples. "
            f"Received: {source!r}"
        )
    rows = list(source)
    if len(rows) == 3 and all(map(np.isscalar, rows)):
        rows = [rows]
    if rows and all(isinstance(row, Mapping) for row in rows):
        return pd.DataFrame(rows, dtype=object)
    widths = np.array([len(row) if pd.api.types.is_list_like(row) else 1 for row in rows], int)
    width = max(int(np.bincount(widths, minlength=1).argmax()), 3)
    for row in np.flatnonzero(widths != width)[:1]:
        raise ValueError(
            f"The triples, row {row + 1}: expected {width} fields (head, relation, tail), "
            f"found {widths[row]}: {rows[row]!r}."
        )
    return pd.DataFrame(rows, dtype=object)


def build_graphs(tables: Sequence[tuple[str, list[pd.Series]]]) -> list[Graph]:
    """Returns a graph for each named table of three columns, all over the same labels."""
    coded = [[distinct_labels(column) for column in triple] for _, triple in tables]
    entities = Vocabulary((x for t in coded for _, labels in t[::2] for x in labels), "entity")
    relations = Vocabulary((x for t in coded for x in t[1][1]), "relation")
    graphs = []
    for (name, _), triple in zip(tables, coded, strict=True):
        columns = zip((entities, relations, entities), triple, strict=True)
        rows = np.stack([known.find(labels)[codes] for known, (codes, labels) in columns], axis=1)
        ids = difference(rows, NO_TRIPLES)
        if repeats := len(rows) - len(ids):
            report(f"{repeats:,} rows of {name} repeat an earlier fact. Each fact counts once.")
        graphs.append(Graph(ids, entities, relations, name=name))
    return graphs
