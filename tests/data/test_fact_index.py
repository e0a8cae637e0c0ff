from unittest import mock

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kgkeras.data import fact_index
from kgkeras.data.fact_index import FactIndex
from kgkeras.data.queries import Queries
from tests.helpers import id_facts


def test_an_empty_index_knows_nothing():
    queries = Queries.both_ways(np.array([[0, 0, 1]]))
    assert not FactIndex(np.empty((0, 3), np.int32), 2, 1).contains(queries).any()


@given(id_facts, st.integers(0, 999), st.sampled_from([1, 3, 12]), st.booleans())
def test_every_lookup_equals_a_search_of_the_facts(facts, seed, groups, huge):
    rng = np.random.default_rng(seed)
    with mock.patch.multiple(fact_index, _MOST_PAIRS=0 if huge else 1 << 62, _TRIPLES_AT_ONCE=7):
        index = FactIndex(np.array(facts * 2), 12, 3)
    queries = Queries.of(rng.integers(0, [12, 3, 12], (12, 3)), rng.random(12) < 0.5)

    def known(row, entity):
        anchor, relation, backward, _ = (field[row] for field in queries)
        return ((entity, relation, anchor) if backward else (anchor, relation, entity)) in facts

    rows = range(12)
    assert index.contains(queries).tolist() == [known(i, queries.answers[i]) for i in rows]
    for candidates in (np.arange(3, 9), np.unique(rng.integers(0, 12, 5))):
        expected = [[known(i, c) for c in candidates] for i in rows]
        assert index.known_among(queries, candidates).tolist() == expected
    negatives = rng.integers(0, 12, (groups, 7))
    expected = [[known(i, c) for c in negatives[i * groups // 12]] for i in rows]
    assert index.known_negatives(queries, negatives).tolist() == expected
