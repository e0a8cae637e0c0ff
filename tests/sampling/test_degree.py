import keras
import numpy as np
import pytest

import kgkeras as kg
from tests.helpers import complex_score

STAR = [("hub", "r", f"leaf{i}") for i in range(24)] + [("leaf0", "r", "leaf1")]
DEGREES = np.array([24, 2, 2] + [1] * 22)  # In the order of the sorted labels.


@pytest.mark.parametrize("power", [0, 0.5, 1])
def test_entities_are_drawn_as_often_as_the_sampler_says(power):
    sampler = kg.sampling.DegreeSampler(STAR, negatives=8, power=power)
    expected = 8 * (DEGREES + 1) ** power / ((DEGREES + 1) ** power).sum()
    np.testing.assert_allclose(sampler.expected_counts(np.arange(25)), expected)
    rng = np.random.default_rng(0)
    drawn = np.concatenate([sampler.sample(None, rng) for _ in range(4000)])
    np.testing.assert_allclose(np.bincount(drawn) / 4000, expected, atol=0.03)


def test_a_softmax_counts_each_negative_for_those_that_it_stands_for():
    sampler = kg.sampling.DegreeSampler(STAR, negatives=8)
    model = kg.models.LinkPredictor(STAR, dim=4, n3=0, initializer=0.8, relation_weight=0)
    model.compile(keras.optimizers.SGD(0.0), kg.losses.SampledSoftmax(2.0))
    (entities, relations), batch = model.get_weights(), sampler[0]
    h, r = entities[batch["anchors"]], relations[batch["backward"].astype(int)]
    (ids,) = batch["negatives"]
    true = np.exp(2 * complex_score(h, r, entities[batch["answers"]]))
    rivals = np.exp(2 * complex_score(h[:, None], r[:, None], entities[ids])) * ~batch["known"]
    total = true + (rivals / sampler.expected_counts(ids)).sum(1)
    loss = model.fit(sampler, epochs=1, verbose=0).history["loss"][0]
    np.testing.assert_allclose(loss, np.log(total / true).mean(), rtol=1e-5)
