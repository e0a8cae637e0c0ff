"""ComplEx (Trouillon et al., 2016) with the N3 penalty (Lacroix et al., 2018)."""

from typing import Any

import keras
from keras import ops

from kgkeras.backend import Tensor
from kgkeras.errors import non_negative
from kgkeras.layers.scoring.base import ScoringLayer


@keras.saving.register_keras_serializable("kgkeras")
class ComplExLayer(ScoringLayer):
    """Scores a triple as Re Σ head · relation · conj(tail).

    A vector holds its real parts, then its imaginary parts, so its width must be even.

    Args:
        n3: the weight of the penalty Σ |head|³ + |relation|³ + |tail|³ on each training fact.
    """

    metric = "dot"

    def __init__(self, n3: float = 0.05, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.n3 = non_negative("n3", n3)

    def query(self, head: Tensor, relation: Tensor) -> Tensor:
        (a, b), (c, d) = _parts(head), _parts(relation)
        return ops.concatenate([a * c - b * d, a * d + b * c], axis=-1)

    def relation_query(self, head: Tensor, tail: Tensor) -> Tensor:
        return self.query(self.invert(head), tail)

    def invert(self, relation: Tensor) -> Tensor:
        real, imaginary = _parts(relation)
        return ops.concatenate([real, -imaginary], axis=-1)

    def penalty(self, head: Tensor, relation: Tensor, tail: Tensor) -> Tensor | None:
        if not self.n3:
            return None
        return self.n3 * ops.sum(_cubes(head) + _cubes(relation) + _cubes(tail), axis=-1)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "n3": self.n3}


def _parts(vectors: Tensor) -> tuple[Tensor, Tensor]:
    if vectors.shape[-1] % 2:
        raise ValueError(f"ComplEx needs an even width. Received: dim={vectors.shape[-1]}")
    return ops.split(vectors, 2, axis=-1)


def _cubes(vectors: Tensor) -> Tensor:
    real, imaginary = _parts(vectors)
    squares = real * real + imaginary * imaginary
    return squares * ops.sqrt(squares + 1e-20)  # The constant keeps the gradient finite at 0.
