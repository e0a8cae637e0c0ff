"""Facts with their relations and directions pruned away."""

import numpy as np

from kgkeras.data.graph import Graph
from kgkeras.data.triples import union
from kgkeras.data.vocabulary import Vocabulary

_LINK = Vocabulary(["link"], "relation")


def as_pairs(graph: Graph) -> Graph:
    """Returns a graph of one relation, with each linked pair once. Loops are left out."""
    siblings = list(map(_pairs, graph.siblings))
    return Graph(_pairs(graph.ids), graph.entity_vocabulary, _LINK, siblings, graph.name)


def _pairs(triples: np.ndarray) -> np.ndarray:
    heads, tails = triples[triples[:, 0] != triples[:, 2], ::2].T
    return union(np.stack([np.minimum(heads, tails), 0 * heads, np.maximum(heads, tails)], axis=1))
