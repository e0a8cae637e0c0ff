"""The callbacks that every `fit` gets, and the adjustment of the user's own."""

import math
from collections.abc import Iterable
from typing import Any

import keras
import numpy as np

from kgkeras.errors import NotFiniteError
from kgkeras.training.feed import Feed

Logs = dict[str, Any] | None

DIVERGED_ADVICE = "Build the model again and train it with a lower learning rate."


class Feeder(keras.callbacks.Callback):
    """Opens each epoch's run of batches.

    They follow the optimizer's step count, so a second `fit`, or one that resumes from a
    backup, goes on with the batches that an unbroken run would have seen.
    """

    def __init__(self, feed: Feed, steps_per_epoch: int, epochs: int) -> None:
        super().__init__()
        self._feed = feed
        self._steps = steps_per_epoch
        self._epochs = epochs
        self.batches = feed.run(0, np.empty(0))

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        progress = (epoch + np.arange(self._steps) / self._steps) / self._epochs
        self.batches = self._feed.run(int(self.model.optimizer.iterations), progress)


class DivergenceGuard(keras.callbacks.Callback):
    """Ends a run with an error at the first loss that is not finite."""

    def __init__(self) -> None:
        super().__init__()
        self._epoch = 0

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        self._epoch = epoch

    def on_train_batch_end(self, batch: int, logs: Logs = None) -> None:
        if logs and not math.isfinite(logs["loss"]):
            raise NotFiniteError(
                f"Training diverged: the loss is {logs['loss']} (NaN or infinite) in epoch "
                f"{self._epoch + 1}, step {batch + 1}. {DIVERGED_ADVICE}"
            )


def aim_monitors(callbacks: Iterable[keras.callbacks.Callback], modes: dict[str, str]) -> None:
    """Tells callbacks such as `EarlyStopping` which way each validation metric improves.

    There is no validation loss, so Keras's default monitor becomes `val_mrr`.
    """
    for callback in callbacks:
        if not (hasattr(callback, "monitor") and hasattr(callback, "mode")):
            continue
        if callback.monitor == "val_loss":
            callback.monitor, callback.mode = "val_mrr", "auto"
        if callback.mode == "auto":
            callback.mode = modes.get(callback.monitor.removeprefix("val_"), "auto")
