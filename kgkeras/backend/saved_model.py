"""Writing a function of ids as a SavedModel that takes labels."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import keras

from kgkeras import backend


def write_labelled_function(
    path: Path,
    function: Callable[..., Any],
    variables: Sequence[keras.Variable],
    kinds: dict[str, str],
    labels: dict[str, list[str]],
) -> None:
    """Writes it as `serve`, and as the default signature with the output `score`.

    Args:
        path: the folder.
        function: takes a vector of ids for each input, and returns a vector.
        variables: those that it reads.
        kinds: the kind of label that each input takes, by the input's name.
        labels: those of each kind, in the order of their ids.
    """
    import tensorflow as tf

    module = tf.Module()
    converted, module.weights = backend.as_tensorflow(function, variables)
    module.tables = {
        kind: tf.lookup.StaticHashTable(
            tf.lookup.KeyValueTensorInitializer(labels[kind], tf.range(len(labels[kind]))), -1
        )
        for kind in set(kinds.values())
    }

    def serve(*columns: Any) -> Any:
        ids, sizes = [], tf.stack([tf.size(column) for column in columns])
        checks = [tf.debugging.assert_equal(sizes, sizes[0], "The inputs must be of one length.")]
        for column, kind in zip(columns, kinds.values(), strict=True):
            ids.append(module.tables[kind].lookup(column))
            unknown = tf.boolean_mask(column, ids[-1] < 0)
            checks.append(tf.debugging.Assert(tf.size(unknown) == 0, [f"Unknown {kind}:", unknown]))
        with tf.control_dependencies(checks):
            return converted(*map(tf.identity, ids))

    inputs = [tf.TensorSpec([None], tf.string, name) for name in kinds]
    module.serve = tf.function(serve, inputs, autograph=False)
    signature = tf.function(lambda *x: {"score": module.serve(*x)}, inputs, autograph=False)
    options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    tf.saved_model.save(module, str(path), signature, options)
