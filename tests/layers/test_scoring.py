import keras
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.extra.numpy import mutually_broadcastable_shapes
from keras import ops

import kgkeras as kg
from kgkeras.layers.scoring.algebra import sum_of_cubes
from tests.helpers import as_complex, numeric_gradient, transe, value_and_gradients
from tests.scorers import BUILT_IN, TWELVE, Direct, hole


class Changed(kg.layers.TransELayer):
    def query(self, head, relation):
        return head + 2 * relation


SCORERS = {
    **BUILT_IN,
    "score alone": (Direct, lambda h, r, t: -((h * r - t) ** 2).sum(-1)),
    "subclass": (Changed, lambda h, r, t: transe(2)(h, 2 * r, t)),
}


def vectors(*shapes):
    rng = np.random.default_rng(0)
    return [rng.normal(size=shape).astype(np.float32) for shape in shapes]


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("name", SCORERS)
def test_every_path_gives_the_formula(name):
    layer, formula = SCORERS[name][0](), SCORERS[name][1]
    width = layer.relation_width(36)
    h, r, t, c, links = vectors((5, 36), (5, width), (5, 36), (7, 36), (7, width))
    close(layer((h, r, t)), formula(h, r, t))
    close(layer.score_tails(h, r, c), formula(h[:, None], r[:, None], c))
    close(layer.score_tails(h, r[:1], c), formula(h[:, None], r[0], c))
    close(layer.score_relations(h, links, t), formula(h[:, None], links, t[:, None]))


@pytest.mark.parametrize("name", ["TransH", "TransR", "HolE", "RESCAL"])
def test_a_scorer_is_a_layer_of_any_keras_model(name):
    layer, formula = TWELVE[name][0](), TWELVE[name][1]
    widths = (8, layer.relation_width(8), 8)
    inputs = [keras.Input((width,)) for width in widths]
    data = vectors(*[(5, width) for width in widths])
    model = keras.Model(inputs, layer(inputs))
    close(model.predict(data, batch_size=2, verbose=0), formula(*data))


def test_hole_at_an_odd_width():
    h, r, t = vectors(*[(5, 7)] * 3)
    close(kg.layers.HolELayer()((h, r, t)), hole(h, r, t))


@pytest.mark.parametrize("name", BUILT_IN)
def test_an_inverted_relation_reads_the_fact_backward(name):
    layer, formula = BUILT_IN[name][0](), BUILT_IN[name][1]
    h, r, t = vectors((5, 8), (5, layer.relation_width(8)), (5, 8))
    close(layer.score(t, layer.invert(r), h), formula(h, r, t))


@pytest.mark.parametrize("name", ["TransE", "TransE L1", "RotatE L1", "ComplEx", "score alone"])
@pytest.mark.parametrize("shape", [(29, 31), (2, 3, 4), (3, 1, 2)], ids=["shared", "groups", "own"])
def test_gradients_equal_finite_differences(name, shape):
    layer, formula = SCORERS[name][0](), SCORERS[name][1]
    *groups, q, c = shape
    width = layer.relation_width(4)
    h, r, t, weights = vectors((*groups, q, 4), (*groups, q, width), (*groups, c, 4), shape)
    _, gradients = value_and_gradients(lambda *x: ops.sum(layer.score_tails(*x) * weights), h, r, t)

    def total(h, r, t):
        return (formula(h[..., None, :], r[..., None, :], t[..., None, :, :]) * weights).sum()

    h, r, t = (x.astype(np.float64) for x in (h, r, t))
    close(gradients[0], numeric_gradient(lambda x: total(x, r, t), h))
    close(gradients[1], numeric_gradient(lambda x: total(h, x, t), r))
    close(gradients[2], numeric_gradient(lambda x: total(h, r, x), t))


@pytest.mark.parametrize("name", BUILT_IN)
def test_gradients_are_finite_where_a_distance_or_a_vector_is_zero(name):
    layer = BUILT_IN[name][0]()

    def total(h, r, t):
        cubes = sum(ops.sum(sum_of_cubes(x)) for x in layer.squares(h, r, t))
        return ops.sum(layer.score(h, r, t)) + ops.sum(layer.score_tails(h, r, t)) + cubes

    x = np.array([[0.0] * 4, [1.0] * 4])
    _, gradients = value_and_gradients(total, x, np.zeros((1, layer.relation_width(4))), x)
    assert all(np.isfinite(gradient).all() for gradient in gradients)


def test_n3():
    layer = kg.layers.ComplExLayer(0.3)
    h, r, t = vectors(*[(3, 6)] * 3)

    def formula(h):
        return 0.3 * sum((np.abs(as_complex(x)) ** 3).sum() for x in (h, r.astype(float), t))

    value, gradients = value_and_gradients(lambda *x: ops.sum(layer.penalty(*x)), h, r, t)
    close(value, formula(h))
    close(gradients[0], numeric_gradient(formula, h))


@settings(max_examples=15)
@given(mutually_broadcastable_shapes(num_shapes=2, max_dims=3, max_side=3))
def test_transform_is_a_broadcast_matrix_product(shapes):
    left, right = shapes.input_shapes
    x, matrices = vectors((*left, 4), (*right, 1, 4))
    result = kg.layers.transform(*map(ops.convert_to_tensor, (x, matrices)))
    assert result.shape == (*shapes.result_shape, 1)
    close(result, (matrices @ x[..., None])[..., 0])


@pytest.mark.parametrize(
    ("name", "dim"), [("ComplEx", 7), ("RotatE", 7), ("SimplE", 7), ("TransD", 7), ("QuatE", 6)]
)
def test_a_width_that_cannot_be_used_is_refused(graph, name, dim):
    with pytest.raises(ValueError, match=f"{name}Layer.*(even width|multiple of 4).*dim={dim}"):
        kg.models.LinkPredictor(graph, TWELVE[name][0](), dim)


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"score": lambda _, h, r, t: ops.sum(h * r * t)}, "one score per triple"),
        ({"score": lambda _, h, r, t: ops.sum(h * r * t, axis=1)}, "one score per triple"),
        ({"score": lambda _, h, r, t: ops.sum(h * t, -1, keepdims=True)}, "one score per triple"),
        ({"score": lambda _, h, r, t: ops.sum(h / ops.sum(h) * t, -1)}, "whatever else is in"),
        ({"query": lambda _, h, r: h[..., :1]}, "as wide as a tail"),
        ({"query": lambda _, h, r: None}, "as wide as a tail"),
        (
            {"query": lambda _, h, r: h * r, "relation_width": lambda _, dim: 3},
            "entities of width 8 and relations of width 3",
        ),
        ({"query": lambda _, h, r: h, "relation_width": lambda _, dim: dim / 2}, "whole number"),
        ({"query": lambda _, h, r: h, "penalty": lambda _, h, r, t: h}, "penalty must return"),
    ],
)
def test_a_wrong_shape_is_refused_before_training(graph, methods, message):
    scorer = type("Faulty", (kg.layers.ScoringLayer,), {"metric": "dot", **methods})()
    with pytest.raises(ValueError, match=f"Faulty.*{message}"):
        kg.models.LinkPredictor(graph, scorer, 8)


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

    class Shifted(kg.layers.TransELayer):
        def query(self, head, relation):
            return 2 * head + relation

    with pytest.raises(ValueError, match="invert does not fit"):
        kg.models.LinkPredictor(graph, Shifted(), reciprocal=False)
    with pytest.raises(NotImplementedError, match="`invert`"):
        kg.models.LinkPredictor(graph, Direct(), reciprocal=False)
