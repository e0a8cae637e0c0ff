import keras
import numpy as np
import pytest

import kgkeras as kg
from tests.helpers import transe

FACTS = [("a", "r", "b"), ("c", "r", "d"), ("e", "s", "a")]


def test_each_facts_loss_is_scaled_by_its_own_weight():
    given = [0.0, 0.5, 3.0]
    graph = kg.read_triples([(*f, w) for f, w in zip(FACTS, given, strict=True)][::-1], weight=3)
    model = kg.models.TransEPlus(graph, dim=4, curriculum=False, l2=0)
    model.compile(keras.optimizers.SGD(0.0), kg.losses.SampledSoftmax())
    entities, relations = model.get_weights()[:2]
    sampler = kg.sampling.UniformSampler(graph, batch_size=2)

    total = 0
    for batch in sampler:
        for anchor, relation, backward, answer in zip(
            *(batch[name][batch["real"]] for name in kg.sampling.Queries._fields), strict=True
        ):
            scores = transe(2)(entities[anchor], relations[2 * relation + backward], entities)
            weight = given[(answer if backward else anchor) // 2]
            total += weight * (np.log(np.exp(scores).sum()) - scores[answer])
    assert model.fit(sampler, epochs=1, verbose=0).history["loss"][0] == pytest.approx(total / 3)


def test_weights_that_are_all_zero_are_refused():
    with pytest.raises(ValueError, match="every weight"):
        kg.sampling.UniformSampler(kg.read_triples([(*f, 0) for f in FACTS], weight=3))
