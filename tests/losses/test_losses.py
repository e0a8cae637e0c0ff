import keras
import numpy as np
import pytest

from kgkeras import losses
from tests.helpers import numeric_gradient, value_and_gradients


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x):
    return np.exp(x) / np.exp(x).sum()


def pointwise(positive, negatives, weights):
    return -(np.log(sigmoid(2 + positive)) + weights @ np.log(1 - sigmoid(2 + negatives))) / 2


# `fixed` is the negatives again, held constant under differentiation.
CASES = {
    "hinge": (losses.PairwiseHinge(1.5), lambda p, n, fixed: np.maximum(0, 1.5 + n - p).mean()),
    "weighted hinge": (
        losses.PairwiseHinge(1.5, alpha=0.7),
        lambda p, n, fixed: softmax(0.7 * fixed) @ np.maximum(0, 1.5 + n - p),
    ),
    "pointwise": (
        losses.PointwiseCrossEntropy(2),
        lambda p, n, fixed: pointwise(p, n, np.ones(len(n)) / len(n)),
    ),
    "adversarial": (
        losses.SelfAdversarial(2, alpha=0.7),
        lambda p, n, fixed: pointwise(p, n, softmax(0.7 * fixed)),
    ),
    "softmax": (
        losses.SampledSoftmax(1.5),
        lambda p, n, fixed: -np.log(softmax(1.5 * np.append(p, n))[0]),
    ),
}
pytestmark = pytest.mark.parametrize(("loss", "formula"), CASES.values(), ids=CASES)


def test_value_and_gradient_with_masks(loss, formula):
    scores = np.random.default_rng(0).normal(-1, 2, (4, 6))
    true = np.eye(6, dtype=bool)[[0, 2, 5, 0]]
    masked = np.eye(6, dtype=bool)[[1, 1, 0, 4]]
    rivals = ~true & ~masked

    def expected(x):
        return np.mean(
            [formula(x[i, true[i]][0], x[i, rivals[i]], scores[i, rivals[i]]) for i in range(4)]
        )

    value, (gradient,) = value_and_gradients(
        lambda x: loss(true.astype(float), keras.ops.where(masked, losses.MASKED, x)), scores
    )
    np.testing.assert_allclose(value, expected(scores), rtol=1e-5)
    np.testing.assert_allclose(gradient, numeric_gradient(expected, scores), atol=1e-6)


@pytest.mark.parametrize("row", [[1, losses.MASKED, losses.MASKED], [-1e4, 1e4, 0], [1e4, -1e4, 0]])
def test_extreme_rows_stay_finite(loss, formula, row):
    value, (gradient,) = value_and_gradients(lambda x: loss([[1, 0, 0]], x), [row])
    assert np.isfinite([value, *gradient[0]]).all()
    assert not gradient[0, np.array(row) == losses.MASKED].any()


def test_config(loss, formula):
    copy = keras.losses.deserialize(keras.losses.serialize(loss))
    assert float(copy([[1, 0, 0]], [[0.3, 1.0, -1.0]])) == float(loss([[1, 0, 0]], [[0.3, 1, -1]]))
