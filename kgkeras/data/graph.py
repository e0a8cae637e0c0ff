"""A set of facts with its labels."""

import copy
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from kgkeras.data.columns import ROLES
from kgkeras.data.split import split_rows
from kgkeras.data.summary import Summary
from kgkeras.data.triples import NO_TRIPLES
from kgkeras.data.vocabulary import Label, Vocabulary


class Graph:
    """Distinct (head, relation, tail) facts. Make one with `read_triples`.

    ```python
    graph = kg.read_triples([("Paris", "capital_of", "France"), ("Lyon", "in", "France")])
    len(graph), graph.entities  # 2, ['France', 'Lyon', 'Paris']
    ```

    The splits of one graph or data set share their entities and relations, and know each
    other's facts, so that evaluation can filter by all of them.

    Attributes:
        ids: int32 array (facts, 3) of positions in `entities`, `relations` and `entities`.
        weights: float32 array with each fact's weight in training, or None.
        repeats: how many rows of its source repeated an earlier one.
    """

    repeats = 0
    _train_and_test: tuple[np.ndarray, np.ndarray] | None = None

    def __init__(
        self,
        ids: np.ndarray,
        entity_vocabulary: Vocabulary,
        relation_vocabulary: Vocabulary,
        siblings: Sequence[np.ndarray] = (),
        name: str = "the graph",
        weights: np.ndarray | None = None,
    ) -> None:
        ids.flags.writeable = False
        self.ids = ids
        self.entity_vocabulary = entity_vocabulary
        self.relation_vocabulary = relation_vocabulary
        self.siblings = tuple(siblings)
        self.name = name
        self.weights = weights

    @property
    def entities(self) -> list[Label]:
        """The entities' labels, sorted as text."""
        return self.entity_vocabulary.labels

    @property
    def relations(self) -> list[Label]:
        """The relations' labels, sorted as text."""
        return self.relation_vocabulary.labels

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[tuple[Label, Label, Label]]:
        return self.to_frame()[list(ROLES)].itertuples(index=False, name=None)

    def __repr__(self) -> str:
        return (
            f"<Graph: {len(self):,} facts, {len(self.entity_vocabulary):,} entities, "
            f"{len(self.relation_vocabulary):,} relations>"
        )

    def to_frame(self) -> pd.DataFrame:
        """Returns the facts as columns `head`, `relation` and `tail`, in the order read.

        A graph with weights has a fourth column, `weight`.
        """
        return self.frame_with() if self.weights is None else self.frame_with(weight=self.weights)

    def frame_with(self, **more: np.ndarray) -> pd.DataFrame:
        vocabularies = self.entity_vocabulary, self.relation_vocabulary, self.entity_vocabulary
        labels = map(Vocabulary.decode, vocabularies, self.ids.T)
        return pd.DataFrame(dict(zip(ROLES, labels, strict=True), **more))

    def summary(self) -> Summary:
        """Returns the counts, first rows, degrees and kinds of relation. Print it.

        For any split of a graph or a data set, it also finds the test facts that an inverse
        relation in the training split gives away.
        """
        return Summary.of(self, *self._train_and_test or (self.ids, NO_TRIPLES))

    def split(self, valid: float = 0.05, test: float = 0.05, seed: int = 0) -> "Splits":
        """Holds out random facts, keeping every entity and relation in `train`.

        The result depends on the facts and the seed, not on the order of the rows.

        Args:
            valid: the share of facts for validation or, as an int, their number.
            test: the same for testing.
            seed: chooses the split.
        """
        parts = split_rows(self.ids, valid, test, seed)
        return Splits.of([self.take(rows) for rows in parts], self.siblings)

    def take(self, rows: np.ndarray | slice) -> "Graph":
        """Returns some of the facts, with their weights and no siblings."""
        part = self.with_ids(self.ids[rows])
        part.weights = None if self.weights is None else self.weights[rows]
        return part

    def with_ids(self, ids: np.ndarray, siblings: Sequence[np.ndarray] = ()) -> "Graph":
        """Returns other facts over the same labels."""
        return Graph(ids, self.entity_vocabulary, self.relation_vocabulary, siblings, self.name)


class Splits(NamedTuple):
    """The three parts of a data set. A part that was not asked for, or not found, is empty."""

    train: Graph
    valid: Graph
    test: Graph

    @classmethod
    def of(cls, parts: Sequence[Graph], siblings: Sequence[np.ndarray] = ()) -> "Splits":
        """Returns three graphs over one set of labels as graphs that know each other."""
        graphs = [copy.copy(part) for part in parts]
        for graph in graphs:
            graph.siblings = (*(other.ids for other in graphs if other is not graph), *siblings)
            graph._train_and_test = parts[0].ids, parts[2].ids
        return cls(*graphs)
