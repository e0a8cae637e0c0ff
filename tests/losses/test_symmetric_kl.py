import keras
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import entropy

from kgkeras.losses import MASKED, SymmetricKL
from tests.helpers import numeric_gradient, value_and_gradients


def formula(a, b, scale=1.0):
    p, q = softmax(scale * a, axis=-1), softmax(scale * b, axis=-1)
    return np.mean(entropy(p, q, axis=-1) + entropy(q, p, axis=-1))


@given(st.integers(0, 1000), st.sampled_from([0.5, 1.0, 8.0]))
def test_the_formula(seed, scale):
    a, b = np.random.default_rng(seed).normal(size=(2, 3, 5))
    assert float(SymmetricKL(scale)(a, b)) == pytest.approx(formula(a, b, scale), rel=1e-4)


def test_gradients_reach_both_sides():
    a, b = np.random.default_rng(0).normal(size=(2, 3, 5))
    _, found = value_and_gradients(SymmetricKL(), a, b)
    assert np.allclose(found[0], numeric_gradient(lambda x: formula(x, b), a), atol=1e-5)
    assert np.allclose(found[1], numeric_gradient(lambda x: formula(a, x), b), atol=1e-5)


def test_masked_candidates_are_left_out():
    a, b = np.array([[1, 2, MASKED, 4], [MASKED] * 4]), np.array([[0, 3, 9, MASKED], [1, 2, 3, 4]])
    value, gradients = value_and_gradients(SymmetricKL(2.0), a, b)
    assert value == pytest.approx(formula(a[:1, :2], b[:1, :2], 2) / 2, rel=1e-4)
    assert np.isfinite(gradients).all()


def test_config():
    assert keras.losses.deserialize(keras.losses.serialize(SymmetricKL(3))).scale == 3
    with pytest.raises(ValueError, match="above 0"):
        SymmetricKL(0)
