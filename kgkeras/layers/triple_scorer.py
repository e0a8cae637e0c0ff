"""From ids to scores: the tables and a scorer, joined."""

from typing import Any

import keras
from keras import ops

from kgkeras.backend import Tensor
from kgkeras.layers.embedding_table import EmbeddingTable
from kgkeras.layers.scoring.base import ScoringLayer


class TripleScorer(keras.layers.Layer):
    """Scores id triples, and turns a query in either direction into a tail query.

    A query names its relation by a directed id (see `Queries.directed`). With reciprocal
    relations each direction has its own row. Without, the scorer inverts the one row.
    """

    def __init__(
        self,
        entities: EmbeddingTable,
        relations: EmbeddingTable,
        scorer: ScoringLayer,
        reciprocal: bool,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.entities = entities
        self.relations = relations
        self.scorer = scorer
        self.reciprocal = reciprocal
        self.built = True

    def relation_rows(self, directed: Tensor) -> Tensor:
        """Returns the rows of the relation table, for arrays and tensors alike."""
        return directed if self.reciprocal else directed // 2

    def orient(self, vectors: Tensor, directed: Tensor) -> Tensor:
        """Returns the relation vectors that `directed` means, given their rows."""
        if self.reciprocal:
            return vectors
        return ops.where((directed % 2 == 1)[..., None], self.scorer.invert(vectors), vectors)

    def call(self, ids: Tensor) -> Tensor:
        relations = self.relations(self.relation_rows(2 * ids[..., 1]))
        return self.scorer((self.entities(ids[..., 0]), relations, self.entities(ids[..., 2])))
