"""RESCAL (Nickel et al., 2011)."""

import math

import keras
from keras import ops

from kgkeras.backend import Tensor
from kgkeras.layers.scoring.algebra import as_matrices, transform
from kgkeras.layers.scoring.base import ScoringLayer


@keras.saving.register_keras_serializable("kgkeras")
class RESCALLayer(ScoringLayer):
    """Scores a triple as headᵀ M tail.

    A relation's vector holds the columns of √dim · M. At that scale one learning rate and one
    initializer suit the entities and the relations.
    """

    metric = "dot"
    by_relation = True

    def relation_width(self, dim: int) -> int:
        return dim * dim

    def query(self, head: Tensor, relation: Tensor) -> Tensor:
        dim = head.shape[-1]
        return transform(head, as_matrices(relation, dim)) / math.sqrt(dim)

    def invert(self, relation: Tensor) -> Tensor:
        matrices = as_matrices(relation, math.isqrt(relation.shape[-1]))
        return ops.reshape(ops.swapaxes(matrices, -1, -2), ops.shape(relation))

    def squares(self, head: Tensor, relation: Tensor, tail: Tensor) -> list[Tensor]:
        return [ops.square(x) for x in (head, self.query(head, relation), tail)]
