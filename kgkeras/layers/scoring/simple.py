"""SimplE (Kazemi and Poole, 2018)."""

import keras

from kgkeras.backend import Tensor
from kgkeras.layers.scoring.algebra import join, parts
from kgkeras.layers.scoring.base import ScoringLayer


@keras.saving.register_keras_serializable("kgkeras")
class SimplELayer(ScoringLayer):
    """Scores a triple as ½ Σ (h₁ · r₁ · t₂ + t₁ · r₂ · h₂).

    An entity's vector holds its part as a head, then as a tail. A relation's holds its part
    read forward, then backward. So the width must be even.
    """

    metric = "dot"

    def query(self, head: Tensor, relation: Tensor) -> Tensor:
        return _swap(head * relation) / 2

    def relation_query(self, head: Tensor, tail: Tensor) -> Tensor:
        return head * _swap(tail) / 2

    def invert(self, relation: Tensor) -> Tensor:
        return _swap(relation)


def _swap(vectors: Tensor) -> Tensor:
    return join(*reversed(parts(vectors)))
