"""TransD (Ji et al., 2015)."""

import keras

from kgkeras.backend import Tensor
from kgkeras.layers.scoring.algebra import inner, join, parts
from kgkeras.layers.scoring.distance import DistanceLayer


@keras.saving.register_keras_serializable("kgkeras")
class TransDLayer(DistanceLayer):
    """Scores a triple as -‖P(head) + d - P(tail)‖, with P(e) = e + (u · e) v.

    An entity's vector holds e, then u. A relation's holds d, then v. So the width must be even.

    Args:
        norm: 1 or 2, for the L1 or the L2 distance.
    """

    def project(self, entity: Tensor, relation: Tensor) -> Tensor:
        position, direction = parts(entity)
        return position + inner(direction, position) * parts(relation)[1]

    def query(self, head: Tensor, relation: Tensor) -> Tensor:
        return self.project(head, relation) + parts(relation)[0]

    def invert(self, relation: Tensor) -> Tensor:
        shift, direction = parts(relation)
        return join(-shift, direction)
