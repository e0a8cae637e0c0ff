"""The TensorFlow back end."""

import contextlib
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

_COMPILING = threading.Lock()


class Trainer(keras.Model):
    def train_step(self, data: Any) -> dict[str, Any]:
        return self.update(data)

    def make_train_function(self, force: bool = False) -> None:
        if self.train_function is not None and not force:  # type: ignore[has-type]
            return
        step = self.train_step
        if not self.run_eagerly:
            function = tf.function(step, jit_compile=self.jit_compile, autograph=False)
            step = _traced_for(function, self.example_batch())

        def train_function(ticks: Any) -> dict[str, Any]:
            logs: dict[str, Any] = {}
            for batch in self.next_batches():
                logs = step(batch)
            return logs

        self.train_function = train_function

    def expose_weights(self) -> None:
        """TensorFlow's variables are always current."""


def ticks(steps: int) -> Any:
    # Not a PyDataset: on Python 3.11 a tf.data generator sets malloc, for the whole process,
    # to hand every large block back to the system. Page faults then slow a step by a third.
    return tf.data.Dataset.range(steps)


def to_device(batch: dict[str, Any]) -> dict[str, Any]:
    return keras.tree.map_structure(tf.constant, batch)


def on_one_cpu() -> bool:
    return not tf.config.get_visible_devices("GPU")


def sync(model: keras.Model) -> None:
    """TensorFlow's variables are always current."""


def compile_function(
    function: Callable[..., Any], variables: Sequence[keras.Variable]
) -> Callable[..., Any]:
    traced = tf.function(function, jit_compile=True, autograph=False)
    compiled: dict[tuple[Any, ...], Callable[..., Any]] = {}

    def run(*arrays: np.ndarray) -> Any:
        tensors = list(map(tf.constant, arrays))
        kinds = tuple((array.shape, array.dtype) for array in arrays)
        if kinds not in compiled:
            with _COMPILING, _without_tf32():
                if kinds not in compiled:
                    concrete = _traced_for(traced, *tensors)
                    result, compiled[kinds] = concrete(*tensors), concrete
                    return result
        return compiled[kinds](*tensors)

    return run


def as_tensorflow(
    function: Callable[..., Any], variables: Sequence[keras.Variable]
) -> tuple[Callable[..., Any], list[Any]]:
    return function, [variable.value for variable in variables]


@contextlib.contextmanager
def _without_tf32() -> Iterator[None]:
    """XLA reads this process-wide switch when it compiles, which is at a function's first call."""
    before = tf.config.experimental.tensor_float_32_execution_enabled()
    tf.config.experimental.enable_tensor_float_32_execution(False)
    try:
        yield
    finally:
        tf.config.experimental.enable_tensor_float_32_execution(before)


def gradients(
    function: Callable[[], Any],
    variables: Sequence[keras.Variable],
    state: Sequence[keras.Variable],
) -> tuple[Any, list[Any]]:
    with tf.GradientTape() as tape:
        loss = function()
    values = [variable.value for variable in variables]
    return loss, [dense(g) for g in tape.gradient(loss, values, unconnected_gradients="zero")]


def dense(x: Any) -> Any:
    return tf.convert_to_tensor(x)


def take_rows(matrix: Any, ids: Any) -> Any:
    return tf.gather(dense(matrix), ids)


def row_writer(variable: keras.Variable) -> Callable[[np.ndarray, np.ndarray], None]:
    # After an eager scatter, TensorFlow would copy the variable at every read.
    def write(ids: Any, rows: Any) -> None:
        rows = tf.cast(rows, variable.dtype)
        variable.assign(tf.tensor_scatter_nd_update(variable.value, ids[:, None], rows))

    return compile_function(write, [variable])


def device_memory() -> int | None:
    return None


def _traced_for(function: Any, *examples: Any) -> Callable[..., Any]:
    """Traces a tf.function, for tensors that are shaped as the examples.

    The usual call matches its arguments to the signature, in a sixth of a step's time.
    """
    concrete = function.get_concrete_function(*examples)
    return lambda *args: concrete._call_flat(tf.nest.flatten(args), concrete.captured_inputs)
