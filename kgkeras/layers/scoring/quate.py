"""QuatE (Zhang et al., 2019)."""

import keras

from kgkeras.backend import Tensor
from kgkeras.layers.scoring.algebra import conjugate, inverse_root, join, parts, squared_moduli
from kgkeras.layers.scoring.base import ScoringLayer


@keras.saving.register_keras_serializable("kgkeras")
class QuatELayer(ScoringLayer):
    """Scores a triple as (head ⊗ relation) · tail, with the relation's quaternions of length 1.

    A vector holds its real parts, then its i, j and k parts, so its width must be a multiple
    of 4. ⊗ is the Hamilton product.
    """

    metric = "dot"

    def query(self, head: Tensor, relation: Tensor) -> Tensor:
        a, b, c, d = parts(head, 4)
        scale = inverse_root(squared_moduli(relation, 4))
        p, q, u, v = (part * scale for part in parts(relation, 4))
        return join(
            a * p - b * q - c * u - d * v,
            a * q + b * p + c * v - d * u,
            a * u - b * v + c * p + d * q,
            a * v + b * u - c * q + d * p,
        )

    def invert(self, relation: Tensor) -> Tensor:
        return conjugate(relation, 4)

    def squares(self, head: Tensor, relation: Tensor, tail: Tensor) -> list[Tensor]:
        return [squared_moduli(head, 4), squared_moduli(tail, 4)]
