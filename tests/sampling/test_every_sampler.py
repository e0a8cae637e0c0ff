import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kgkeras as kg
from kgkeras.evaluation.scoring import Scoring
from tests.helpers import id_facts
from tests.sampling.kinds import KINDS, both_ways, offers

pytestmark = pytest.mark.parametrize("kind", KINDS)


class ByNumber(Scoring):
    def scores(self, queries):
        return queries.answers.astype(np.float32)


@settings(max_examples=15)
@given(id_facts, st.integers(1, 70), st.integers(1, 20), st.booleans())
def test_no_training_fact_is_called_false(kind, facts, size, negatives, shared):
    graph = kg.read_triples(facts)
    sampler = KINDS[kind](graph, negatives, size, shared=shared)
    sampler.consult(ByNumber())
    known = both_ways(graph)
    for (*query, _), found in offers(sampler):
        assert not {(*query, e) for e in found} & known
    false = sampler.corrupt(kg.sampling.Queries.both_ways(graph.ids), 3, np.random.default_rng(0))
    assert not set(map(tuple, false.triples.tolist())) & set(map(tuple, graph.ids.tolist()))
    counts = sampler.expected_counts(sampler[0]["negatives"])
    assert ((counts > 0) & np.isfinite(counts)).all()


def test_a_relation_with_one_tail_or_all_pairs_gets_no_false_negative(kind):
    everyone = [(a, "knows", b) for a in range(6) for b in range(6)]
    graph = kg.read_triples(everyone + [(a, "lives_in", 0) for a in range(6)])
    sampler = KINDS[kind](graph, 8, 16)
    sampler.consult(ByNumber())
    for (_, relation, backward, _), found in offers(sampler, epochs=2):
        assert 0 not in found if (relation, backward) == (1, False) else not found


def test_the_seed_decides_and_the_order_of_rows_does_not(kind, graph):
    def drawn(facts, seed):
        sampler = KINDS[kind](kg.read_triples(facts), 8, 100, seed)
        sampler.consult(ByNumber())
        return list(offers(sampler))

    assert drawn(list(graph), 1) == drawn(list(graph)[::-1], 1) != drawn(list(graph), 2)


@pytest.fixture(scope="module")
def learner(splits):
    """One model for all, as a step that fits the batches' shape is not compiled again."""
    model = kg.models.LinkPredictor(splits.train, dim=32)
    return model, [variable.numpy() for variable in (*model.weights, *model.optimizer.variables)]


def test_it_trains_a_model(kind, splits, learner):
    model, first = learner
    for variable, value in zip((*model.weights, *model.optimizer.variables), first, strict=True):
        variable.assign(value)
    model.fit(KINDS[kind](splits.train, 16, 64), epochs=20, verbose=0)
    assert model.evaluate(splits.test, verbose=0)[0] > 0.7
