"""RotatE (Sun et al., 2019)."""

from typing import Any

import keras
from keras import ops

from kgkeras.backend import Tensor
from kgkeras.layers.scoring.algebra import complex_product, join, squared_moduli
from kgkeras.layers.scoring.distance import DistanceLayer


@keras.saving.register_keras_serializable("kgkeras")
class RotatELayer(DistanceLayer):
    """Scores a triple as -‖head ∘ exp(i · relation) - tail‖.

    An entity's vector holds its real parts, then its imaginary parts, so the width must be
    even. A relation's holds one angle, in radians, for each complex number.

    Args:
        norm: 1 for the sum of the moduli, as in the paper, or 2, which is faster.
    """

    def __init__(self, norm: int = 2, **kwargs: Any) -> None:
        super().__init__(norm, **kwargs)
        self.metric = "moduli" if self.norm == 1 else "l2"

    def relation_width(self, dim: int) -> int:
        return -(-dim // 2)

    def query(self, head: Tensor, relation: Tensor) -> Tensor:
        return complex_product(head, join(ops.cos(relation), ops.sin(relation)))

    def invert(self, relation: Tensor) -> Tensor:
        return -relation

    def squares(self, head: Tensor, relation: Tensor, tail: Tensor) -> list[Tensor]:
        return [squared_moduli(head), squared_moduli(tail)]
