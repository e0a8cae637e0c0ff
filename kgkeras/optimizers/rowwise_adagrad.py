"""Adagrad with one accumulator per row."""

import keras

from kgkeras.optimizers.adagrad import Adagrad


@keras.saving.register_keras_serializable("kgkeras")
class RowwiseAdagrad(Adagrad):
    """`Adagrad`, with the same arguments, that accumulates the mean squared gradient of each row.

    Its state is one number per entity, where Adam's is twice the table.
    """

    def accumulator_shape(self, variable: keras.Variable) -> tuple[int, ...]:
        return tuple(variable.shape[:1])
