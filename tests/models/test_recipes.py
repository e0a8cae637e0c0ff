import numpy as np
import pytest

import kgkeras as kg
from tests.helpers import same_weights

CHANGES = ["pointwise", "many_negatives", "curriculum", "margin_init", "self_adversarial"]


def fitted(graph, recipe=kg.models.TransEPlus, epochs=5, **options):
    model = recipe(graph, dim=16, **options)
    model.fit(graph, epochs=epochs, batch_size=64, verbose=0)
    return model


@pytest.mark.parametrize("norm", [1, 2])
@pytest.mark.parametrize("recipe", [kg.models.TransE, kg.models.TransEPlus])
def test_recipes_learn(splits, recipe, norm):
    model = fitted(splits.train, recipe, 60, norm=norm)
    assert model.evaluate(splits.test, return_dict=True, verbose=0)["hits_at_10"] > 0.6


def test_classic_transe(graph):
    model = fitted(graph, kg.models.TransE)
    assert isinstance(model.loss, kg.losses.PairwiseHinge)
    assert model.default_sampler(graph)[0]["negatives"].shape == (len(graph), 1)
    np.testing.assert_allclose(np.linalg.norm(model.embeddings(), axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(model.predict(graph), model.predict(graph, side="head"), atol=1e-5)


@pytest.fixture(scope="module")
def full(graph):
    return fitted(graph)


@pytest.mark.parametrize("change", CHANGES)
def test_each_change_can_be_switched_off_alone(graph, full, change):
    assert not same_weights(fitted(graph, **{change: False}), full)


def test_the_switches_choose_what_they_say(graph):
    def loss(**options):
        chosen = kg.models.TransEPlus(graph, dim=4, **options).loss
        return type(chosen).__name__, bool(getattr(chosen, "alpha", 0))

    assert loss() == ("SelfAdversarial", True)
    assert loss(self_adversarial=False) == ("PointwiseCrossEntropy", False)
    assert loss(pointwise=False) == ("PairwiseHinge", True)
    assert loss(pointwise=False, self_adversarial=False) == ("PairwiseHinge", False)
    assert kg.models.TransEPlus(graph, many_negatives=False).settings.negatives == 1
    widest = np.abs(kg.models.TransEPlus(graph, dim=50, margin=8).embeddings().values).max()
    assert 0.19 < widest <= 0.2


def test_the_seed_decides(graph, full):
    assert same_weights(fitted(graph), full)
    assert not same_weights(fitted(graph, seed=1), full)


def test_transe_plus_has_its_own_recipe_for_a_large_graph_of_echoes():
    pairs = np.stack([np.arange(50_000) // 200, np.zeros(50_000, int), np.arange(50_000) % 200], 1)
    pairs[:, 2] += 250
    echoes = kg.read_triples(np.vstack([pairs, pairs[:, ::-1] + [0, 1, 0]]))
    plain = kg.read_triples(np.vstack([pairs, pairs + np.array([0, 1, 200])]))

    def chosen(graph, **given):
        model = kg.models.TransEPlus(graph, **given)
        return model.scorer.norm, model.entity_table.dim, model.loss.margin

    assert chosen(echoes) == (1, 512, 18)
    assert chosen(plain) == chosen(echoes, norm=2) == chosen(echoes, margin=6) == (2, 256, 6)
