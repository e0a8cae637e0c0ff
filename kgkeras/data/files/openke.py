"""OpenKE's folders: facts as ids, with a file that names the entities and one for relations."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from kgkeras import limits
from kgkeras.data.cells import Cells
from kgkeras.data.files import text
from kgkeras.data.table import Table

_FACTS = re.compile(r"(train|valid|test|triple)2id\.txt", re.IGNORECASE)


def holds_facts(path: Path) -> bool:
    return bool(_FACTS.fullmatch(path.name))


def read_facts(path: Path, encoding: str) -> Table:
    """The file's own order is head, tail, relation."""
    cells, rows = _counted_rows(path, encoding, 3)
    entities, relations = (
        _labels(path.with_name(f"{kind}2id.txt"), encoding) for kind in ("entity", "relation")
    )
    columns = {}
    for role, position, labels in (
        ("head", 0, entities),
        ("relation", 2, relations),
        ("tail", 1, entities),
    ):
        places = labels.index.get_indexer(_ids(cells, position, rows))
        for row in rows[places < 0][:1]:
            raise cells.error(row, f"the {role} has no label", "Expected head, tail, relation.")
        columns[role] = pd.Categorical.from_codes(places, labels.to_numpy())
    return Table(pd.DataFrame(columns), str(path), cells.lines[rows].tolist())


def _labels(path: Path, encoding: str) -> pd.Series:
    cells, rows = _counted_rows(path, encoding, 2)
    labels = pd.Series(cells.column(0, rows).to_pylist(), _ids(cells, 1, rows), dtype=object)
    for row in rows[labels.index.duplicated() | labels.duplicated().to_numpy()][:1]:
        raise cells.error(row, "an earlier row has this label or this id")
    return labels


def _counted_rows(path: Path, encoding: str, fields: int) -> tuple[Cells, np.ndarray]:
    cells = text.read_cells(path, None, encoding, fields)
    rows = np.arange(len(cells))
    if len(cells) and cells.used[0] == 1 and (count := cells.row(0)[0]).isdecimal():
        limits.check_ids(int(count), str(path))
        if int(count) != len(rows := rows[1:]):
            raise cells.error(0, f"{len(rows):,} rows follow this count", "Is the file cut short?")
    for row in rows[cells.used[rows] != fields][:1]:
        raise cells.error(row, f"expected {fields} fields, found {cells.used[row]}")
    return cells, rows


def _ids(cells: Cells, position: int, rows: np.ndarray) -> np.ndarray:
    column = cells.column(position, rows)
    for row in rows[~np.asarray(pc.match_substring_regex(column, r"^\d{1,18}$"), bool)][:1]:
        raise cells.error(row, f"field {position + 1} must be an id")
    return np.asarray(column.cast("int64"))
