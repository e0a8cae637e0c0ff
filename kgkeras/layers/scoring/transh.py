"""TransH (Wang et al., 2014)."""

import keras

from kgkeras.backend import Tensor
from kgkeras.layers.scoring.algebra import join, parts, transform, unit
from kgkeras.layers.scoring.distance import DistanceLayer


@keras.saving.register_keras_serializable("kgkeras")
class TransHLayer(DistanceLayer):
    """Translates on a relation's hyperplane: -‖P(head) + d - P(tail)‖, with P(e) = e - (w · e) w.

    A relation's vector holds d, then the normal w, which is scaled to length 1.

    Args:
        norm: 1 or 2, for the L1 or the L2 distance.
    """

    def relation_width(self, dim: int) -> int:
        return 2 * dim

    def project(self, entity: Tensor, relation: Tensor) -> Tensor:
        normal = unit(parts(relation)[1])
        return entity - transform(entity, normal[..., None, :]) * normal

    def query(self, head: Tensor, relation: Tensor) -> Tensor:
        return self.project(head, relation) + parts(relation)[0]

    def invert(self, relation: Tensor) -> Tensor:
        shift, normal = parts(relation)
        return join(-shift, normal)
