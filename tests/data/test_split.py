import random
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgkeras as kg
from kgkeras.data.triples import difference, union
from tests.helpers import id_facts, ring_facts


def mentioned(facts):
    return {e for h, _, t in facts for e in (h, t)}, {r for _, r, _ in facts}


@given(id_facts, st.integers(0, 99), st.integers(0, 20))
def test_a_split_is_complete_or_says_what_is_possible(facts, seed, size):
    graph = kg.read_triples(facts)
    try:
        parts = graph.split(valid=size, test=0, seed=seed)
    except ValueError as error:
        most = int(re.search(r"holds out (\d+)", str(error))[1])
        parts, size = graph.split(valid=most, test=0, seed=seed + 1), most
    assert sorted(fact for part in parts for fact in part) == sorted(facts)
    assert (len(parts.valid), len(parts.test)) == (size, 0)
    assert mentioned(list(parts.train)) == mentioned(facts)


def test_the_seed_decides_and_row_order_does_not(graph):
    shuffled = kg.read_triples(random.Random(0).sample(ring_facts(), len(graph)))
    assert list(map(set, graph.split(seed=3))) == list(map(set, shuffled.split(seed=3)))
    assert set(graph.split(seed=3).test) != set(graph.split(seed=4).test)
    assert list(map(len, graph.split(0.1, 0.2))) == [252, 36, 72]


def test_a_star_cannot_be_split():
    star = [("hub", "has", i) for i in range(1000)]
    with pytest.raises(ValueError, match="holds out 0 "):
        kg.read_triples(star).split()
    with pytest.raises(ValueError, match="holds out 3 "):
        kg.read_triples([*star, (1, "has", 2), (3, "has", "hub")]).split()


@pytest.mark.parametrize("share", [-0.1, 1.5, float("nan")])
def test_a_wrong_share(graph, share):
    with pytest.raises(ValueError, match="`valid` must be a share"):
        graph.split(valid=share)


@given(id_facts, id_facts, st.sampled_from([1, 10**8]))
def test_set_operations_even_where_a_packed_key_would_overflow(a, b, scale):
    x, y = (np.array(facts, np.int32) * scale for facts in (a, b))
    assert (union(x, y) // scale).tolist() == sorted(map(list, {*a, *b}))
    assert (difference(x, y) // scale).tolist() == [list(fact) for fact in a if fact not in b]
