"""PairRE (Chao et al., 2021)."""

import keras

from kgkeras.backend import Tensor
from kgkeras.layers.scoring.algebra import join, parts, unit
from kgkeras.layers.scoring.distance import DistanceLayer


@keras.saving.register_keras_serializable("kgkeras")
class PairRELayer(DistanceLayer):
    """Scores a triple as -‖head ∘ a - tail ∘ b‖, with the entities scaled to length 1.

    A relation's vector holds a, then b.

    Args:
        norm: 1, as in the paper, or 2, which is faster.
    """

    def relation_width(self, dim: int) -> int:
        return 2 * dim

    def project(self, entity: Tensor, relation: Tensor) -> Tensor:
        return unit(entity) * parts(relation)[1]

    def query(self, head: Tensor, relation: Tensor) -> Tensor:
        return unit(head) * parts(relation)[0]

    def invert(self, relation: Tensor) -> Tensor:
        return join(*reversed(parts(relation)))
