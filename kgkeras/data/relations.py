"""What the facts show of each relation: how many answers it has, and what mirrors it."""

import numpy as np
from scipy import sparse

from kgkeras.data.fact_index import FactIndex
from kgkeras.data.queries import Queries
from kgkeras.data.triples import pair_keys

# The share of a relation's facts that must stand reversed under one relation. Held-out facts
# keep it below 1.
_MOSTLY = 0.8


def distinct_ends(triples: np.ndarray, count: int) -> np.ndarray:
    """Returns the numbers of distinct heads and of distinct tails of `count` relations."""
    ends = []
    for column in (0, 2):
        pairs = np.sort(triples[:, column].astype(np.int64) * count + triples[:, 1])
        ends.append(np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] % count, minlength=count))
    return np.stack(ends)


def inverses(triples: np.ndarray, count: int) -> np.ndarray:
    """Returns the relation that holds most of each one's facts reversed, or -1.

    A symmetric relation gets itself.
    """
    triples = triples[triples[:, 0] != triples[:, 2]]
    heads, relations, tails = triples.T
    found = np.full(count, -1)
    if not len(heads):
        return found
    pairs = np.unique(pair_keys(triples), return_inverse=True)
    forward, backward = (
        sparse.csr_array(
            (np.ones(len(heads), np.float32), (2 * pairs[1] + up, relations)),
            (2 * len(pairs[0]), count),
        )
        for up in (heads < tails, heads > tails)
    )
    shared = (forward.T @ backward).tocoo()
    sizes = np.bincount(relations, minlength=count)
    mostly = np.flatnonzero(shared.data >= _MOSTLY * sizes[shared.row])
    best_last = mostly[np.lexsort(((shared.row == shared.col)[mostly], shared.data[mostly]))]
    found[shared.row[best_last]] = shared.col[best_last]
    return found


def given_away(
    triples: np.ndarray, training: np.ndarray, inverse: np.ndarray, entities: int
) -> np.ndarray:
    """Marks the triples that stand reversed in `training`, under their relation's inverse."""
    mirrors = Queries.of(triples[:, ::-1], backward=False)
    mirrors = mirrors._replace(relations=np.maximum(inverse[mirrors.relations], 0))
    known = FactIndex(training, entities, len(inverse), mirrors).contains(mirrors)
    return known & (inverse[triples[:, 1]] >= 0) & (triples[:, 0] != triples[:, 2])
