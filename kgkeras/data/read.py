"""From what users have to a Graph."""

import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from kgkeras.data.columns import ROLES, Columns, Extra, check_columns, choose_columns
from kgkeras.data.delimited import read_delimited
from kgkeras.data.graph import Graph
from kgkeras.data.triples import NO_TRIPLES, new_rows, sort_keys
from kgkeras.data.values import ValueFault, parse_truth, parse_weights
from kgkeras.data.vocabulary import Vocabulary, distinct_labels
from kgkeras.errors import report


def read_triples(
    source: Any,
    columns: Columns | None = None,
    *,
    header: bool | None = None,
    separator: str | None = None,
    weight: str | int | None = None,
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
        weight: the name or position of a column of numbers, from 0 up, that scale each fact's
            loss in training. The graph's splits keep them.
    """
    if isinstance(source, Graph) and columns is None and weight is None:
        return source
    table = read_columns(source, columns, header, separator, weight_column(weight))
    (graph,) = build_graphs([(_name_if_filled(source, table), table)])
    del table
    pa.default_memory_pool().release_unused()  # Otherwise Arrow keeps several times the file.
    return graph


def read_labelled(
    source: Any,
    columns: Columns | None = None,
    *,
    header: bool | None = None,
    separator: str | None = None,
    label: str | int | None = None,
) -> tuple[Graph, Graph]:
    """Reads triples that a fourth column marks as true or false, into a graph of each.

    ```python
    model.calibrate(*kg.read_labelled("checked.csv"))
    ```

    The marks are 1, true or yes, and 0, -1, false or no, in any letter case.

    Args:
        source: as in `read_triples`.
        columns: as in `read_triples`.
        header: as in `read_triples`.
        separator: as in `read_triples`.
        label: the name or position of the marks' column, if it is in doubt.
    """
    *triple, truth = read_columns(source, columns, header, separator, Extra(label, parse_truth))
    name = _name_if_filled(source, triple)
    marks = truth.to_numpy()
    true, false = build_graphs([(name, [c[rows] for c in triple]) for rows in (marks, ~marks)])
    return true, false


def refuse_labelled(source: Any, **reading: Any) -> None:
    """Stops where a table of supposedly true facts has a column that marks some as false."""
    if not isinstance(source, str | os.PathLike | pd.DataFrame | np.ndarray | list):
        return
    for column in (None, "truth", "correct"):
        try:
            truth = read_columns(source, extra=Extra(column, parse_truth), **reading)[3]
        except ValueError:
            continue
        if not truth.all():
            raise ValueError(
                f"A column of {source_name(source)} seems to mark {(~truth).sum():,} triples as "
                "false. Read it with kg.read_labelled, or else leave that column out."
            )


def weight_column(column: str | int | None) -> Extra | None:
    return None if column is None else Extra(column, parse_weights)


def _name_if_filled(source: Any, table: list[pd.Series]) -> str:
    if not len(table[0]):
        raise ValueError(f"There are no facts in {source_name(source)}: it is empty.")
    return source_name(source)


def source_name(source: Any) -> str:
    if isinstance(source, Graph):
        return source.name
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "the triples"


def read_columns(
    source: Any,
    columns: Columns | None = None,
    header: bool | None = None,
    separator: str | None = None,
    extra: Extra | None = None,
) -> list[pd.Series]:
    """Returns the heads, relations, tails and extra values of all rows, in order, with repeats."""
    check_columns(columns)
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        if path.is_dir():
            raise IsADirectoryError(f"{path} is a folder. Read it with kg.datasets.load.")
        return read_delimited(path, columns, header, separator, extra)

    frame = _as_frame(source)
    if not len(frame):
        return [pd.Series([], dtype=object)] * (4 if extra else 3)
    names = [] if isinstance(frame.columns, pd.RangeIndex) else list(frame.columns)
    positions = choose_columns("The triples", range(frame.shape[1]), names, columns, extra)
    triple = [frame.iloc[:, position] for position in positions[:3]]
    for role, column in zip(ROLES, triple, strict=True):
        empty = (column.isna() | column.isin([""])).to_numpy()
        if empty.any():
            row = int(empty.argmax())
            raise ValueError(
                f"The triples, row {row + 1}: the {role} is empty or missing: "
                f"{frame.iloc[row].tolist()}."
            )
    if extra:
        try:
            triple.append(pd.Series(extra.parse(frame.iloc[:, positions[3]])))
        except ValueFault as fault:
            cells = frame.iloc[fault.row].tolist()
            raise ValueError(f"The triples, row {fault.row + 1}: {fault}: {cells}.") from None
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
    """Returns a graph for each named table, all over the same labels. A fourth column weighs."""
    entities, ends = _numbered([column for _, table in tables for column in table[:3:2]], "entity")
    relations, middles = _numbered([table[1] for _, table in tables], "relation")
    graphs = []
    for (name, table), *triple in zip(tables, ends[::2], middles, ends[1::2], strict=True):
        rows = np.stack(triple, axis=1)
        weights = table[3].to_numpy() if len(table) > 3 else None
        every_row = Graph(rows, entities, relations, name=name, weights=weights)
        graphs.append(every_row.take(new_rows(rows, NO_TRIPLES)))
        if repeats := len(rows) - len(graphs[-1]):
            _refuse_two_weights(every_row)
            report(f"{repeats:,} rows of {name} repeat an earlier fact. Each fact counts once.")
    return graphs


def _numbered(columns: list[pd.Series], kind: str) -> tuple[Vocabulary, list[np.ndarray]]:
    """Returns the labels of all columns, and each column's ids."""
    alike = len({column.dtype for column in columns}) == 1
    coded = list(map(distinct_labels, [pd.concat(columns)] if alike else columns))
    known = Vocabulary(chain.from_iterable(labels for _, labels in coded), kind)
    ids = np.concatenate([known.find(labels)[codes] for codes, labels in coded])
    return known, np.split(ids, np.cumsum(list(map(len, columns)))[:-1])


def _refuse_two_weights(rows: Graph) -> None:
    if rows.weights is None:
        return
    firsts = pd.Series(rows.weights).groupby(sort_keys(rows.ids)).transform("first").to_numpy()
    for row in np.flatnonzero(firsts != rows.weights)[:1]:
        (fact,) = rows.take(np.array([row]))
        raise ValueError(
            f"In {rows.name}, the fact {fact} has two weights, {firsts[row]:g} and "
            f"{rows.weights[row]:g}. Keep one row for it, with their sum if they are counts."
        )
