"""Saving weights in pieces, and noticing when they have been damaged."""

import itertools
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import keras
import numpy as np

from kgkeras.backend import pieces, sharding


class ChecksummedLayer(keras.layers.Layer):
    """Saves a CRC-32 beside each weight, and checks it on loading.

    The zip file has its own, but when that check fails Keras opens the file in another way,
    which from Python 3.12 on skips it.
    """

    def save_own_variables(self, store: Any) -> None:
        store["crc32"] = save_variables(self._own_variables(), store)

    def load_own_variables(self, store: Any) -> None:
        load_variables(self._own_variables(), store, self.name)

    def _own_variables(self) -> list[keras.Variable]:
        return self._trainable_variables + self._non_trainable_variables


def save_variables(
    variables: Sequence[keras.Variable], store: Any, everywhere: bool = False
) -> np.ndarray:
    """Returns their checksums. Of several processes all must call it, but as a rule one writes."""
    checksums = np.zeros(len(variables), np.uint32)
    for i, variable in enumerate(variables):
        for key, piece in zip(_keys(i), pieces.read(variable), strict=False):
            if everywhere or sharding.is_chief():
                store[key], checksums[i] = piece, _crc(piece, int(checksums[i]))
    return checksums


def load_variables(variables: Sequence[keras.Variable], store: Any, owner: str | None) -> None:
    """Changes nothing unless all weights fit, and those of an `owner` have its checksums."""
    checksums = [0] * len(variables)
    shapes: list[list[tuple[int, ...]]] = [[] for _ in variables]
    for i in range(len(variables)):
        for piece in _stored(store, i):
            checksums[i] = _crc(piece, checksums[i])
            shapes[i].append(piece.shape)
    if owner and ("crc32" not in store or list(store["crc32"]) != checksums):
        raise ValueError(
            f"The weights of {owner} are damaged (missing or wrong checksum), or another model's."
        )
    for variable, parts in zip(variables, shapes, strict=True):
        found = (sum(s[0] for s in parts), *parts[0][1:]) if len(parts) > 1 else [*parts, ""][0]
        if found != pieces.true_shape(variable):
            raise ValueError(
                f"The saved weights do not fit {variable.path}, of shape "
                f"{pieces.true_shape(variable)}. Received: {found}"
            )
    for i, variable in enumerate(variables):
        pieces.write(variable, _stored(store, i))


def _keys(variable: int) -> Iterator[str]:
    return (f"{variable}.{n}" if n else str(variable) for n in itertools.count())


def _stored(store: Any, variable: int) -> Iterator[np.ndarray]:
    keys = itertools.takewhile(store.__contains__, _keys(variable))
    return (np.asarray(store[key]) for key in keys)


def _crc(value: np.ndarray, start: int) -> int:
    return zlib.crc32(np.ascontiguousarray(value).data, start)
