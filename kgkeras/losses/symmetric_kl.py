"""How far apart two distributions over the same candidates are."""

from typing import Any

import keras
from keras import ops

from kgkeras.backend import Tensor
from kgkeras.errors import positive
from kgkeras.losses.base import MASKED


@keras.saving.register_keras_serializable("kgkeras")
class SymmetricKL(keras.losses.Loss):
    """KL(P‖Q) + KL(Q‖P), where P and Q are the softmaxes of two rows of scores.

    ```python
    kg.losses.SymmetricKL()([[2.0, 0.5, 0.0]], [[1.0, 1.0, 0.0]])
    ```

    Gradients reach both arguments. A candidate that either gives `MASKED` is left out of both.

    Args:
        scale: the inverse of the softmaxes' temperature.
    """

    def __init__(self, scale: float = 1.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.scale = positive("scale", scale)

    def __call__(self, y_true: Tensor, y_pred: Tensor, sample_weight: Tensor = None) -> Tensor:
        first, second = (ops.convert_to_tensor(y, self.dtype) for y in (y_true, y_pred))
        return super().__call__(first, second, sample_weight)

    def call(self, y_true: Tensor, y_pred: Tensor) -> Tensor:
        kept = (y_true > MASKED) & (y_pred > MASKED)
        p, q = (ops.softmax(ops.where(kept, self.scale * y, MASKED)) for y in (y_true, y_pred))
        # log P - log Q is the gap plus a constant, which drops out as P - Q sums to 0.
        return self.scale * ops.sum((p - q) * ops.where(kept, y_true - y_pred, 0.0), axis=-1)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "scale": self.scale}
