"""How `kgkeras train` runs `fit`, and what it prints meanwhile."""

import time
from typing import Any

import keras

import kgkeras as kg
from kgkeras.models.schedule import MOST_VALIDATION_FACTS, checked_epochs
from kgkeras.models.trainable import TrainableModel
from kgkeras.sampling import NegativeSampler
from kgkeras_cli.arguments import SAMPLERS

_SAMPLERS = {name.lower(): getattr(kg.sampling, f"{name}Sampler") for name in SAMPLERS.split()}
_STEPS_WORTH_A_BAR = 1000


class _Report(keras.callbacks.Callback):
    """Prints ten of the epochs, and notes the one whose weights `fit` keeps."""

    def on_train_begin(self, logs: Any = None) -> None:
        self._start = time.perf_counter()
        self._best = 0.0

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        epochs = self.params["epochs"]
        if epoch + 1 not in checked_epochs(epochs):
            return
        values = [f"{name} {logs[name]:.4f}" for name in ("loss", "val_mrr") if name in logs]
        elapsed = f"{time.perf_counter() - self._start:.0f} s"
        print(f"epoch {epoch + 1}/{epochs}", *values, elapsed, sep="  ", flush=True)
        if (merit := logs.get("val_mrr", epoch + 1)) > self._best:
            self._best, self.kept = merit, epoch + 1


def sampler_for(
    model: TrainableModel,
    train: kg.Graph,
    names: list[str] | None,
    types: str | None,
    false: kg.Graph | None,
) -> NegativeSampler:
    """Returns the model's own sampler, or a mixture of those that the options ask for."""
    kinds = [_SAMPLERS[name] for name in names or ()]
    ranges = [kind for kind in kinds if issubclass(kind, kg.sampling.RangeSampler)]
    if types and not ranges:
        raise ValueError("--types needs --sampler range or --sampler cooccurrence.")
    parts = [
        model.default_sampler(train, None, kind, **{"types": types} if kind in ranges else {})
        for kind in kinds or [None]
    ]
    if false is not None:
        kind = kg.sampling.KnownNegativeSampler
        parts.append(model.default_sampler(train, kind=kind, false_triples=false))
    return parts[0] if len(parts) == 1 else kg.sampling.MixtureSampler(parts)


def fit_until_best(model: TrainableModel, sampler: NegativeSampler, valid: kg.Graph) -> int:
    """Trains, leaves the model with its best validated weights, and returns their epoch."""
    report = _Report()
    verbose = int(len(sampler) >= _STEPS_WORTH_A_BAR)
    if len(valid) > MOST_VALIDATION_FACTS:
        print(f"Validating on {MOST_VALIDATION_FACTS:,} random validation facts.")
    if not verbose:  # Otherwise `fit` says it.
        print(model.describe(sampler))
    validation = valid if len(valid) else None
    model.fit(sampler, validation_data=validation, callbacks=[report], verbose=verbose)
    return report.kept
