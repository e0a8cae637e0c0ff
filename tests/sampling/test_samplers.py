import keras
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgkeras as kg
from kgkeras.sampling import NegativeSampler, UniformSampler
from tests.helpers import id_facts, same_weights


def rows(batch):
    fields = (batch[name].tolist() for name in ("anchors", "relations", "backward", "answers"))
    return list(zip(*fields, strict=True))


def fact(anchor, relation, backward, other):
    return (other, relation, anchor) if backward else (anchor, relation, other)


@given(id_facts, st.integers(1, 70), st.integers(1, 14), st.booleans())
def test_two_epochs_show_each_fact_both_ways_and_mask_the_known(facts, size, negatives, shared):
    sampler = UniformSampler(facts, negatives, size, shared=shared)
    known = set(map(tuple, sampler.graph.ids.tolist()))
    seen = []
    for _ in range(2):
        for batch in sampler:
            for i, (*query, answer) in enumerate(rows(batch)):
                seen += [(fact(*query, answer), query[2])] * int(batch["weights"][i])
                offered = batch["negatives"][0 if shared else i]
                assert batch["known"][i].tolist() == [fact(*query, e) in known for e in offered]
        assert {f for f, _ in seen} == known
        sampler.on_epoch_end()
    assert sorted(seen) == sorted((f, backward) for f in known for backward in (False, True))


def test_a_batch_depends_on_seed_epoch_and_index_alone(graph):
    def batch(seed, epoch, index, warm=False):
        sampler = UniformSampler(graph, 8, 50, seed)
        if warm:
            sampler.batch(7, 0)
        return keras.tree.map_structure(np.ndarray.tolist, sampler.batch(epoch, index))

    assert isinstance(UniformSampler(graph), keras.utils.PyDataset)
    assert batch(0, 1, 2) == batch(0, 1, 2, warm=True)
    for other in (batch(1, 1, 2), batch(0, 2, 2), batch(0, 1, 3)):
        assert other["negatives"] != batch(0, 1, 2)["negatives"]


def test_without_masking_only_the_answer_is_spared(graph):
    batch = UniformSampler(graph, 100, mask_known=False)[0]
    assert batch["known"].tolist() == np.eye(40, dtype=bool)[batch["answers"]].tolist()


def test_negatives_are_uniform(graph):
    sampler = UniformSampler(graph, 10)
    counts = np.bincount(np.ravel([sampler.batch(i, 0)["negatives"] for i in range(800)]))
    assert len(counts) == 40
    assert np.abs(counts - 200).max() < 50


class InGroups(NegativeSampler):
    def sample(self, queries, rng):
        return rng.choice(queries.answers, (4, self.negatives))


def test_a_users_sampler_trains_the_same_with_any_number_of_workers(splits):
    models = [kg.models.LinkPredictor(splits.train, dim=32) for _ in range(2)]
    for model, workers in zip(models, (1, 3), strict=True):
        model.fit(InGroups(splits.train, 16, 64, workers=workers), epochs=20, verbose=0)
    assert same_weights(*models)
    assert models[0].evaluate(splits.test, verbose=0)[0] > 0.7


@pytest.mark.parametrize(
    ("sample", "message"),
    [
        (lambda rng: [0, 40], "ids from 0 to 39"),
        (lambda rng: [-1], "ids from 0 to 39"),
        (lambda rng: [0.5], "integer ids"),
        (lambda rng: np.zeros((7, 2), int), "divides the batch size"),
        (lambda rng: [], "must return the shape"),
        (lambda rng: np.arange(rng.integers(1, 40)), "same shape every time"),
    ],
)
def test_a_faulty_sampler_is_named(graph, sample, message):
    class Faulty(NegativeSampler):
        def sample(self, queries, rng):
            return sample(rng)

    with pytest.raises(ValueError, match=f"Faulty.sample .*{message}"):
        kg.models.LinkPredictor(graph, dim=4).fit(Faulty(graph, batch_size=64), verbose=0)
