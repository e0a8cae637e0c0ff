"""From columns of labels to graphs of ids."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np
import pandas as pd

from kgkeras.data import spelling
from kgkeras.data.graph import Graph
from kgkeras.data.triples import NO_TRIPLES, new_rows, sort_keys
from kgkeras.data.vocabulary import Vocabulary, distinct_labels
from kgkeras.errors import report


def build_graphs(tables: Sequence[tuple[str, list[pd.Series]]]) -> list[Graph]:
    """Returns a graph for each named table, all over the same labels. A fourth column weighs."""
    with ThreadPoolExecutor(1) as pool:
        aside = pool.submit(_numbered, [table[1] for _, table in tables], "relation")
        entities, ends = _numbered([c for _, table in tables for c in table[:3:2]], "entity")
        relations, middles = aside.result()
    if pairs := entities.twins(spelling.as_seen) + relations.twins(spelling.as_seen):
        report(
            f"{len(pairs):,} pairs of labels {spelling.UNSEEN}, such as {pairs[0][0]!a} and "
            f"{pairs[0][1]!a}. Each counts as two labels."
        )
    graphs = []
    for (name, table), *triple in zip(tables, ends[::2], middles, ends[1::2], strict=True):
        rows = np.stack(triple, axis=1)
        weights = table[3].to_numpy() if len(table) > 3 else None
        every_row = Graph(rows, entities, relations, name=name, weights=weights)
        graphs.append(graph := every_row.take(new_rows(rows, NO_TRIPLES)))
        graph.repeats = len(rows) - len(graph)
        if graph.repeats:
            _refuse_two_weights(every_row)
            report(
                f"{graph.repeats:,} rows of {name} repeat an earlier fact. Each fact counts once."
            )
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
