"""Reading and writing a variable in pieces, so that a large table is never copied whole."""

import math
from collections.abc import Iterable, Iterator

import keras
import numpy as np

from kgkeras import backend
from kgkeras.backend import sharding
from kgkeras.progress import if_slow

_NUMBERS = 1 << 23


def true_shape(variable: keras.Variable) -> tuple[int, ...]:
    """Leaves out the rows that make a table's shards equal."""
    shape = tuple(variable.shape)
    return (variable.true_rows, *shape[1:]) if hasattr(variable, "true_rows") else shape


def spans(shape: tuple[int, ...], title: str) -> Iterator[np.ndarray]:
    """Yields the row numbers of each piece."""
    height = max(_NUMBERS // max(math.prod(shape[1:]), 1), 1)
    for start in if_slow(range(0, shape[0], height), title):
        yield np.arange(start, min(start + height, shape[0]), dtype=np.int32)


def is_large(shape: tuple[int, ...]) -> bool:
    return math.prod(shape) > _NUMBERS


def read(variable: keras.Variable) -> Iterator[np.ndarray]:
    shape = true_shape(variable)
    if is_large(shape) or sharding.is_sharded(variable):
        for rows in spans(shape, "Copying weights"):
            yield np.asarray(backend.take_rows(variable, rows))
    else:
        yield np.asarray(variable)


def write(
    variable: keras.Variable, pieces: Iterable[np.ndarray], places: np.ndarray | None = None
) -> None:
    """The pieces' rows go to `places`, or else to the top of the variable."""
    put, start = None, 0
    for piece in pieces:
        if places is None and piece.shape == tuple(variable.shape):
            variable.assign(piece)
            continue
        put = put or backend.row_writer(variable)
        rows = np.arange(start, start := start + len(piece))
        put((rows if places is None else places[rows]).astype(np.int32), piece)
