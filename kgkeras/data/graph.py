"""A set of facts with its labels."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from kgkeras.data.split import split_rows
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
    """

    def __init__(
        self,
        ids: np.ndarray,
        entity_vocabulary: Vocabulary,
        relation_vocabulary: Vocabulary,
        siblings: Sequence[np.ndarray] = (),
        name: str = "the graph",
    ) -> None:
        ids.flags.writeable = False
        self.ids = ids
        self.entity_vocabulary = entity_vocabulary
        self.relation_vocabulary = relation_vocabulary
        self.siblings = tuple(siblings)
        self.name = name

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
        return self.to_frame().itertuples(index=False, name=None)

    def __repr__(self) -> str:
        return (
            f"<Graph: {len(self):,} facts, {len(self.entity_vocabulary):,} entities, "
            f"{len(self.relation_vocabulary):,} relations>"
        )

    def to_frame(self) -> pd.DataFrame:
        """Returns the facts as columns `head`, `relation` and `tail`, in the order read."""
        return pd.DataFrame(
            {
                "head": self.entity_vocabulary.decode(self.ids[:, 0]),
                "relation": self.relation_vocabulary.decode(self.ids[:, 1]),
                "tail": self.entity_vocabulary.decode(self.ids[:, 2]),
            }
        )

    def split(self, valid: float = 0.05, test: float = 0.05, seed: int = 0) -> "Splits":
        """Holds out random facts, keeping every entity and relation in `train`.

        The result depends on the facts and the seed, not on the order of the rows.

        Args:
            valid: the share of facts for validation or, as an int, their number.
            test: the same for testing.
            seed: chooses the split.
        """
        return self.as_splits([self.ids[rows] for rows in split_rows(self.ids, valid, test, seed)])

    def with_ids(self, ids: np.ndarray, siblings: Sequence[np.ndarray] = ()) -> "Graph":
        """Returns other facts over the same labels."""
        return Graph(ids, self.entity_vocabulary, self.relation_vocabulary, siblings, self.name)

    def as_splits(self, parts: list[np.ndarray]) -> "Splits":
        """Returns three arrays of ids over this graph's labels as graphs that know each other."""
        return Splits(
            *(
                self.with_ids(part, [*parts[:i], *parts[i + 1 :], *self.siblings])
                for i, part in enumerate(parts)
            )
        )


class Splits(NamedTuple):
    """The three parts of a data set. A part that was not asked for, or not found, is empty."""

    train: Graph
    valid: Graph
    test: Graph
