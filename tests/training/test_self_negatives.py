import numpy as np

from kgkeras.data.queries import Queries
from kgkeras.training.self_negatives import SelfNegatives


def test_the_curriculum_phases_in_and_spares_symmetric_relations(graph):
    queries = Queries.of(np.random.default_rng(0).permutation(graph.ids), backward=False)
    one_way = queries.relations != graph.relations.index("teammate")
    start, middle, end = (SelfNegatives(graph, True)(queries, share) for share in (0, 0.35, 0.7))
    assert not start.any()
    assert middle.tolist() == (one_way & (np.arange(360) < 180)).tolist()
    assert end.tolist() == one_way.tolist()
