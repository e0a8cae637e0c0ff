"""Where `kgkeras train` saves, and what Ctrl-C and a kill leave behind."""

import contextlib
import itertools
import os
import signal
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import keras

from kgkeras.training.backup import Backup
from kgkeras.training.callbacks import Stopped

_SECONDS_BETWEEN_BACKUPS = 30


def backup_for(out: Path) -> Backup:
    return Backup(f"{out}.backup", delete=False, pause=_SECONDS_BETWEEN_BACKUPS)


def output_path(given: str | None, resume: bool) -> Path:
    """Settles where the model goes before training, so that no run is lost to a typing slip."""
    if given is None:
        names = itertools.chain(["model.keras"], (f"model-{i}.keras" for i in itertools.count(2)))
        taken = list(itertools.takewhile(lambda n: os.path.lexists(n) or _has_backup(n), names))
        free = f"model-{len(taken) + 1}.keras" if taken else "model.keras"
        given = [free, *filter(_has_backup, taken)][-1] if resume else free
    out = Path(given)
    if out.suffix != ".keras" or out.is_dir():
        raise ValueError(f"--out must name a file that ends in .keras. Received: {given}")
    if not (out.parent.is_dir() and os.access(out.parent, os.W_OK)):
        raise ValueError(f"Cannot write {out}: the folder {out.parent} is missing or read-only.")
    if _has_backup(given) and not resume:
        raise ValueError(f"{out}.backup holds an unfinished run. Add --resume, or delete it.")
    if resume and not _has_backup(given):
        print(f"There is no backup of {out}, so this run starts from the beginning.")
    return out


def spare_path(out: Path) -> Path:
    """An unfinished model never replaces a file."""
    numbered = (out.with_suffix(f".interrupted-{i}.keras") for i in itertools.count(1))
    return next(path for path in itertools.chain([out], numbered) if not os.path.lexists(path))


def _has_backup(name: str) -> bool:
    return backup_for(Path(name)).runs.note() is not None


@contextlib.contextmanager
def deferring_ctrl_c() -> Iterator[keras.callbacks.Callback]:
    """Yields a callback that ends the run between two steps. A second Ctrl-C acts at once."""
    pressed = threading.Event()

    def note(*_: Any) -> None:
        pressed.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def stop(batch: int, logs: Any = None) -> None:
        if pressed.is_set():
            raise Stopped

    before = signal.signal(signal.SIGINT, note)
    try:
        yield keras.callbacks.LambdaCallback(on_train_batch_end=stop)
    finally:
        signal.signal(signal.SIGINT, before)
