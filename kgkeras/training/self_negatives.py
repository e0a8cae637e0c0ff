"""Which queries get their own entity as one more negative."""

import numpy as np

from kgkeras.data import Graph
from kgkeras.data.fact_index import FactIndex
from kgkeras.data.queries import Queries

# The share of a run after which the curriculum has reached every query.
_RAMP = 0.7
_MOST_PROBES = 500_000


class SelfNegatives:
    """A query's own entity is its hardest wrong answer, and uniform draws all but never hit it.

    It is never used where the loop (e, r, e) is a training fact.

    Args:
        graph: the training facts.
        curriculum: whether it comes in step by step, and only for relations that are mostly
            one-way. A translation can fit a symmetric relation only by staying in place, so
            there it has to rank the entity itself first.
    """

    def __init__(self, graph: Graph, curriculum: bool) -> None:
        ids, count = graph.ids, len(graph.relation_vocabulary)
        self._loops = FactIndex(ids[ids[:, 0] == ids[:, 2]], len(graph.entity_vocabulary), count)
        self._one_way = None
        if curriculum:
            sample = ids[:: -(-len(ids) // _MOST_PROBES)]
            mirrors = Queries.of(sample[:, ::-1], backward=False)
            index = FactIndex(ids, len(graph.entity_vocabulary), count, mirrors)
            unmirrored = np.bincount(sample[~index.contains(mirrors), 1], minlength=count)
            self._one_way = 2 * unmirrored >= np.bincount(sample[:, 1], minlength=count)

    def __call__(self, queries: Queries, progress: float) -> np.ndarray:
        chosen = ~self._loops.contains(queries._replace(answers=queries.anchors))
        if self._one_way is not None:
            chosen &= self._one_way[queries.relations]
            chosen[round(progress / _RAMP * queries.size) :] = False  # The batch is shuffled.
        return chosen
