"""DistMult (Yang et al., 2015)."""

import keras

from kgkeras.backend import Tensor
from kgkeras.layers.scoring.base import ScoringLayer


@keras.saving.register_keras_serializable("kgkeras")
class DistMultLayer(ScoringLayer):
    """Scores a triple as Σ head · relation · tail."""

    metric = "dot"

    def query(self, head: Tensor, relation: Tensor) -> Tensor:
        return head * relation

    def relation_query(self, head: Tensor, tail: Tensor) -> Tensor:
        return head * tail

    def invert(self, relation: Tensor) -> Tensor:
        return relation
