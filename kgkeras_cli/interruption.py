"""Where `kgkeras train` saves, and what Ctrl-C and a kill leave behind."""

import contextlib
import itertools
import os
import signal
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock
import keras

from kgkeras.training.backup import Backup
from kgkeras.training.callbacks import Stopped

_SECONDS_BETWEEN_BACKUPS = 30


def backup_for(out: Path) -> Backup:
    return Backup(f"{out}.backup", delete=False, pause=_SECONDS_BETWEEN_BACKUPS)


@contextlib.contextmanager
def claimed_output(given: str | None, resume: bool) -> Iterator[Path]:
    """Settles where the model goes before training, and keeps other runs from going there too."""
    for name in _default_names(resume) if given is None else [given]:
        out = _checked(name)
        lock = filelock.FileLock(out.with_name(f".{out.name}.lock"), blocking=False)
        with contextlib.suppress(filelock.Timeout):
            lock.acquire()
            break
    else:
        raise ValueError(f"Another run is training {given}. Choose another --out.")
    try:
        if _has_backup(name) and not resume:
            raise ValueError(f"{out}.backup holds an unfinished run. Add --resume, or delete it.")
        if resume and not _has_backup(name):
            print(f"There is no backup of {out}, so this run starts from the beginning.")
        yield out
    finally:
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)


def _default_names(resume: bool) -> Iterator[str]:
    def names() -> Iterator[str]:
        return (f"model-{i}.keras" if i > 1 else "model.keras" for i in itertools.count(1))

    def is_taken(name: str) -> bool:
        return os.path.lexists(name) or _has_backup(name)

    if resume:
        yield from filter(_has_backup, reversed(list(itertools.takewhile(is_taken, names()))))
    yield from itertools.filterfalse(is_taken, names())


def _checked(given: str) -> Path:
    out = Path(given)
    if out.suffix != ".keras" or out.is_dir():
        raise ValueError(f"--out must name a file that ends in .keras. Received: {given}")
    if not (out.parent.is_dir() and os.access(out.parent, os.W_OK)):
        raise ValueError(f"Cannot write {out}: the folder {out.parent} is missing or read-only.")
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
