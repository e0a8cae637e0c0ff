"""Copies of variables on disk, each whole or absent, whenever the process is killed."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import h5py
import keras

from kgkeras.atomic import flush
from kgkeras.backend import checkpoints, sharding
from kgkeras.layers.checksummed import load_variables, save_variables

_NOTE, _WEIGHTS, _SHARDS = "note.json", "weights.h5", "shards"


class Snapshots:
    """A series of folders `name-0`, `name-1` and so on, of which only the last is kept.

    Args:
        folder: where they are. Nothing else in it is touched.
        name: that of the series.
        private: whether the folder is this process's own, and need not outlast it. Otherwise
            all processes share it, and each writes its own shards.
    """

    def __init__(self, folder: Path, name: str, private: bool = False) -> None:
        self._folder, self._name, self._private = folder.resolve(), name, private
        self._draft = self._folder / f"{name}.draft"

    def note(self) -> dict[str, Any] | None:
        """Returns what was saved with the last one, if there is one."""
        found = self._numbers()
        return json.loads((self._path(found[-1]) / _NOTE).read_bytes()) if found else None

    def save(self, variables: Sequence[keras.Variable], note: dict[str, Any]) -> None:
        draft, earlier = self._draft, self._numbers()
        if self._is_keeper:
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(parents=True)
        sharding.barrier()
        if sharding.is_on() and not self._private:
            checkpoints.save(draft / _SHARDS, variables)
        else:
            with h5py.File(draft / _WEIGHTS, "w") as store:
                store["crc32"] = save_variables(variables, store, everywhere=True)
        if self._is_keeper:
            (draft / _NOTE).write_text(json.dumps(note), encoding="ascii")
            if not self._private:
                flush(draft)
            draft.rename(self._path(max(earlier, default=-1) + 1))
            self._remove(earlier)
        sharding.barrier()

    def restore(self, variables: Sequence[keras.Variable]) -> None:
        path = self._path(self._numbers()[-1])
        if (path / _SHARDS).exists():
            checkpoints.restore(path / _SHARDS, variables)
        else:
            with h5py.File(path / _WEIGHTS, "r") as store:
                load_variables(variables, store, str(path))

    def clear(self) -> None:
        sharding.barrier()
        if self._is_keeper:
            self._remove(self._numbers())
            shutil.rmtree(self._draft, ignore_errors=True)
        sharding.barrier()

    @property
    def _is_keeper(self) -> bool:
        return self._private or sharding.is_chief()

    def _remove(self, numbers: list[int]) -> None:
        for number in numbers:  # Renamed first, so that no half of one is left under its name.
            shutil.rmtree(self._draft, ignore_errors=True)
            shutil.rmtree(self._path(number).rename(self._draft))

    def _numbers(self) -> list[int]:
        names = (path.parent.name for path in self._folder.glob(f"{self._name}-*/{_NOTE}"))
        endings = (name.removeprefix(f"{self._name}-") for name in names)
        return sorted(int(ending) for ending in endings if ending.isdecimal())

    def _path(self, number: int) -> Path:
        return self._folder / f"{self._name}-{number}"
