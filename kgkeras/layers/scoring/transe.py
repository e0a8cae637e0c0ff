"""TransE (Bordes et al., 2013)."""

import keras

from kgkeras.backend import Tensor
from kgkeras.layers.scoring.distance import DistanceLayer


@keras.saving.register_keras_serializable("kgkeras")
class TransELayer(DistanceLayer):
    """Scores a triple as -‖head + relation - tail‖.

    Args:
        norm: 1 or 2, for the L1 or the L2 distance.
    """

    def query(self, head: Tensor, relation: Tensor) -> Tensor:
        return head + relation

    def relation_query(self, head: Tensor, tail: Tensor) -> Tensor:
        return tail - head

    def invert(self, relation: Tensor) -> Tensor:
        return -relation
