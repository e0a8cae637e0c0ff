"""The first vectors of a dual tower's table.

From random rows, a sparse graph is learnt by heart: each row joins its few neighbours, and
learns nothing of theirs.
"""

import numpy as np
from scipy import sparse

from kgkeras import backend
from kgkeras.data import Graph
from kgkeras.data.knowledge import Knowledge
from kgkeras.data.pairs import as_pairs
from kgkeras.errors import report
from kgkeras.layers import EmbeddingTable
from kgkeras.models.stored import StoredModel

_HOPS = 8


def spread(vectors: np.ndarray, graph: Graph) -> np.ndarray:
    """Averages each vector with its neighbours', again and again. Hubs count less."""
    heads, _, tails = as_pairs(graph).ids.T
    ends = np.concatenate([heads, tails]), np.concatenate([tails, heads])
    shares = np.bincount(ends[1])[ends[1]].astype(np.float32) ** -0.5
    links = sparse.csr_array((shares, ends), (len(vectors),) * 2)
    vectors = _to_unit(np.array(vectors))
    for _ in range(_HOPS):
        vectors += _to_unit(links @ vectors)
        _to_unit(vectors)
    return vectors


def copied(source: StoredModel, table: EmbeddingTable, knowledge: Knowledge) -> np.ndarray:
    """Matches entities by label. Those that `source` never learnt keep their row of `table`."""
    rows = source.knowledge.entities.find(knowledge.entities.labels)
    known = (rows >= 0) & (source.knowledge.training_degrees()[rows] > 0)
    if not known.any():
        raise ValueError(
            "`start_from` was trained on none of the graph's entities. "
            + source.knowledge.entities.describe_unknown(knowledge.entities.labels[0])
        )
    if lacking := int((~known & (knowledge.training_degrees() > 0)).sum()):
        report(f"`start_from` was not trained on {lacking:,} entities, which start at random.")
    backend.sync(source)
    vectors = np.array(table.embeddings)
    vectors[known] = source.entity_table.embeddings.numpy()[rows[known]]
    return _to_unit(vectors)


def _to_unit(vectors: np.ndarray) -> np.ndarray:
    """Works in place."""
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 1e-20)[:, None]
    return vectors
