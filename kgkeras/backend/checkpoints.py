"""Orbax checkpoints, in which each process writes and reads only its own shards."""

from collections.abc import Sequence
from pathlib import Path

import keras

from kgkeras.errors import import_extra


def save(folder: Path, variables: Sequence[keras.Variable]) -> None:
    orbax = import_extra("orbax.checkpoint", "distributed")
    with orbax.StandardCheckpointer() as checkpointer:
        checkpointer.save(folder, {str(i): variable.value for i, variable in enumerate(variables)})


def restore(folder: Path, variables: Sequence[keras.Variable]) -> None:
    """The number of shards may have changed, and so the rows that make them equal."""
    if keras.backend.backend() != "jax":
        raise ValueError(f"{folder} is a sharded backup. Resume it with KERAS_BACKEND=jax.")
    import jax

    orbax = import_extra("orbax.checkpoint", "distributed")
    wanted = {}
    for i, variable in enumerate(variables):
        old = variable.value
        wanted[str(i)] = jax.ShapeDtypeStruct(old.shape, old.dtype, sharding=old.sharding)
    with orbax.StandardCheckpointer() as checkpointer:
        values = checkpointer.restore(folder, wanted, strict=False)
    for i, variable in enumerate(variables):
        variable.assign(values[str(i)])
