import keras
import numpy as np
import pytest

import kgkeras as kg


@pytest.mark.parametrize("shape", [(3, 4), (5,), ()])
@pytest.mark.parametrize("anneal", [False, True])
@pytest.mark.parametrize("rowwise", [False, True])
def test_formula(shape, anneal, rowwise):
    rng = np.random.default_rng(0)
    expected, accumulator = rng.normal(size=shape), 0.01
    variable = keras.Variable(np.float32(expected))
    kind = kg.optimizers.RowwiseAdagrad if rowwise else kg.optimizers.Adagrad
    optimizer = kind(0.3, anneal, initial_accumulator_value=0.01)
    for progress in (0, 0.25, 0.5):
        gradient = rng.normal(size=shape)
        optimizer.progress.assign(progress)
        optimizer.apply([keras.ops.convert_to_tensor(np.float32(gradient))], [variable])
        squares = np.square(gradient)
        accumulator += (
            squares.mean(axis=1, keepdims=True) if rowwise and len(shape) == 2 else squares
        )
        expected = expected - 0.3 * (1 - progress * anneal) * gradient / np.sqrt(accumulator)
    np.testing.assert_allclose(variable.numpy(), expected, atol=1e-6)
