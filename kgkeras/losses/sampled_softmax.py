"""The true answer as one class among its negatives."""

from typing import Any

import keras
from keras import ops

from kgkeras import errors
from kgkeras.backend import Tensor
from kgkeras.losses.base import RankingLoss


@keras.saving.register_keras_serializable("kgkeras")
class SampledSoftmax(RankingLoss):
    """The cross-entropy of softmax(scale · score) over a fact and its negatives.

    With every entity as a negative, this is the full softmax.

    Args:
        scale: the inverse of the softmax's temperature.
    """

    def __init__(self, scale: float = 1.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.scale = errors.positive("scale", scale)

    def compare(self, positive: Tensor, negatives: Tensor) -> Tensor:
        top = ops.stop_gradient(ops.maximum(positive, ops.max(negatives, axis=-1)))
        own = self.scale * (positive - top)
        others = ops.sum(ops.exp(self.scale * (negatives - top[..., None])), axis=-1)
        return ops.log(ops.exp(own) + others) - own

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "scale": self.scale}
