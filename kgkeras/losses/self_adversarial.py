"""Self-adversarial negative weights (Sun et al., 2019)."""

from typing import Any

import keras

from kgkeras.backend import Tensor
from kgkeras.errors import non_negative
from kgkeras.losses.base import mean_over
from kgkeras.losses.pointwise_cross_entropy import PointwiseCrossEntropy


@keras.saving.register_keras_serializable("kgkeras")
class SelfAdversarial(PointwiseCrossEntropy):
    """`PointwiseCrossEntropy`, with each negative weighted by softmax(alpha · score).

    No gradient flows through the weights.

    Args:
        margin: as in `PointwiseCrossEntropy`.
        alpha: how much the high-scoring negatives are stressed. At 0 all count alike.
    """

    def __init__(self, margin: float = 6.0, alpha: float = 2.0, **kwargs: Any) -> None:
        super().__init__(margin, **kwargs)
        self.alpha = non_negative("alpha", alpha)

    def pool(self, negatives: Tensor, losses: Tensor) -> Tensor:
        return mean_over(negatives, losses, self.alpha)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "alpha": self.alpha}
