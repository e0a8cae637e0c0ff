"""From what users have to a Graph."""

import os
import warnings
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from kgkeras.data.cells import Cells
from kgkeras.data.columns import Columns, Extra, check_columns
from kgkeras.data.delimited import read_delimited
from kgkeras.data.frames import read_frame
from kgkeras.data.graph import Graph
from kgkeras.data.numbering import build_graphs
from kgkeras.data.sources import Reading, is_path, open_source
from kgkeras.data.values import marked_false, parse_truth, parse_weights

_AS_IT_COMES = Reading()


def read_triples(
    source: Any,
    columns: Columns | None = None,
    *,
    header: bool | None = None,
    separator: str | None = None,
    weight: str | int | None = None,
    **options: Any,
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
        source: the path of a CSV, TSV, Parquet, Excel, JSON, JSON Lines, N-Triples, Turtle or
            OpenKE file; or a DataFrame, an array, a NetworkX graph or an iterable of triples.
        columns: the names or positions of the head, relation and tail columns. By default
            they are found by name or, in a table of three columns, taken in order.
        header: whether a file has a header. By default this is worked out.
        separator: the character between a file's fields. By default this is worked out.
        weight: the name or position of a column of numbers, from 0 up, that scale each fact's
            loss in training. The graph's splits keep them.
        **options: `encoding`, if a text file is not UTF-8; `sheet`, the name or position of one
            of several in a workbook; `literals`, whether those of RDF become entities.
    """
    if isinstance(source, Graph) and columns is None and weight is None:
        return source
    reading = Reading(columns, header, separator, **options)
    table = read_columns(source, reading, weight_column(weight), all_true=True, filled=True)
    (graph,) = build_graphs([(source_name(source), table)])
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
    **options: Any,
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
        **options: as in `read_triples`.
    """
    reading, name = Reading(columns, header, separator, **options), source_name(source)
    *triple, truth = read_columns(source, reading, Extra(label, parse_truth), filled=True)
    marks = truth.to_numpy()
    true, false = build_graphs([(name, [c[rows] for c in triple]) for rows in (marks, ~marks)])
    return true, false


def refuse_labelled(source: Any, reading: Reading = _AS_IT_COMES) -> None:
    """Stops where a fourth column of any name marks some supposedly true facts as false."""
    if not isinstance(source, str | os.PathLike | pd.DataFrame | np.ndarray | list):
        return
    try:
        with warnings.catch_warnings(action="ignore"):  # The reading that follows gives them.
            truth = read_columns(source, reading, Extra(None, parse_truth))[3]
    except ValueError:
        return
    if not truth.all():
        raise marked_false(source_name(source), (~truth).sum())


def weight_column(column: str | int | None) -> Extra | None:
    return None if column is None else Extra(column, parse_weights)


def source_name(source: Any) -> str:
    if isinstance(source, Graph):
        return source.name
    return os.fspath(source) if is_path(source) else "the triples"


def read_columns(
    source: Any,
    reading: Reading = _AS_IT_COMES,
    extra: Extra | None = None,
    all_true: bool = False,
    filled: bool = False,
) -> list[pd.Series]:
    """Returns the heads, relations, tails and extra values of all rows, in order, with repeats.

    Args:
        source: as in `read_triples`.
        reading: its options.
        extra: a fourth column.
        all_true: whether a column that marks some rows as false is an error.
        filled: whether no rows are an error.
    """
    check_columns(reading.columns)
    opened = open_source(source, "triples", reading)
    if isinstance(opened, Cells):
        return read_delimited(opened, reading.columns, reading.header, extra, all_true)
    table = read_frame(opened, reading.columns, extra, all_true)
    if filled and not len(table[0]) and not opened.may_be_empty:
        raise ValueError(f"There are no facts in {source_name(source)}: it is empty.")
    return table
