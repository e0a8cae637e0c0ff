"""Set operations on arrays of id triples, shaped (facts, 3): head, relation, tail."""

import numpy as np
import pandas as pd

NO_TRIPLES = np.empty((0, 3), np.int32)


def sort_keys(triples: np.ndarray) -> np.ndarray:
    """Returns one int64 per row that sorts and compares as the row does."""
    heads, relations, tails = (int(column.max(initial=0)) + 1 for column in triples.T)
    pairs = triples[:, 0].astype(np.int64) * relations + triples[:, 1]
    if heads * relations * tails >= 2**63:
        pairs = np.unique(pairs, return_inverse=True)[1]
    return pairs * tails + triples[:, 2]


def pair_keys(triples: np.ndarray) -> np.ndarray:
    """Returns one int64 per row that names its two entities, in either order."""
    heads, tails = triples[:, 0].astype(np.int64), triples[:, 2]
    return np.minimum(heads, tails) << 32 | np.maximum(heads, tails)


def first_rows(triples: np.ndarray) -> np.ndarray:
    """Returns where each distinct triple first stands, in the triples' sorted order."""
    keys = sort_keys(triples)
    order = np.argsort(keys)  # Several times as quick as the stable sort of `np.unique`.
    keys.sort()
    is_first = np.append(True, keys[1:] != keys[:-1])[: len(keys)]
    return order if is_first.all() else np.minimum.reduceat(order, np.flatnonzero(is_first))


def union(*parts: np.ndarray) -> np.ndarray:
    """Returns the distinct triples of all parts, sorted."""
    triples = np.concatenate(parts)
    return triples[first_rows(triples)]


def difference(triples: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Returns the distinct triples that are not among `others`, in their own order."""
    return triples[new_rows(triples, others)]


def new_rows(triples: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Returns the positions of that difference in `triples`."""
    keys = sort_keys(np.concatenate([others, triples]) if len(others) else triples)
    ordered = np.sort(keys)
    repeated = np.flatnonzero(pd.Series(keys).isin(ordered[1:][ordered[1:] == ordered[:-1]]))
    is_new = np.ones(len(keys), bool)  # As a rule, few repeat.
    is_new[repeated] = ~pd.Series(keys[repeated]).duplicated()
    return np.flatnonzero(is_new[len(others) :])


def degrees(triples: np.ndarray, num_entities: int = 0) -> np.ndarray:
    """Returns how often each entity is a head or a tail."""
    return np.bincount(triples[:, ::2].ravel(), minlength=num_entities)
