"""Choosing facts to hold out while every entity and relation stays in training."""

from numbers import Integral

import numpy as np

from kgkeras.data.triples import first_rows
from kgkeras.errors import whole_number


def split_rows(
    triples: np.ndarray, valid: float, test: float, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Returns the row numbers of the train, validation and test facts."""
    total = len(triples)
    n_valid, n_test = _count("valid", valid, total), _count("test", test, total)
    wanted = n_valid + n_test

    by_label = first_rows(triples)
    order = np.random.default_rng(whole_number("seed", seed)).permutation(by_label)
    needed = _last_mentions(triples, order)
    if total - needed.sum() < wanted:
        needed = _small_cover(triples, by_label)
    spare = order[~needed[order]]
    if len(spare) < wanted:
        share = np.floor(len(spare) / max(total, 1) * 1000) / 1000
        raise ValueError(
            f"Cannot hold out {wanted:,} of {total:,} facts and keep every entity and relation "
            f"in training. The largest possible split that was found holds out {len(spare):,} "
            f"(valid + test = {share:g}). Ask for less, or for none with valid=0 and test=0."
        )
    train = np.ones(total, bool)
    train[spare[:wanted]] = False
    return np.flatnonzero(train), np.sort(spare[n_test:wanted]), np.sort(spare[:n_test])


def _count(name: str, size: float, total: int) -> int:
    if isinstance(size, Integral) and size >= 0:
        return int(size)
    if not 0 <= size < 1:
        raise ValueError(
            f"`{name}` must be a share from 0 to below 1, or a number of facts. Received: {size!r}"
        )
    return max(round(size * total), 1) if size else 0


def _last_mentions(triples: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Marks each entity's and each relation's last fact in `order`.

    Facts are held out from the front, so this barely biases the choice.
    """
    needed = np.zeros(len(triples), bool)
    for columns in ((0, 2), (1,)):
        last = np.full(triples[:, columns].max(initial=0) + 1, -1)
        for column in columns:
            np.maximum.at(last, triples[order, column], np.arange(len(order)))
        needed[order[last[last >= 0]]] = True
    return needed


def _small_cover(triples: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Marks few facts that mention everything; greedy, as the fewest is NP-hard to find."""
    nodes = triples.astype(np.int64)
    nodes[:, 1] += triples.max() + 1
    degree = np.bincount(nodes.ravel())
    rarest = degree[nodes].min(axis=1)
    needed = rarest == 1
    covered = np.zeros(len(degree), bool)
    covered[nodes[needed]] = True
    order = order[np.argsort(rarest[order], kind="stable")]
    for gain in (3, 2, 1):
        for row in order[(~covered[nodes[order]]).sum(axis=1) >= gain]:
            if 3 - np.count_nonzero(covered[nodes[row]]) >= gain:
                needed[row] = covered[nodes[row]] = True
    return needed
