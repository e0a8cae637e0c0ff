import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import kgkeras as kg
from kgkeras.sampling.order import Order
from tests.helpers import id_facts


@given(id_facts, st.integers(1, 70), st.integers(1, 9), st.integers(0, 5))
def test_two_epochs_deal_each_fact_once_each_way_in_runs_of_one_relation(facts, size, run, seed):
    order = Order(kg.read_triples(facts).with_ids(np.array(facts)), size, seed, run)
    dealt = []
    for epoch in (2, 3):
        for index in range(len(order)):
            queries, weights, _ = order.batch(epoch, index)
            assert size <= queries.size < size + run
            assert not np.ptp(queries.directed.reshape(-1, run), axis=1).any()
            dealt += zip(*queries.take(weights > 0), strict=True)
        assert len(dealt) == (epoch - 1) * len(facts)
    forward, backward = [(h, r, 0, t) for h, r, t in facts], [(t, r, 1, h) for h, r, t in facts]
    assert sorted(dealt) == sorted(forward + backward)
