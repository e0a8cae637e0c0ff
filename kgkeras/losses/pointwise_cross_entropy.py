"""Each triple as a yes-or-no decision."""

from typing import Any

import keras
from keras import ops

from kgkeras.backend import Tensor
from kgkeras.losses.base import RankingLoss, mean_over


@keras.saving.register_keras_serializable("kgkeras")
class PointwiseCrossEntropy(RankingLoss):
    """Binary cross-entropy on the logit margin + score.

    The fact counts for half of a row's loss, and the mean of its negatives for the other half.

    Args:
        margin: for a distance scorer, the distance at which a triple is as likely true as
            false. Use 0 with a dot scorer.
    """

    def __init__(self, margin: float = 6.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.margin = float(margin)

    def compare(self, positive: Tensor, negatives: Tensor) -> Tensor:
        losses = softplus(self.margin + negatives)
        return (softplus(-self.margin - positive) + self.pool(negatives, losses)) / 2

    def pool(self, negatives: Tensor, losses: Tensor) -> Tensor:
        """Reduces the negatives' losses to one per row."""
        return mean_over(negatives, losses)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "margin": self.margin}


@ops.custom_gradient
def softplus(x: Tensor) -> Any:
    """log(1 + eˣ), at half the cost of the back ends' own, as one exp serves the gradient too."""
    small = ops.exp(-ops.abs(x))

    def grad(upstream: Tensor) -> Tensor:
        return upstream * ops.where(x > 0, 1.0, small) / (1 + small)

    return ops.where(x > 0, x, 0.0) + ops.log(1 + small), grad
