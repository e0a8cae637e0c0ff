"""The base class of the losses."""

import keras
from keras import ops

from kgkeras.backend import Tensor

# Finite, so that a row with no negative left gives no NaN.
MASKED = -1e30


class RankingLoss(keras.losses.Loss):
    """A loss on rows of scores, each with one true fact. A subclass writes `compare`.

    ```python
    kg.losses.SampledSoftmax()(y_true=[[1, 0, 0]], y_pred=[[2.0, 0.5, kg.losses.MASKED]])
    ```

    `y_pred` is (batch, candidates), and `y_true` has a 1 at each row's true fact. A score of
    `MASKED` stands for no candidate. Training passes `y_pred` already cut into a pair
    `(positive, negatives)`, and then `y_true` is not read.
    """

    def compare(self, positive: Tensor, negatives: Tensor) -> Tensor:
        """Returns each row's loss, given scores shaped (batch,) and (batch, negatives)."""
        raise NotImplementedError

    def __call__(self, y_true: Tensor, y_pred: Tensor, sample_weight: Tensor = None) -> Tensor:
        if not isinstance(y_pred, tuple):
            y_true, y_pred = (ops.convert_to_tensor(y, self.dtype) for y in (y_true, y_pred))
        return super().__call__(y_true, y_pred, sample_weight)

    def call(self, y_true: Tensor, y_pred: Tensor) -> Tensor:
        if isinstance(y_pred, tuple):
            return self.compare(*y_pred)
        positive = ops.sum(ops.where(y_true > 0, y_pred, 0.0), axis=-1)
        return self.compare(positive, ops.where(y_true > 0, MASKED, y_pred))


def mean_over(negatives: Tensor, losses: Tensor, alpha: float = 0.0) -> Tensor:
    """Averages each row's losses, which are 0 where masked, by softmax(alpha · negatives)."""
    scores = ops.stop_gradient(negatives)
    if alpha:
        weights = ops.exp(alpha * (scores - ops.max(scores, axis=-1, keepdims=True)))
    else:
        weights = ops.cast(scores > MASKED, losses.dtype)
    return ops.sum(weights * losses, axis=-1) / ops.maximum(ops.sum(weights, axis=-1), 1.0)
