"""Refusing what cannot fit in memory, before it is allocated."""

import math

import keras
import numpy as np

from kgkeras.backend import sharding
from kgkeras.backend.memory import memory_limit
from kgkeras.training.row_optimizer import state_bytes

_GB = 1e9


def check_tables(entities: tuple[int, int], relations: tuple[int, int], dtype: str) -> None:
    """Takes the two tables' shapes, and the type of the first."""
    needed = math.prod(entities) * np.dtype(dtype).itemsize + 4 * math.prod(relations)
    _require(needed, f"The tables of {entities[0]:,} entities at width {entities[1]:,}")


def check_state(optimizer: keras.optimizers.Optimizer, tables: list[keras.Variable]) -> None:
    held = sum(math.prod(table.shape) * np.dtype(table.dtype).itemsize for table in tables)
    if held >= _GB / 10:
        what = f"The tables and the state of {type(optimizer).__name__}"
        advice = "kg.optimizers.RowwiseAdagrad has almost no state. "
        _require(held + state_bytes(optimizer, tables), what, advice)


def _require(needed: float, what: str, advice: str = "") -> None:
    room = memory_limit() * sharding.processes()
    if needed > room:
        raise MemoryError(
            f"{what} would take {needed / _GB:,.1f} GB, and there are {room / _GB:,.1f} GB of "
            f'memory. {advice}Choose a smaller `dim`, pass table_dtype="float16", or spread the '
            "table over more machines with kg.distribute()."
        )
