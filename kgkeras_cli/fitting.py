"""How `kgkeras train` runs `fit`: for how long, when it validates, and what it prints."""

import time
from typing import Any

import keras
import numpy as np

import kgkeras as kg
from kgkeras.models.defaults import epochs_for

_CHECKS = 10
_PATIENCE = 5
_MOST_VALIDATION_FACTS = 10_000
_STEPS_WORTH_A_BAR = 1000


class _KeepBest(keras.callbacks.EarlyStopping):
    """Early stopping that counts only the epochs that were validated, and prints those."""

    def __init__(self, checked: list[int]) -> None:
        super().__init__("val_mrr", patience=_PATIENCE, restore_best_weights=True)
        self._checked = checked
        self._start = time.perf_counter()

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if epoch + 1 not in self._checked:
            return
        values = [f"{name} {logs[name]:.4f}" for name in ("loss", "val_mrr") if name in logs]
        elapsed = f"{time.perf_counter() - self._start:.0f} s"
        print(f"epoch {epoch + 1}/{self._checked[-1]}", *values, elapsed, sep="  ", flush=True)
        if "val_mrr" in logs:
            super().on_epoch_end(epoch, logs)
        else:
            self.best_epoch = epoch


def fit_until_best(model: kg.models.LinkPredictor, valid: kg.Graph, epochs: int | None) -> int:
    """Trains, leaves the model with its best validated weights, and returns their epoch."""
    sampler = model.default_sampler(model.knowledge.graph(model.knowledge.training))
    epochs = epochs or epochs_for(sampler)
    if len(valid) > _MOST_VALIDATION_FACTS:
        print(f"Validating on {_MOST_VALIDATION_FACTS:,} random validation facts.")
        rng = np.random.default_rng(model.seed)
        valid = valid.with_ids(rng.choice(valid.ids, _MOST_VALIDATION_FACTS, replace=False))
    checked = sorted({-(-epochs * (i + 1) // _CHECKS) for i in range(_CHECKS)})
    keep_best = _KeepBest(checked)
    model.fit(
        sampler,
        epochs=epochs,
        validation_data=valid if len(valid) else None,
        validation_freq=checked,
        callbacks=[keep_best],
        verbose=int(len(sampler) >= _STEPS_WORTH_A_BAR),
    )
    return keep_best.best_epoch + 1
