"""Finding the facts in a DataFrame, an array or rows of objects."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from kgkeras.data.columns import ROLES, Columns, Extra, choose_columns
from kgkeras.data.graph import Graph
from kgkeras.data.table import Table
from kgkeras.data.values import ValueFault, refuse_marks


def read_frame(
    table: Table, columns: Columns | None, extra: Extra | None, all_true: bool
) -> list[pd.Series]:
    """Returns the heads, relations, tails and extra values, row by row."""
    frame = as_frame(table)
    if not len(frame):
        return [pd.Series([], dtype=object)] * (4 if extra else 3)
    names = [] if isinstance(frame.columns, pd.RangeIndex) else list(frame.columns)
    positions = choose_columns(table.name, range(frame.shape[1]), names, columns, extra)
    if all_true and columns is None:
        refuse_marks(table.name, names, positions, lambda position: frame.iloc[:, position])
    triple = [frame.iloc[:, position] for position in positions[:3]]
    for role, column in zip(ROLES, triple, strict=True):
        for row in np.flatnonzero(column.isna() | column.isin([""]))[:1]:
            raise table.error(row, f"the {role} is empty or missing", frame.iloc[row].tolist())
        if pd.api.types.infer_dtype(column).startswith("mixed"):
            for row in np.flatnonzero(column.map(pd.api.types.is_list_like))[:1]:
                cause = f"the {role} must be text or a number"
                raise table.error(row, cause, frame.iloc[row].tolist())
    if extra:
        try:
            triple.append(pd.Series(extra.parse(frame.iloc[:, positions[3]])))
        except ValueFault as fault:
            raise table.error(fault.row, str(fault), frame.iloc[fault.row].tolist()) from None
    return triple


def as_frame(table: Table, fields: int = 3) -> pd.DataFrame:
    source = table.content
    if isinstance(source, pd.DataFrame):
        return source
    if isinstance(source, Graph):
        return source.to_frame()
    if isinstance(source, Mapping):
        try:
            return pd.DataFrame(dict(source))
        except ValueError as error:
            raise ValueError(f"{table.name}: expected a list for each column ({error}).") from None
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
    for row in np.flatnonzero([isinstance(row, dict) for row in rows])[:1]:
        raise table.error(row, "this row names its fields, and others do not", rows[row])
    widths = np.array([len(row) if pd.api.types.is_list_like(row) else 1 for row in rows], int)
    width = max(int(np.bincount(widths, minlength=1).argmax()), fields)
    for row in np.flatnonzero(widths != width)[:1]:
        cause = f"expected {width} fields (head, relation, tail), found {widths[row]}"
        raise table.error(row, cause, rows[row])
    return pd.DataFrame(rows, dtype=object)
