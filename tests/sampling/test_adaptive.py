import keras
import numpy as np
import pytest

import kgkeras as kg
from kgkeras import sampling
from kgkeras.evaluation.scoring import Scoring
from tests.helpers import complex_score, numeric_gradient, same_weights
from tests.sampling.kinds import offers

PAIRS = [(f"e{i:03}", "r", f"e{i + 100:03}") for i in range(100)]


class Fixed(Scoring):
    """Likes an answer the more, the higher its id."""

    def scores(self, queries):
        return queries.answers.astype(np.float32)


def test_a_hard_negative_is_the_best_of_its_pool_that_is_not_true():
    sampler = sampling.HardNegativeSampler(PAIRS, 2, pool=2000, shared=False)
    sampler.consult(Fixed())
    for query, found in offers(sampler, 2):
        assert found == [198 if query[3] == 199 else 199] * 2


class Near(Scoring):
    def scores(self, queries):
        return -np.abs(queries.answers - queries.anchors).astype(np.float32)


@pytest.mark.parametrize("pool", [3, 16, 500])
def test_each_shared_negative_is_mined_for_its_own_asker(pool):
    sampler = sampling.HardNegativeSampler(PAIRS, 100, pool=pool)
    sampler.consult(Near())
    queries = sampling.Queries.of(sampler.graph.ids, backward=False)
    askers = sampler.askers(queries, np.random.default_rng(0))
    gaps = np.abs(sampler.sample(queries, np.random.default_rng(0)) - askers.anchors)
    assert gaps.mean() < 200 / (pool + 1)


def test_the_generator_learns_what_the_model_likes():
    sampler = sampling.AdversarialSampler(PAIRS, 64)
    sampler.consult(Fixed())
    first, *_, last = (sampler.batch(epoch, 0)["negatives"].mean() for epoch in range(200))
    assert abs(first - 100) < 25
    assert last > 160


def test_the_generator_follows_the_gradient_of_its_expected_reward():
    sampler = sampling.AdversarialSampler(PAIRS[:3], dim=2)
    askers = sampling.Queries.both_ways(sampler.graph.ids).take(np.arange(6).reshape(2, 3))
    pools, steps = np.array([[0, 3, 5, 1], [1, 2, 4, 0]]), np.zeros_like(sampler.generator)
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(2, 3, 4))
    sampler._climb = lambda rows, gradients: np.add.at(steps, rows, gradients)
    sampler.choose(askers, pools, scores, np.zeros(scores.shape, bool), rng)

    def reward(table):
        query = table[askers.anchors] * table[6 + askers.directed]
        odds = np.exp(np.einsum("pqd,pcd->pqc", query, table[pools]))
        return (odds / odds.sum(-1, keepdims=True) * scores).sum()

    np.testing.assert_allclose(steps, numeric_gradient(reward, sampler.generator), atol=1e-4)


class Watching(sampling.UniformSampler):
    adaptive = True

    def sample(self, queries, rng):
        if self.judge:
            self.seen.append((queries, self.judge.score_table(queries, np.array([2, 0]))))
        return super().sample(queries, rng)


def test_a_sampler_sees_the_newest_weights_in_its_own_ids(graph):
    model = kg.models.LinkPredictor(graph, dim=8)
    model.compile(steps_per_execution=2)
    sampler = Watching([f for f in graph if f[1] != "next" and "e1" not in f], 4, 8)
    sampler.seen, tables = [], []
    note = keras.callbacks.LambdaCallback(
        on_epoch_end=lambda *_: tables.append(model.get_weights())
    )
    model.fit(sampler, epochs=2, steps_per_epoch=2, callbacks=[note], verbose=0)

    (queries, found), (entities, relations) = sampler.seen[2], tables[0][:2]
    entities = entities[model.entity_ids(sampler.graph.entities)]
    anchors, relations = entities[queries.anchors], relations[2 + queries.directed]
    expected = complex_score(anchors[:, None], relations[:, None], entities[[2, 0]])
    np.testing.assert_allclose(found, expected, atol=1e-5)
    assert (len(sampler.seen), sampler.judge) == (4, None)


@pytest.mark.parametrize("scorer", [kg.layers.ComplExLayer, kg.layers.TransHLayer])
def test_mining_depends_on_the_weights_alone(graph, scorer):
    models = [kg.models.LinkPredictor(graph, scorer(), dim=8, curriculum=False) for _ in range(2)]
    for model, runs in zip(models, ([2], [1, 1]), strict=True):
        model.compile("sgd")
        for epochs in runs:
            model.fit(sampling.HardNegativeSampler(graph, 8, 128), epochs=epochs, verbose=0)
    assert same_weights(*models)
