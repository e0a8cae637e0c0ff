"""The JAX back end: stateful code runs inside `keras.StatelessScope`."""

from collections.abc import Callable, Sequence
from itertools import chain
from types import SimpleNamespace
from typing import Any

import jax
import keras
import numpy as np

from kgkeras.backend import sharding


class Trainer(keras.Model):
    _live: SimpleNamespace

    def train_step(self, state: Any, data: Any) -> tuple[dict[str, Any], Any]:
        groups = self._groups()
        mapping = zip(keras.tree.flatten(groups), keras.tree.flatten(state), strict=True)
        with keras.StatelessScope(list(mapping)) as scope:
            logs = self.update(data)
        return logs, tuple([scope.get_current_value(v) for v in group] for group in groups)

    def _groups(self) -> tuple[list[keras.Variable], ...]:
        return (
            self.trainable_variables,
            self.non_trainable_variables,
            self.optimizer.variables,
            self.metrics_variables,
        )

    def make_train_function(self, force: bool = False) -> None:
        if self.train_function is not None and not force:  # type: ignore[has-type]
            return
        step = self.train_step
        if self.jit_compile:
            places = tuple([_place(v) for v in group] for group in self._groups())
            step = jax.jit(step, donate_argnums=0, out_shardings=(_place(), places))
        self.compiled_step = step

        def train_function(state: Any, ticks: Any) -> tuple[dict[str, Any], Any]:
            logs: dict[str, Any] = {}
            self._live.weights = state[:2]
            for batch in self.next_batches():
                logs, state = step(state, batch)
                self._live.weights = state[:2]
            self._live.weights = None
            return logs, state

        self._live = SimpleNamespace()  # Keras would track a tuple that is an attribute.
        self.train_function = train_function

    def expose_weights(self) -> None:
        variables = (*self.trainable_variables, *self.non_trainable_variables)
        for variable, value in zip(variables, chain(*self._live.weights), strict=True):
            variable.assign(value)


class _Ticks(keras.utils.PyDataset):
    def __init__(self, steps: int) -> None:
        super().__init__()
        self._steps = steps

    def __len__(self) -> int:
        return self._steps

    def __getitem__(self, index: int) -> np.ndarray:
        return np.zeros(1, np.float32)


def ticks(steps: int) -> Any:
    return _Ticks(steps)


def to_device(batch: dict[str, Any]) -> dict[str, Any]:
    # On a CPU a compiled function takes NumPy arrays faster than they can be put.
    return batch if jax.default_backend() == "cpu" or sharding.is_on() else jax.device_put(batch)


def on_one_cpu() -> bool:
    return jax.default_backend() == "cpu" and not sharding.is_on()


def sync(model: keras.Model) -> None:
    model.jax_state_sync()


def compile_function(
    function: Callable[..., Any], variables: Sequence[keras.Variable]
) -> Callable[..., Any]:
    pure = _pure(function, variables)
    return lambda *args: pure([variable.value for variable in variables], *args)


def as_tensorflow(
    function: Callable[..., Any], variables: Sequence[keras.Variable]
) -> tuple[Callable[..., Any], list[Any]]:
    import tensorflow as tf
    from jax.experimental import jax2tf

    values = [tf.Variable(variable.numpy(), trainable=False) for variable in variables]

    def converted(*vectors: Any) -> Any:
        options = {"with_gradient": False, "native_serialization_platforms": ("cpu", "cuda")}
        shapes = [None, *["(n,)"] * len(vectors)]
        run = jax2tf.convert(_pure(function, variables), polymorphic_shapes=shapes, **options)
        return run(values, *vectors)

    return converted, values


def _pure(function: Callable[..., Any], variables: Sequence[keras.Variable]) -> Callable[..., Any]:
    def pure(values: list[jax.Array], *args: Any) -> Any:
        mapping = list(zip(variables, values, strict=True))
        with keras.StatelessScope(mapping), jax.default_matmul_precision("highest"):
            return function(*args)

    return jax.jit(pure, out_shardings=_place())


def gradients(
    function: Callable[[], Any],
    variables: Sequence[keras.Variable],
    state: Sequence[keras.Variable],
) -> tuple[Any, list[Any]]:
    before = [(variable, variable.value) for variable in state]

    def pure(values: list[jax.Array]) -> tuple[Any, list[Any]]:
        with keras.StatelessScope([*before, *zip(variables, values, strict=True)]):
            return function(), [variable.value for variable in state]

    (loss, after), grads = jax.value_and_grad(pure, has_aux=True)([v.value for v in variables])
    for variable, value in zip(state, after, strict=True):
        variable.assign(value)
    return loss, grads


def dense(x: Any) -> Any:
    return keras.ops.convert_to_tensor(x)


def take_rows(matrix: Any, ids: Any) -> Any:
    rows = dense(matrix).at[ids].get(mode="promise_in_bounds", wrap_negative_indices=False)
    if isinstance(matrix, keras.Variable) and sharding.is_sharded(matrix):
        return jax.lax.with_sharding_constraint(rows, _place())
    return rows


def row_writer(variable: keras.Variable) -> Callable[[np.ndarray, np.ndarray], None]:
    def write(table: jax.Array, ids: jax.Array, rows: jax.Array) -> jax.Array:
        return table.at[ids].set(rows.astype(table.dtype))

    in_place = jax.jit(write, donate_argnums=0, out_shardings=_place(variable))
    # Waiting keeps the pieces from piling up in JAX's queue.
    return lambda *rows: variable.assign(in_place(variable.value, *rows).block_until_ready())


def device_memory() -> int | None:
    limits = [(device.memory_stats() or {}).get("bytes_limit", 0) for device in jax.local_devices()]
    return (sum(limits) if sharding.is_on() else limits[0]) or None


def _place(variable: keras.Variable | None = None) -> Any:
    """Where a result goes: to a variable's shards, or else to every device."""
    if not sharding.is_on():
        return None
    axes = variable.ndim if variable is not None and sharding.is_sharded(variable) else 0
    return sharding.layout(axes).backend_layout
