"""From ids to scores: the tables and a scorer, joined."""

from typing import Any

import keras
import numpy as np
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
        self._build_scorer()
        self.built = True

    def relation_rows(self, directed: Tensor) -> Tensor:
        """Returns the rows of the relation table, for arrays and tensors alike."""
        return directed if self.reciprocal else directed // 2

    def orient(self, vectors: Tensor, directed: Tensor) -> Tensor:
        """Returns the relation vectors that `directed` means, given their rows."""
        if self.reciprocal:
            return vectors
        return ops.where((directed % 2 == 1)[:, None], self.scorer.invert(vectors), vectors)

    def query_vectors(self, anchors: Tensor, directed: Tensor) -> tuple[Tensor, Tensor]:
        relations = self.relations.lookup(self.relation_rows(directed))
        return self.entities.lookup(anchors), self.orient(relations, directed)

    def call(self, ids: Tensor) -> Tensor:
        relations = self.relations(self.relation_rows(2 * ids[..., 1]))
        return self.scorer((self.entities(ids[..., 0]), relations, self.entities(ids[..., 2])))

    def _build_scorer(self) -> None:
        """Creates the scorer's weights, and tries its methods so that a fault shows now."""
        dim = self.entities.dim
        if not self.scorer.built:
            self.scorer.build([(None, dim)] * 3)

        name, score = type(self.scorer).__name__, self.scorer.score
        vectors = np.random.default_rng(0).normal(0, dim**-0.5, (3, 2, dim)).astype(np.float32)
        head, relation, tail = map(ops.convert_to_tensor, vectors)
        scores = score(head, relation, tail)
        table = score(head[:, None], relation[:, None], ops.ones((1, 3, dim)))
        shapes = [tuple(scores.shape), tuple(table.shape)]
        if shapes != [(2,), (2, 3)]:
            raise ValueError(
                f"{name} must return one score per triple, by reducing the last axis. "
                f"Expected the shapes (2,) and (2, 3). Received: {shapes}"
            )
        if not self.reciprocal:
            backward = score(tail, self.scorer.invert(relation), head)
            if not np.allclose(scores, backward, rtol=1e-2, atol=1e-4):
                raise ValueError(
                    f"{name}.invert does not fit its score: (t, invert(r), h) must score as "
                    "(h, r, t). Define it, or use reciprocal=True."
                )
