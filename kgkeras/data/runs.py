"""Arranging facts in runs of one relation, for scorers that do heavy work per relation."""

import numpy as np


def into_runs(keys: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
    """Cuts the positions of `keys` into rows of `length` that hold one key each.

    Returns:
        The positions, shaped (runs, length), and which of them are real. A key's last run is
        filled up with repeats of its last position.
    """
    order = np.argsort(keys, kind="stable")
    counts = np.bincount(keys)
    runs = -(-counts // length)
    ends = np.repeat(counts.cumsum(), runs)
    firsts = ends - np.repeat(counts, runs)
    firsts += length * (np.arange(len(ends)) - np.repeat(runs.cumsum() - runs, runs))
    places = firsts[:, None] + np.arange(length)
    return order[np.minimum(places, ends[:, None] - 1)], places < ends[:, None]


def count_runs(keys: np.ndarray, length: int) -> int:
    return int((-(-np.bincount(keys) // length)).sum())


def positions_by_key(keys: np.ndarray) -> list[np.ndarray]:
    """Returns the positions of each key that occurs. Keys are whole numbers."""
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order], prepend=-1)))[1:]
