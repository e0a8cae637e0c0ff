"""Adagrad with a rate that can fall over a run."""

from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from kgkeras import backend
from kgkeras.backend import Tensor, sharding
from kgkeras.errors import non_negative


@keras.saving.register_keras_serializable("kgkeras")
class Adagrad(keras.optimizers.Optimizer):
    """Adagrad whose accumulators start at zero, and whose rate can fall to zero over a run.

    Its state is as large as the tables. `RowwiseAdagrad` needs almost none, and learns slower.
    The rate is that of the tables. An encoder's weights need less, and get the share of it that
    their `rate_share` names.

    Args:
        learning_rate: a number or a Keras schedule.
        anneal: whether the rate also falls in a straight line to zero over the `epochs` of
            each `fit` of a kgkeras model.
        initial_accumulator_value: damps a weight's first steps.
        epsilon: added to the root of the accumulator.
        **kwargs: the arguments that all Keras optimizers share.

    Attributes:
        progress: the share of the run that is done. The training step sets it.
    """

    def __init__(
        self,
        learning_rate: Any = 0.1,
        anneal: bool = False,
        initial_accumulator_value: float = 0.0,
        epsilon: float = 1e-10,
        name: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(learning_rate=learning_rate, name=name, **kwargs)
        self.anneal = anneal
        self.initial_accumulator_value = non_negative(
            "initial_accumulator_value", initial_accumulator_value
        )
        self.epsilon = non_negative("epsilon", epsilon)
        self.progress = self.add_variable((), name="progress")

    def build(self, variables: Sequence[keras.Variable]) -> None:
        if self.built:
            return
        super().build(variables)
        start = keras.initializers.Constant(self.initial_accumulator_value)
        self._accumulators = []
        for i, variable in enumerate(variables):
            shape = self.accumulator_shape(variable)
            layout = sharding.layout(len(shape)) if sharding.is_sharded(variable) else None
            dtype = keras.backend.result_type(variable.dtype, "float32")
            self._accumulators.append(
                self.add_variable(shape, start, dtype, layout=layout, name=f"accumulator_{i}")
            )

    def accumulator_shape(self, variable: keras.Variable) -> tuple[int, ...]:
        """The leading axes that have accumulators. Each takes the mean over the other axes."""
        return tuple(variable.shape)

    def update_step(self, gradient: Tensor, variable: Tensor, learning_rate: Tensor) -> None:
        gradient = ops.cast(backend.dense(gradient), variable.dtype)
        rate = ops.cast(learning_rate, variable.dtype)
        if self.anneal:
            rate = rate * (1 - self.progress)
        index = self._get_variable_index(variable)
        accumulator = self._accumulators[index]
        rate = rate * getattr(self._trainable_variables[index], "rate_share", 1.0)
        pooled = tuple(range(len(accumulator.shape), len(variable.shape)))
        self.assign_add(accumulator, ops.mean(ops.square(gradient), axis=pooled))
        rates = rate / (ops.sqrt(accumulator) + self.epsilon)
        self.assign_sub(variable, gradient * rates[(..., *[None] * len(pooled))])

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "anneal": self.anneal,
            "initial_accumulator_value": self.initial_accumulator_value,
            "epsilon": self.epsilon,
        }
