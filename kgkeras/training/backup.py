"""Going on with a run that was killed, and keeping its best weights."""

import contextlib
import math
import os
import tempfile
import time
from pathlib import Path
from typing import Any, Self

import keras

from kgkeras import backend
from kgkeras.training.callbacks import Feeder, Logs
from kgkeras.training.snapshots import Snapshots

_PATIENCE = 5
_TRAINING_PER_BACKUP = 20  # In time.


class Backup(keras.callbacks.Callback):
    """Stands in for Keras's `BackupAndRestore`, whose files a kill can leave half written.

    Args:
        folder: where the backups go.
        steps: how many lie between two backups. By default, those of an epoch.
        delete: whether a run that ends removes them.
        pause: if given, a backup is due after this many seconds, or more where it is slow.
    """

    def __init__(
        self, folder: Any, steps: int | None = None, delete: bool = True, pause: float | None = None
    ) -> None:
        super().__init__()
        self.folder, self._steps, self._delete, self._pause = Path(folder), steps, delete, pause
        self.runs, self.best = (Snapshots(self.folder, name) for name in ("run", "best"))
        self._start = time.monotonic()
        self._due = self._start + (pause or 0)

    @classmethod
    def in_place_of(cls, callback: Any) -> Self | Any:
        """A backup in Keras's own format is left to Keras."""
        if type(callback) is not keras.callbacks.BackupAndRestore:
            return callback
        if os.path.exists(os.path.join(callback.backup_dir, "latest.weights.h5")):
            return callback
        steps = None if callback.save_freq == "epoch" else callback.save_freq
        return cls(callback.backup_dir, steps, callback.delete_checkpoint)

    def resume(self, model: keras.Model, feeder: Feeder, identity: str) -> int | None:
        """Restores the last backup, if there is one, and returns the epoch to go on with."""
        self.set_model(model)
        self._feeder, self._identity = feeder, identity
        if (note := self.runs.note()) is None:
            self.best.clear()
            return None
        if note["identity"] != identity:
            raise ValueError(
                f"{self.folder} holds the backup of another run: {note['identity']}. This one is: "
                f"{identity}. Delete that folder, or go back to those facts and settings."
            )
        self.runs.restore(self._variables())
        feeder.skip = note["step"]
        return note["epoch"]

    def save(self, epoch: int, step: int) -> None:
        start = time.monotonic()
        backend.sync(self.model)
        note = {"identity": self._identity, "epoch": epoch, "step": step}
        self.runs.save(self._variables(), note)
        if self._pause is not None:
            now = time.monotonic()
            self._due = now + max(self._pause, _TRAINING_PER_BACKUP * (now - start))

    def save_if_worthwhile(self) -> None:
        if self.runs.note() or time.monotonic() >= self._start + (self._pause or 0):
            self.save(*self._feeder.position())

    def remove(self) -> None:
        self.runs.clear()
        self.best.clear()
        with contextlib.suppress(OSError):
            self.folder.rmdir()

    def on_train_batch_end(self, batch: int, logs: Logs = None) -> None:
        if not logs:  # The step was taken before the backup.
            return
        epoch, step = self._feeder.position()
        count = epoch * self.params["steps"] + step
        counted = self._steps and count % self._steps < self.model.steps_per_execution
        if counted or (self._pause is not None and time.monotonic() >= self._due):
            self.save(epoch, step)

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        if self._steps is None and self._pause is None and not self.model.stop_training:
            self.save(epoch + 1, 0)

    def on_train_end(self, logs: Logs = None) -> None:
        if self._delete and self.params["epochs"]:  # A run of no epochs only reads the backup.
            self.remove()

    def _variables(self) -> list[keras.Variable]:
        metrics = set(map(id, self.model.metrics_variables))
        own = [variable for variable in self.model.variables if id(variable) not in metrics]
        return [*own, *self.model.optimizer.variables]


class KeepBest(keras.callbacks.Callback):
    """Stops after five validations without gain, and restores the weights with the best MRR.

    They wait on disk, in the backup if there is one, as memory may not hold a second table.

    Attributes:
        epoch: that of the best weights, counted from 1. It is 0 before any validation.
    """

    def __init__(self, checked: list[int], backup: Backup | None) -> None:
        super().__init__()
        self._checked, self._scratch = checked, None
        if backup:
            self._best = backup.best
        else:
            self._scratch = tempfile.TemporaryDirectory(prefix="kgkeras-")
            self._best = Snapshots(Path(self._scratch.name), "best", private=True)
        note = self._best.note() or {"epoch": 0, "mrr": -math.inf}
        self.epoch, self._mrr = note["epoch"], note["mrr"]
        self._is_current = False

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        self._is_current = False

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        if not logs or "val_mrr" not in logs:
            return
        if logs["val_mrr"] > self._mrr:
            self.epoch, self._mrr, self._is_current = epoch + 1, float(logs["val_mrr"]), True
            if self._scratch is None or self.epoch < self._checked[-1]:
                self._best.save(self.model.weights, {"epoch": self.epoch, "mrr": self._mrr})
        elif sum(self.epoch < n <= epoch + 1 for n in self._checked) >= _PATIENCE:
            self.model.stop_training = True

    def on_train_end(self, logs: Logs = None) -> None:
        if self.epoch and not self._is_current:
            self._best.restore(self.model.weights)

    def close(self) -> None:
        if self._scratch:
            self._scratch.cleanup()
