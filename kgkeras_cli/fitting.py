"""How `kgkeras train` runs `fit`, and what it prints meanwhile."""

import time
from pathlib import Path
from typing import Any

import keras

import kgkeras as kg
from kgkeras.models.schedule import MOST_VALIDATION_FACTS, checked_epochs
from kgkeras.models.stored import StoredModel
from kgkeras.sampling import NegativeSampler
from kgkeras.training.callbacks import Stopped
from kgkeras_cli import interruption
from kgkeras_cli.arguments import SAMPLERS

_SAMPLERS = {name.lower(): getattr(kg.sampling, f"{name}Sampler") for name in SAMPLERS.split()}
_STEPS_WORTH_A_BAR = 1000


class _Report(keras.callbacks.Callback):
    """Prints ten of the epochs."""

    def on_train_begin(self, logs: Any = None) -> None:
        self._start = time.perf_counter()

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        epochs = self.params["epochs"]
        if epoch + 1 not in checked_epochs(epochs):
            return
        values = [f"{name} {logs[name]:.4f}" for name in ("loss", "val_mrr") if name in logs]
        elapsed = f"{time.perf_counter() - self._start:.0f} s"
        print(f"epoch {epoch + 1}/{epochs}", *values, elapsed, sep="  ", flush=True)


def sampler_for(
    model: StoredModel,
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


def fit_and_save(model: StoredModel, sampler: NegativeSampler, valid: kg.Graph, out: Path) -> int:
    """Trains, saves the best validated weights, and returns their epoch."""
    verbose = int(len(sampler) >= _STEPS_WORTH_A_BAR)
    if len(valid) > MOST_VALIDATION_FACTS:
        print(f"Validating on at most {MOST_VALIDATION_FACTS:,} random validation facts.")
    if not verbose:  # Otherwise `fit` says it.
        print(model.describe(sampler), flush=True)
    backup = interruption.backup_for(out)
    with interruption.deferring_ctrl_c() as stopper:
        options: dict[str, Any] = {"callbacks": [_Report(), backup, stopper], "verbose": verbose}
        try:
            history = model.fit(sampler, validation_data=valid if len(valid) else None, **options)
        except Stopped:
            model.save(out := interruption.spare_path(out))
            print(f"Saved the best model so far as {out}.")
            if backup.runs.note():
                print("To go on, run the same command with --resume.")
            else:
                backup.remove()
            raise
        except kg.errors.NotFiniteError:
            backup.remove()
            raise
        model.save(out)
    backup.remove()
    return history.kept_epoch
