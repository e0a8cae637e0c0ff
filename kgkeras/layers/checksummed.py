"""A layer that notices when its saved weights have been damaged."""

import zlib
from typing import Any

import keras
import numpy as np


class ChecksummedLayer(keras.layers.Layer):
    """Saves a CRC-32 beside each weight, and checks it on loading.

    The zip file has its own, but when that check fails Keras opens the file in another way,
    which from Python 3.12 on skips it.
    """

    def save_own_variables(self, store: Any) -> None:
        values = [np.asarray(variable) for variable in self._own_variables()]
        for i, value in enumerate(values):
            store[str(i)] = value
        store["crc32"] = np.array([_crc(value) for value in values], np.uint32)

    def load_own_variables(self, store: Any) -> None:
        variables = self._own_variables()
        found = store.keys()
        values = [np.asarray(store[str(i)]) for i in range(len(variables)) if str(i) in found]
        checksums = list(store["crc32"]) if "crc32" in found else None
        if len(values) != len(variables) or list(map(_crc, values)) != checksums:
            raise ValueError(f"The weights of {self.name} are damaged: missing or wrong checksum.")
        for variable, value in zip(variables, values, strict=True):
            variable.assign(value)

    def _own_variables(self) -> list[keras.Variable]:
        return self._trainable_variables + self._non_trainable_variables


def _crc(value: np.ndarray) -> int:
    return zlib.crc32(np.ascontiguousarray(value).data)
