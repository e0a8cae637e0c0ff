from collections import Counter

import numpy as np
import pytest

import kgkeras as kg
from kgkeras.sampling import rehearsal


@pytest.mark.parametrize("run", [1, 4])
def test_every_fact_has_the_same_expected_weight(graph, monkeypatch, run):
    monkeypatch.setattr(rehearsal, "_LEAST_OLD_FACTS", 80)
    whole, pick = rehearsal.with_old_facts(graph.take(slice(40)), graph.ids)
    sampler = kg.sampling.UniformSampler(whole, batch_size=128)
    sampler.rehearsal = pick
    order, totals = sampler.order_in_runs(run), Counter()
    for epoch in range(400):
        for index in range(len(order)):
            queries, weights, _ = order.batch(epoch, index)
            for fact, weight in zip(queries.triples.tolist(), weights, strict=True):
                totals[tuple(fact)] += weight / 400
    means = np.array([totals[tuple(fact)] for fact in graph.ids.tolist()])
    assert means[:40] == pytest.approx(0.25, abs=1e-4)
    assert means[40:].mean() == pytest.approx(0.25, abs=0.01)
    assert means[40:].min() > 0.1
