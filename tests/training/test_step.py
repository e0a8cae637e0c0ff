"""The touched-rows step against a dense step that is written out here."""

import keras
import numpy as np
import pytest
from keras import ops

import kgkeras as kg
from kgkeras.training.feed import order_for
from tests.helpers import complex_score, numeric_gradient, ring_facts, transe
from tests.scorers import BUILT_IN

OPTIMIZERS = {
    "sgd": lambda: keras.optimizers.SGD(0.5),
    "momentum": lambda: keras.optimizers.SGD(0.5, momentum=0.9, nesterov=True, clipnorm=0.1),
    "adam": lambda: keras.optimizers.Adam(0.05, amsgrad=True, epsilon=1e-4),
    "adamw": lambda: keras.optimizers.AdamW(0.05, weight_decay=0.1, epsilon=1e-4),
    "nadam": lambda: keras.optimizers.Nadam(0.05, epsilon=1e-4),
    "adamax": lambda: keras.optimizers.Adamax(0.05, epsilon=1e-4),
    "adagrad": lambda: keras.optimizers.Adagrad(0.5, loss_scale_factor=8.0),
    "adadelta": lambda: keras.optimizers.Adadelta(1.0),
    "rmsprop": lambda: keras.optimizers.RMSprop(0.02, momentum=0.5, centered=True, epsilon=1e-4),
    "ftrl": lambda: keras.optimizers.Ftrl(0.5),
    "lion": lambda: keras.optimizers.Lion(0.02),
    "rowwise": lambda: kg.optimizers.RowwiseAdagrad(0.1, initial_accumulator_value=1e-4),
    "schedule": lambda: keras.optimizers.SGD(keras.optimizers.schedules.CosineDecay(0.5, 4)),
}
PLAIN = {
    "dim": 4,
    "initializer": 0.7,
    "self_negative": False,
    "curriculum": False,
    "relation_weight": 0,
    "n3": 0,
    "l2": 0,
    "dropout": 0,
}


def dense_loss(batch, entities, relations, formula=complex_score, reciprocal=True):
    """The sampled softmax over whole tables, a fact at a time."""
    total = 0.0
    for i, weight in enumerate(batch["weights"]):
        anchor, relation, backward = (batch[k][i] for k in ("anchors", "relations", "backward"))
        negatives = batch["negatives"][i * len(batch["negatives"]) // len(batch["weights"])]
        others = entities[[batch["answers"][i], *negatives[~batch["known"][i]]]]
        if reciprocal:
            scores = formula(entities[anchor], relations[2 * relation + backward], others)
        elif backward:
            scores = formula(others, relations[relation], entities[anchor])
        else:
            scores = formula(entities[anchor], relations[relation], others)
        total += weight * (np.log(np.exp(scores).sum()) - scores[0])
    return total / len(batch["weights"])


def dense_gradients(loss, entities, relations):
    entities, relations = entities.astype(float), relations.astype(float)
    return [
        numeric_gradient(lambda x: loss(x, relations), entities),
        numeric_gradient(lambda x: loss(entities, x), relations),
    ]


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_touched_rows_move_as_in_a_dense_step_and_the_rest_stay(name):
    graph = kg.read_triples(ring_facts(10))
    sampler = kg.sampling.UniformSampler(graph, negatives=2, batch_size=4)
    model = kg.models.LinkPredictor(graph, kg.layers.ComplExLayer(n3=0), **PLAIN)
    model.compile(OPTIMIZERS[name](), kg.losses.SampledSoftmax())
    tables = [keras.Variable(weight) for weight in model.get_weights()]
    dense = OPTIMIZERS[name]()
    dense.build(tables)

    for step in range(4):
        batch = sampler.batch(0, step)
        touched = {
            10: np.concatenate([batch["anchors"], batch["answers"], batch["negatives"][0]]),
            6: 2 * batch["relations"] + batch["backward"],
        }
        state = [v for v in tables + dense.variables if v.ndim]
        before = [v.numpy() for v in state]
        gradients = dense_gradients(lambda *x, b=batch: dense_loss(b, *x), *before[:2])
        gradients = map(dense.scale_loss, gradients)
        dense.apply([ops.convert_to_tensor(np.float32(g)) for g in gradients], tables)
        for variable, value in zip(state, before, strict=True):
            value[touched[len(value)]] = variable.numpy()[touched[len(value)]]
            variable.assign(value)

    model.fit(sampler, steps_per_epoch=4, verbose=0)
    ours = model.weights + model.optimizer.variables
    for actual, expected in zip(ours, tables + dense.variables, strict=True):
        if actual.name != "progress":
            np.testing.assert_allclose(actual.numpy(), expected.numpy(), rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize(
    ("scorer", "formula", "reciprocal", "shared"),
    [
        (lambda: kg.layers.TransELayer(1), transe(1), True, True),
        (lambda: kg.layers.TransELayer(2), transe(2), False, True),
        (lambda: kg.layers.TransELayer(1), transe(1), False, False),
        (lambda: kg.layers.ComplExLayer(0), complex_score, False, False),
    ],
)
def test_an_epoch_with_a_padded_last_batch(scorer, formula, reciprocal, shared):
    graph = kg.read_triples(ring_facts(10))
    sampler = kg.sampling.UniformSampler(graph, 3, len(graph) - 1, shared=shared)
    model = kg.models.LinkPredictor(graph, scorer(), reciprocal=reciprocal, **PLAIN)
    model.compile(keras.optimizers.SGD(1.0), kg.losses.SampledSoftmax())
    tables, total = model.get_weights(), 0
    for batch in sampler:

        def loss(*x, batch=batch):
            return dense_loss(batch, *x, formula, reciprocal)

        total += loss(*tables) * sampler.batch_size
        tables = [x - g for x, g in zip(tables, dense_gradients(loss, *tables), strict=True)]
    history = model.fit(sampler, epochs=1, verbose=0).history
    np.testing.assert_allclose(history["loss"], total / len(graph), rtol=1e-5)
    for actual, expected in zip(model.get_weights(), tables, strict=True):
        np.testing.assert_allclose(actual, expected, atol=1e-5)


class Grouped(kg.sampling.NegativeSampler):
    def sample(self, queries, rng):
        return rng.integers(self.num_entities, size=(self.groups, self.negatives))


@pytest.mark.parametrize(
    ("name", "groups", "reciprocal"),
    [
        ("TransR", 1, False),
        ("TransR L1, narrow", 2, True),
        ("TransH", 8, True),
        ("TransD", 16, False),
        ("RESCAL", 1, True),
        ("RESCAL", 2, False),
    ],
)
def test_a_step_on_runs_of_one_relation(name, groups, reciprocal):
    graph = kg.read_triples(ring_facts(10))
    sampler = Grouped(graph, 3, 16)
    sampler.groups = groups
    make, formula = BUILT_IN[name]
    model = kg.models.LinkPredictor(graph, make(), reciprocal=reciprocal, **PLAIN)
    model.compile(keras.optimizers.SGD(1.0), kg.losses.SampledSoftmax())
    order = order_for(sampler, model.scorer.by_relation)
    assert order.run == 4
    tables = model.get_weights()
    for batch in (sampler.batch(0, index, order) for index in range(len(order))):
        gradients = dense_gradients(
            lambda *x, b=batch: dense_loss(b, *x, formula, reciprocal), *tables
        )
        tables = [x - g for x, g in zip(tables, gradients, strict=True)]
    model.fit(sampler, epochs=1, verbose=0)
    for actual, expected in zip(model.get_weights(), tables, strict=True):
        np.testing.assert_allclose(actual, expected, atol=1e-5)


@pytest.mark.parametrize("name", ["DistMult", "TransH"])
def test_penalties_and_relation_prediction_for_any_scorer(name):
    graph = kg.read_triples(ring_facts(10))
    sampler = kg.sampling.UniformSampler(graph, 3)
    make, formula = BUILT_IN[name]
    settings = {**PLAIN, "n3": 0.3, "l2": 0.2, "relation_weight": 0.5}
    model = kg.models.LinkPredictor(graph, make(), **settings)
    model.compile(loss=kg.losses.SampledSoftmax())
    entities, relations = model.get_weights()
    batch = sampler.batch(0, 0, order_for(sampler, model.scorer.by_relation))
    directed = 2 * batch["relations"] + batch["backward"]
    h, r, t = entities[batch["anchors"]], relations[directed], entities[batch["answers"]]
    sizes = np.abs(np.hstack([h, r, t]))
    links = formula(h[:, None], relations[np.unique(directed)], t[:, None])
    extra = (0.3 * sizes**3 + 0.2 * sizes**2).sum(1)
    extra += 0.5 * (np.log(np.exp(links).sum(1)) - formula(h, r, t))
    expected = dense_loss(batch, entities, relations, formula) + np.mean(batch["weights"] * extra)
    loss = model.fit(sampler, steps_per_epoch=1, verbose=0).history["loss"][0]
    np.testing.assert_allclose(loss * batch["weights"].mean(), expected, rtol=1e-5)


def test_a_scorer_that_projects_trains_on_relations_of_one_fact_each():
    facts = [(i, f"r{i}", i + 1) for i in range(7)]
    model = kg.models.LinkPredictor(facts, kg.layers.TransRLayer(), 8)
    assert order_for(model.default_sampler(kg.read_triples(facts)), in_runs=True).run == 1
    model.fit(facts, epochs=50, verbose=0)
    assert model.evaluate(facts, verbose=0)[0] > 0.9


def test_dropout_drops_its_share_in_training_only():
    facts = [("a", "r", "b")]
    settings = {**PLAIN, "dim": 4000, "initializer": 0.1, "dropout": 0.25, "negatives": 2}
    model = kg.models.LinkPredictor(facts, kg.layers.DistMultLayer(), **settings)
    model.compile(keras.optimizers.SGD(1.0))
    masks = []
    for _ in range(2):  # One step each way. A dropped number gives the relation no gradient.
        before = model.get_weights()[1]
        model.fit(facts, epochs=1, verbose=0)
        masks.append((model.get_weights()[1] != before).any(axis=0))
    assert [mask.mean() for mask in masks] == pytest.approx([0.75, 0.75], abs=0.03)
    assert np.mean(masks[0] & masks[1]) == pytest.approx(0.75**2, abs=0.03)
    entities, relations = model.get_weights()
    expected = (entities[0] * relations[0] * entities[1]).sum()
    assert model.predict(facts) == pytest.approx([expected], abs=1e-5)


@pytest.mark.parametrize("reciprocal", [True, False])
def test_the_extra_terms_of_the_loss(reciprocal):
    graph = kg.read_triples([*ring_facts(10), ("e0", "next", "e0"), ("e1", "teammate", "e0")])
    sampler = kg.sampling.UniformSampler(graph, 3)
    settings = {**PLAIN, "self_negative": True, "relation_weight": 0.25}
    model = kg.models.LinkPredictor(
        graph, kg.layers.ComplExLayer(0.1), reciprocal=reciprocal, **settings
    )
    entities, rows = model.get_weights()
    relations = rows if reciprocal else np.stack([rows, rows * [1, 1, -1, -1]], 1).reshape(-1, 4)
    batch, losses = sampler[0], []
    for i, (a, t) in enumerate(zip(batch["anchors"], batch["answers"], strict=True)):
        relation, backward = graph.relations[batch["relations"][i]], batch["backward"][i]
        own = 2 * batch["relations"][i] + backward
        rivals = list(batch["negatives"][0][~batch["known"][i]])
        rivals += [a] * ((a, relation) != (0, "next"))  # That loop is a fact.
        tails = complex_score(entities[a], relations[own], entities[[t, *rivals]])
        links = complex_score(entities[a], relations, entities[t])
        links = links if reciprocal else links[int(backward) :: 2]
        vectors = np.stack([entities[a], relations[own], entities[t]])
        n3 = (np.hypot(vectors[:, :2], vectors[:, 2:]) ** 3).sum()
        entity_loss, relation_loss = (np.log(np.exp(s).sum()) - tails[0] for s in (tails, links))
        losses.append(entity_loss + 0.1 * n3 + 0.25 * relation_loss)
    loss = model.fit(sampler, epochs=1, verbose=0).history["loss"][0]
    np.testing.assert_allclose(loss, np.mean(losses), rtol=1e-5)


def test_a_stock_keras_loss_works(graph):
    models = [kg.models.LinkPredictor(graph, dim=8) for _ in range(2)]
    models[0].compile(loss=keras.losses.CategoricalCrossentropy(from_logits=True))
    losses = [model.fit(graph, epochs=3, verbose=0).history["loss"] for model in models]
    np.testing.assert_allclose(*losses, rtol=1e-4)


@pytest.mark.parametrize(
    "optimizer",
    [
        keras.optimizers.Adafactor,
        keras.optimizers.Lamb,
        lambda: keras.optimizers.Adam(use_ema=True),
        lambda: keras.optimizers.Adam(gradient_accumulation_steps=2),
    ],
)
def test_an_optimizer_that_needs_whole_tables_is_refused(graph, optimizer):
    with pytest.raises(ValueError, match="only its batch's rows"):
        kg.models.LinkPredictor(graph, dim=4).compile(optimizer())


def test_a_frozen_table_stays(graph):
    model = kg.models.LinkPredictor(graph, dim=4)
    model.fit(graph, epochs=1, verbose=0)
    before = [model.embeddings(kind=kind) for kind in ("entity", "relation")]
    model.entity_table.trainable = False
    model.fit(graph, epochs=1, verbose=0)
    assert model.embeddings().equals(before[0])
    assert not model.embeddings(kind="relation").equals(before[1])
