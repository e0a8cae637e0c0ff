"""TransR (Lin et al., 2015)."""

from typing import Any

import keras
from keras import ops

from kgkeras.backend import Tensor
from kgkeras.errors import positive_int
from kgkeras.layers.scoring.algebra import as_matrices, join, transform
from kgkeras.layers.scoring.distance import DistanceLayer


@keras.saving.register_keras_serializable("kgkeras")
class TransRLayer(DistanceLayer):
    """Translates in a relation's own space: -‖M head + d - M tail‖.

    A relation's vector holds d, then the rows of A, with M = I + A / dim. So M starts near the
    identity, as in the paper, and one learning rate suits all the weights.

    Args:
        norm: 1 or 2, for the L1 or the L2 distance.
        space: the width of a relation's space. By default, that of an entity.
    """

    def __init__(self, norm: int = 2, space: int | None = None, **kwargs: Any) -> None:
        super().__init__(norm, **kwargs)
        self.space = None if space is None else positive_int("space", space)

    def relation_width(self, dim: int) -> int:
        return (self.space or dim) * (1 + dim)

    def project(self, entity: Tensor, relation: Tensor) -> Tensor:
        dim = entity.shape[-1]
        change = as_matrices(self._pieces(relation)[1], dim)
        return transform(entity, ops.eye(change.shape[-2], dim) + change / dim)

    def query(self, head: Tensor, relation: Tensor) -> Tensor:
        return self.project(head, relation) + self._pieces(relation)[0]

    def invert(self, relation: Tensor) -> Tensor:
        shift, change = self._pieces(relation)
        return join(-shift, change)

    def squares(self, head: Tensor, relation: Tensor, tail: Tensor) -> list[Tensor]:
        return [head * head, tail * tail]

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "space": self.space}

    def _pieces(self, relation: Tensor) -> list[Tensor]:
        return ops.split(relation, [self.space or int(relation.shape[-1] ** 0.5)], axis=-1)
