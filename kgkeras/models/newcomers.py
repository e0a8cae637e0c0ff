"""The first vectors of entities that join a trained model with their facts."""

import numpy as np
from keras import ops
from scipy import sparse

from kgkeras.backend import pieces
from kgkeras.data.knowledge import Knowledge
from kgkeras.data.queries import Queries
from kgkeras.layers.triple_scorer import TripleScorer

_ROUNDS = 8
_AT_ONCE = 8192
# At the usual length, an ideal direction would outscore the true answers of like queries.
_MODESTY = 0.55


def start_from_neighbours(
    network: TripleScorer, knowledge: Knowledge, facts: np.ndarray, by_scorer: bool
) -> None:
    """Gives each the mean of its neighbours' guesses, those next to old entities first.

    A guess is the scorer's query, which is the ideal answer. Where there is none, as under a
    new relation, it is the neighbour's own vector.
    """
    assert knowledge.newcomers is not None
    waiting, new_relations = (mask.copy() for mask in knowledge.newcomers)
    table, scorer, asked = network.entities, network.scorer, Queries.both_ways(facts)
    by_scorer = by_scorer and scorer.has_kernel and not scorer.by_relation
    old = np.flatnonzero(~waiting & (knowledge.training_degrees() > 0)).astype(np.int32)
    usual = np.median(_lengths(np.asarray(table.lookup(old[:: -(-len(old) // _AT_ONCE)]))))

    def guesses(queries: Queries) -> np.ndarray:
        vectors, directed = table.lookup(queries.anchors), queries.directed
        if by_scorer:
            rows = network.relations.lookup(network.relation_rows(directed))
            ideal = scorer.query(vectors, network.orient(rows, directed))
            vectors = ops.where(new_relations[queries.relations, None], vectors, ideal)
        return np.asarray(vectors)

    for _ in range(_ROUNDS):
        links = asked.take(waiting[asked.answers] & ~waiting[asked.anchors])
        if not links.size:
            return
        ids, slots, counts = np.unique(links.answers, return_inverse=True, return_counts=True)
        means = np.zeros((len(ids), table.dim), np.float32)
        for start in range(0, links.size, _AT_ONCE):
            part = slice(start, start + _AT_ONCE)
            touched, rows = np.unique(slots[part], return_inverse=True)
            shares = sparse.csr_array((1 / counts[slots[part]], (rows, np.arange(len(rows)))))
            means[touched] += shares @ guesses(links.take(part))
        if table.unit_norm or scorer.metric == "dot":  # There a guess is only a direction.
            means *= (
                (1.0 if table.unit_norm else _MODESTY) * usual / np.maximum(_lengths(means), 1e-20)
            )
        pieces.write(table.embeddings, [means], ids)
        waiting[ids] = False


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.linalg.norm(vectors, axis=1, keepdims=True)
