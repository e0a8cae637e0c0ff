"""The callbacks that every `fit` gets, and the adjustment of the user's own."""

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import Any

import keras
import numpy as np

from kgkeras.errors import NotFiniteError
from kgkeras.sampling.base import Batch
from kgkeras.training.feed import Feed

Logs = dict[str, Any] | None

DIVERGED_ADVICE = "Build the model again and train it with a lower learning rate."


class Feeder(keras.callbacks.Callback):
    """Opens each epoch's run of batches.

    They follow the optimizer's step count, so a second `fit`, or one that resumes from a
    backup, goes on with the batches that an unbroken run would have seen.

    Attributes:
        skip: how many steps of the next epoch were taken before a backup.
        validated: the epochs so far that had validation metrics, counted from 1.
    """

    def __init__(self, feed: Feed, steps_per_epoch: int, epochs: int) -> None:
        super().__init__()
        self._feed = feed
        self._steps = steps_per_epoch
        self._epochs = epochs
        self.batches = feed.run(0, np.empty(0))
        self.epoch = self.skip = self._done = 0
        self.validated: list[int] = []

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        progress = (epoch + np.arange(self.skip, self._steps) / self._steps) / self._epochs
        self.batches = self._feed.run(int(self.model.optimizer.iterations), progress)
        self.epoch, self._done, self._ticks, self.skip = epoch, self.skip, 0, 0

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        self.validated += [epoch + 1] * ("val_mrr" in (logs or {}))

    def take(self, count: int) -> Iterator[Batch]:
        """Returns the batches of the next steps, less those that a backup has behind it."""
        self._ticks = min(self._ticks + count, self._steps)
        count, self._done = max(self._ticks - self._done, 0), max(self._ticks, self._done)
        return itertools.islice(self.batches, count)

    def position(self) -> tuple[int, int]:
        """Returns the epoch, and how many of its steps are done."""
        return self.epoch, self._done


class Stopped(KeyboardInterrupt):
    """Raised by a callback between two steps, to end a run with its best weights so far."""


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
