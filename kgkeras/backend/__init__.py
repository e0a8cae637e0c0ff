"""What `keras.ops` does not cover. This is the only place that imports TensorFlow or JAX.

Both modules offer the same names:

- `Trainer`: a `keras.Model` whose `fit` runs `update(batch)`, written with plain `assign`, on
  the batches of `next_batches()`. They bypass Keras's data adapters, which cost as much
  as a step, and whose `tf.data` generator can hang the interpreter at exit after an error.
  `expose_weights()` makes the weights readable while a batch is being made.
- `ticks(steps)`: what `fit` is given in their place, to count the steps by.
- `to_device(batch)`: NumPy arrays as the step takes them.
- `on_one_cpu()`: whether compiled code runs on a CPU, with whole tables.
- `sync(model)`: makes the weights readable in the middle of `fit`.
- `compile_function(function, variables)`: XLA at full float32 precision, for a function of
  NumPy arrays that reads those variables.
- `as_tensorflow(function, variables)`: such a function of vectors of one length, as TensorFlow
  can trace it, and the TensorFlow variables that it then reads.
- `gradients(function, variables, state)`: a loss and its gradients. `state` lists the other
  variables that the function reads or writes.
- `dense(x)`: a variable or a sparse gradient as an ordinary tensor.
- `take_rows(matrix, ids)`: `ops.take` without its handling of ids that are out of range.
- `row_writer(variable)`: a function of ids and rows, that writes them in place.
- `device_memory()`: the bytes on this process's accelerators, if that is known.
"""

from typing import TYPE_CHECKING, Any, TypeAlias

import keras

if TYPE_CHECKING or keras.backend.backend() == "tensorflow":
    from kgkeras.backend import tensorflow as _chosen
elif keras.backend.backend() == "jax":
    from kgkeras.backend import jax as _chosen
else:
    raise ImportError(
        "kgkeras runs on TensorFlow and JAX. Set KERAS_BACKEND to tensorflow or jax. "
        f"Received: {keras.backend.backend()}"
    )

Tensor: TypeAlias = Any

Trainer: TypeAlias = _chosen.Trainer
ticks = _chosen.ticks
to_device = _chosen.to_device
on_one_cpu = _chosen.on_one_cpu
sync = _chosen.sync
compile_function = _chosen.compile_function
as_tensorflow = _chosen.as_tensorflow
gradients = _chosen.gradients
dense = _chosen.dense
take_rows = _chosen.take_rows
row_writer = _chosen.row_writer
device_memory = _chosen.device_memory
