"""Set operations on arrays of id triples, shaped (facts, 3): head, relation, tail."""

import numpy as np

NO_TRIPLES = np.empty((0, 3), np.int32)


def sort_keys(triples: np.ndarray) -> np.ndarray:
    """Returns one int64 per row that sorts and compares as the row does."""
    heads, relations, tails = (int(n) + 1 for n in triples.max(axis=0, initial=0))
    pairs = triples[:, 0].astype(np.int64) * relations + triples[:, 1]
    if heads * relations * tails >= 2**63:
        pairs = np.unique(pairs, return_inverse=True)[1]
    return pairs * tails + triples[:, 2]


def first_rows(triples: np.ndarray) -> np.ndarray:
    """Returns where each distinct triple first stands, in the triples' sorted order."""
    return np.unique(sort_keys(triples), return_index=True)[1]


def union(*parts: np.ndarray) -> np.ndarray:
    """Returns the distinct triples of all parts, sorted."""
    triples = np.concatenate(parts)
    return triples[first_rows(triples)]


def difference(triples: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Returns the distinct triples that are not among `others`, in their own order."""
    return triples[new_rows(triples, others)]


def new_rows(triples: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Returns the positions of that difference in `triples`."""
    rows = np.sort(first_rows(np.concatenate([others, triples]))) - len(others)
    return rows[rows >= 0]


def degrees(triples: np.ndarray, num_entities: int = 0) -> np.ndarray:
    """Returns how often each entity is a head or a tail."""
    return np.bincount(triples[:, ::2].ravel(), minlength=num_entities)
