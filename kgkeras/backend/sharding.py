"""Spreading the rows of tables over several devices and processes."""

import os
from typing import Any

import keras

from kgkeras.errors import positive_int, whole_number

_ROWS = "rows"
_HEARTBEAT_SECONDS = 30

# Keras's own record is per thread, and batches are made and ranked in others.
_distribution: Any = None


def distribute(
    coordinator: str | None = None, processes: int | None = None, rank: int | None = None
) -> int:
    """Spreads each later model's entity table over all devices of all processes. It needs JAX.

    ```python
    kg.distribute()  # before any model is made
    ```

    Every process must run the same script on the same facts.

    Args:
        coordinator: the `host:port` on which the process of rank 0 listens. By default that of
            `KGKERAS_COORDINATOR`. With none, only this process's devices are used.
        processes: their number. By default that of `KGKERAS_PROCESSES`, or Slurm's.
        rank: this one's place among them. By default that of `KGKERAS_RANK`, or Slurm's.

    Returns:
        This process's rank.
    """
    global _distribution
    if keras.backend.backend() != "jax":
        raise ValueError("Several devices need JAX. Run the script with KERAS_BACKEND=jax.")
    import jax

    processes = _from_environment("processes") if processes is None else processes
    rank = _from_environment("rank") if rank is None else rank
    if coordinator := coordinator or os.environ.get("KGKERAS_COORDINATOR"):
        if not coordinator.rpartition(":")[2].isdecimal():
            raise ValueError(f"The coordinator must be host:port. Received: {coordinator!r}")
        # keras.distribution.initialize would listen on every interface, and wait for minutes.
        jax.distributed.initialize(
            coordinator,
            None if processes is None else positive_int("processes", processes),
            None if rank is None else whole_number("rank", rank),
            coordinator_bind_address=coordinator,
            heartbeat_timeout_seconds=_HEARTBEAT_SECONDS,
        )
    elif (processes or int(os.environ.get("SLURM_STEP_NUM_TASKS", 1))) > 1:
        raise ValueError("Several processes need KGKERAS_COORDINATOR, the host:port of rank 0.")
    mesh = keras.distribution.DeviceMesh((1, jax.device_count()), ("batch", _ROWS))
    _distribution = keras.distribution.ModelParallel(
        layout_map=keras.distribution.LayoutMap(mesh), auto_shard_dataset=False
    )
    keras.distribution.set_distribution(_distribution)
    return jax.process_index()


def _from_environment(name: str) -> Any:
    text = os.environ.get(f"KGKERAS_{name.upper()}") or None
    return int(text) if text and text.isdecimal() else text


def is_on() -> bool:
    return _distribution is not None


def shards() -> int:
    return _distribution.device_mesh.shape[1] if is_on() else 1


def processes() -> int:
    return _distribution.num_processes if is_on() else 1


def is_chief() -> bool:
    return not is_on() or _rank() == 0


def _rank() -> int:
    import jax

    return jax.process_index()


def layout(axes: int) -> Any:
    """That of an array whose rows are spread out. With no axes, every device has a copy."""
    names = [_ROWS, *[None] * axes][:axes]
    return keras.distribution.TensorLayout(names, _distribution.device_mesh) if is_on() else None


def is_sharded(variable: keras.Variable) -> bool:
    return _ROWS in getattr(variable._layout, "axes", ())


def threads(wanted: int) -> int:
    """All devices must run their functions in one order."""
    return 1 if is_on() else wanted


def barrier() -> None:
    if processes() > 1:
        from jax.experimental import multihost_utils

        multihost_utils.sync_global_devices("kgkeras")


def refuse(what: str) -> None:
    if is_on():
        raise ValueError(f"{what} cannot be spread over devices. Leave out kg.distribute().")
