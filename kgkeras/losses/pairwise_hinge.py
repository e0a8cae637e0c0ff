"""The loss of classic TransE."""

from typing import Any

import keras
from keras import ops

from kgkeras.backend import Tensor
from kgkeras.errors import non_negative
from kgkeras.losses.base import RankingLoss, mean_over


@keras.saving.register_keras_serializable("kgkeras")
class PairwiseHinge(RankingLoss):
    """The mean over negatives of max(0, margin + negative - positive).

    Args:
        margin: by how much a fact should outscore a negative.
        alpha: above 0, the negatives are weighted as in `SelfAdversarial`.
    """

    def __init__(self, margin: float = 1.0, alpha: float = 0.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.margin = non_negative("margin", margin)
        self.alpha = non_negative("alpha", alpha)

    def compare(self, positive: Tensor, negatives: Tensor) -> Tensor:
        excess = self.margin + negatives - positive[..., None]
        return mean_over(negatives, ops.where(excess <= 0, 0.0, excess), self.alpha)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "margin": self.margin, "alpha": self.alpha}
