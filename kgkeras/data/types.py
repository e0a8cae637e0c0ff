"""Reading which types the entities have."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from kgkeras.data.cells import Cells
from kgkeras.data.columns import plain_name
from kgkeras.data.sources import Reading, open_source
from kgkeras.data.table import Table
from kgkeras.data.vocabulary import Vocabulary, distinct_labels
from kgkeras.errors import report

_TYPE_NAME = re.compile(r"(entity|node)?(type|class|category|kind)(s|id|name|label)?")


def read_types(source: Any, entities: Vocabulary) -> np.ndarray:
    """Returns rows of an entity's id and a type's number.

    The entities' column is the one that holds the most of them. Rows about anything else, as
    a title is, are passed over. The types are in the other column, or in the one so named.
    """
    try:
        opened = open_source(source, "types", Reading())
    except ValueError as error:
        if not re.search("(encoding|sheet|separator)=", str(error)):
            raise
        raise ValueError(f"{error} Types take no such option: pass a DataFrame.") from None
    place = opened.name
    table = _frame(opened).replace("", None).dropna(axis=1, how="all")
    ids = {name: _ids(column, entities) for name, column in table.items()}
    own = max(ids, key=lambda name: len(np.unique(ids[name][ids[name] >= 0])), default=None)
    if own is None or ids[own].max() < 0:
        raise ValueError(f"{place} names none of the graph's entities.")
    found = ids[own] >= 0

    header = table[: found.argmax()]
    others = [name for name in table if name != own and table[name][found].notna().any()]
    named = [c for c in others if any(map(_TYPE_NAME.fullmatch, map(plain_name, [c, *header[c]])))]
    if len(named or others) != 1:
        raise ValueError(
            f"{place}: expected 2 columns (entity, type), found {len(others) + 1}. Give a row "
            'for each type of an entity, and name that column "type" if there are others.'
        )
    types = table[(named or others)[0]]
    found &= types.notna().to_numpy()
    if untyped := len(entities) - len(np.unique(ids[own][found])):
        report(
            f"{untyped:,} of {len(entities):,} entities have no type in {place}. They fit only "
            "the slots in which they were seen."
        )
    codes, _ = pd.factorize(
        types[found].astype(str).str.normalize("NFKC").str.casefold(), sort=True
    )
    return np.stack([ids[own][found], codes], axis=1)


def _frame(cells: Cells | Table) -> pd.DataFrame:
    if isinstance(cells, Cells):
        return cells.to_frame()
    source = cells.content
    if isinstance(source, Mapping | pd.Series):
        source = list(source.items())
    table = pd.DataFrame(source, dtype=object)
    for name in list(table):
        table = table.explode([name], ignore_index=True)
    return table


def _ids(column: pd.Series, entities: Vocabulary) -> np.ndarray:
    codes, labels = distinct_labels(column.astype(object).fillna(""))
    return entities.find(labels)[codes]
