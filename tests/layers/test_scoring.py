import keras
import numpy as np
import pytest
from keras import ops

import kgkeras as kg
from tests.helpers import as_complex, complex_score, numeric_gradient, transe, value_and_gradients


class Direct(kg.layers.ScoringLayer):
    def score(self, head, relation, tail):
        return -ops.sum(ops.square(head * relation - tail), axis=-1)


class Changed(kg.layers.TransELayer):
    def query(self, head, relation):
        return head + 2 * relation


BUILT_IN = {
    "l1": (kg.layers.TransELayer(norm=1), transe(1)),
    "l2": (kg.layers.TransELayer(norm=2), transe(2)),
    "complex": (kg.layers.ComplExLayer(n3=0.3), complex_score),
}
SCORERS = {
    **BUILT_IN,
    "score alone": (Direct(), lambda h, r, t: -((h * r - t) ** 2).sum(-1)),
    "subclass": (Changed(), lambda h, r, t: transe(2)(h, 2 * r, t)),
}


def vectors(*shapes):
    rng = np.random.default_rng(0)
    return [rng.normal(size=shape).astype(np.float32) for shape in shapes]


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("name", SCORERS)
def test_every_path_gives_the_formula(name):
    layer, formula = SCORERS[name]
    h, r, t, c = vectors((5, 34), (5, 34), (5, 34), (7, 34))
    close(layer((h, r, t)), formula(h, r, t))
    close(layer.score_tails(h, r, c), formula(h[:, None], r[:, None], c))
    close(layer.score_relations(h, c, t), formula(h[:, None], c, t[:, None]))


@pytest.mark.parametrize("name", BUILT_IN)
def test_an_inverted_relation_reads_the_fact_backward(name):
    layer, formula = BUILT_IN[name]
    h, r, t = vectors(*[(5, 8)] * 3)
    close(layer.score(t, layer.invert(r), h), formula(h, r, t))


@pytest.mark.parametrize("name", SCORERS)
@pytest.mark.parametrize("shape", [(29, 31), (2, 3, 4), (3, 1, 2)], ids=["shared", "groups", "own"])
def test_gradients_equal_finite_differences(name, shape):
    layer, formula = SCORERS[name]
    *groups, q, c = shape
    h, r, t, weights = vectors((*groups, q, 4), (*groups, q, 4), (*groups, c, 4), shape)
    _, gradients = value_and_gradients(lambda *x: ops.sum(layer.score_tails(*x) * weights), h, r, t)

    def total(h, r, t):
        return (formula(h[..., None, :], r[..., None, :], t[..., None, :, :]) * weights).sum()

    h, r, t = (x.astype(np.float64) for x in (h, r, t))
    close(gradients[0], numeric_gradient(lambda x: total(x, r, t), h))
    close(gradients[1], numeric_gradient(lambda x: total(h, x, t), r))
    close(gradients[2], numeric_gradient(lambda x: total(h, r, x), t))


@pytest.mark.parametrize("name", BUILT_IN)
@pytest.mark.parametrize("value", [0.0, 1.0])
def test_gradients_are_finite_where_a_distance_or_a_vector_is_zero(name, value):
    layer, _ = BUILT_IN[name]

    def total(h, r, t):
        penalty = layer.penalty(h, r, t)
        scores = ops.sum(layer.score(h, r, t)) + ops.sum(layer.score_tails(h, r, t))
        return scores if penalty is None else scores + ops.sum(penalty)

    x = np.full((2, 4), value)
    assert np.isfinite(value_and_gradients(total, x, x, 2 * x)[1]).all()


def test_n3():
    layer, _ = BUILT_IN["complex"]
    h, r, t = vectors(*[(3, 6)] * 3)

    def formula(h):
        return 0.3 * sum((np.abs(as_complex(x)) ** 3).sum() for x in (h, r.astype(float), t))

    value, gradients = value_and_gradients(lambda *x: ops.sum(layer.penalty(*x)), h, r, t)
    close(value, formula(h))
    close(gradients[0], numeric_gradient(formula, h))


@pytest.mark.parametrize("name", BUILT_IN)
def test_config(name):
    layer, _ = BUILT_IN[name]
    copy = keras.saving.deserialize_keras_object(keras.saving.serialize_keras_object(layer))
    assert (copy.get_config(), copy.metric) == (layer.get_config(), layer.metric)


def test_a_faulty_scorer_is_refused_before_training(graph):
    class NoSum(kg.layers.ScoringLayer):
        def score(self, head, relation, tail):
            return head * relation * tail

    class NoMetric(kg.layers.ScoringLayer):
        def query(self, head, relation):
            return head

    with pytest.raises(ValueError, match="one score per triple"):
        kg.models.LinkPredictor(graph, NoSum())
    with pytest.raises(ValueError, match="must set `metric`"):
        kg.models.LinkPredictor(graph, NoMetric())
    with pytest.raises(ValueError, match="even width"):
        kg.models.LinkPredictor(graph, kg.layers.ComplExLayer(), dim=7)

    class Shifted(kg.layers.TransELayer):
        def query(self, head, relation):
            return 2 * head + relation

    with pytest.raises(ValueError, match="invert does not fit"):
        kg.models.LinkPredictor(graph, Shifted(), reciprocal=False)
    with pytest.raises(NotImplementedError, match="`invert`"):
        kg.models.LinkPredictor(graph, Direct(), reciprocal=False)
