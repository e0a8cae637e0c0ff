"""Reading a table of queries. The model's labels settle what is a header, and what is open."""

from typing import Any

import numpy as np
import pandas as pd

from kgkeras.data.cells import HEADER_WITHIN, Cells
from kgkeras.data.columns import ROLES, check_columns, choose_columns, find_name, named_roles
from kgkeras.data.frames import as_frame
from kgkeras.data.knowledge import Knowledge
from kgkeras.data.sources import Reading, open_source
from kgkeras.data.vocabulary import distinct_labels
from kgkeras.errors import UnknownLabelError


def read_queries(source: Any, knowledge: Knowledge, reading: Reading) -> np.ndarray:
    """Returns a row of ids for each query, with -1 where a cell is empty, `?` or not there."""
    check_columns(reading.columns)
    opened = open_source(source, "triples", reading)
    frame = opened.to_frame() if isinstance(opened, Cells) else as_frame(opened, fields=2)
    names, first = [] if isinstance(frame.columns, pd.RangeIndex) else list(frame), 0
    if isinstance(opened, Cells):
        at = _find_header(frame, knowledge, reading)
        names, first = ([], 0) if at is None else (list(frame.iloc[at]), at + 1)
    if first == len(frame):
        raise ValueError(f"{opened.name} has no queries.")

    positions = named_roles(names)
    if reading.columns is not None or positions.count(None) > 1:
        used = range(max(frame.shape[1], 3))
        positions = [*choose_columns(opened.name, used, names, reading.columns)]
    ids = np.full((len(frame) - first, 3), -1, np.int32)
    for slot, (position, known) in enumerate(zip(positions, knowledge.by_column(), strict=True)):
        if position is not None and position < frame.shape[1]:
            codes, labels = distinct_labels(frame.iloc[first:, position].astype(object).fillna(""))
            ids[:, slot] = known.find(labels)[codes]
            is_label = np.array([label not in ("", "?") for label in labels])[codes]
            for row in np.flatnonzero(is_label & (ids[:, slot] < 0))[:1]:
                where = f" in {opened.name}, {opened.at(first + row)}"
                raise UnknownLabelError(known.describe_unknown(labels[codes[row]], where))
    for row in np.flatnonzero((ids < 0).sum(axis=1) > 1)[:1]:
        raise ValueError(
            f"{opened.name}, {opened.at(first + row)}: a query needs two of {', '.join(ROLES)}."
        )
    return ids


def _find_header(frame: pd.DataFrame, knowledge: Knowledge, reading: Reading) -> int | None:
    """The header names two roles, and comes before any row that has one of the model's labels."""
    if reading.header is False:
        return None
    wanted = [name for name in reading.columns or () if isinstance(name, str)]
    for at, row in enumerate(frame[:HEADER_WITHIN].to_numpy().tolist()):
        named = named_roles(row).count(None) <= 1
        if wanted:
            named = all(find_name(name, row) is not None for name in wanted)
        is_query = (knowledge.entities.find(row) >= 0).any()
        if named and (reading.header or not is_query or (knowledge.relations.find(row) < 0).all()):
            return at
        if is_query:
            break
    return 0 if reading.header else None
