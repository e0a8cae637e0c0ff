"""A FAISS index that makes shortlists of near vectors, and measures what they miss."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from kgkeras.errors import import_extra
from kgkeras.evaluation.search import Answers
from kgkeras.progress import if_slow

# The aim on the trial queries. It stands above the 0.95 that is promised, for sampling error.
_RECALL = 0.97
_TRIALS = 512
_POINTS_PER_CELL = 48
_ADDED_AT_ONCE = 1 << 16
_SURPLUSES = (2, 4, 8, 16, 32)
# Scoring an entry of a shortlist takes about as long as scanning this many codes.
_CODES_PER_ENTRY = 500


class _Effort(NamedTuple):
    cost: float
    cells: int
    length: int


class ApproximateIndex:
    """Sorts the vectors into cells by k-means, and keeps two bits of each number.

    Args:
        units: gives the unit vectors of an array of ids.
        count: the number of entities.
        exact: the exact search, of entities' ids and k.
    """

    threads = 1  # FAISS has its own.

    def __init__(
        self,
        units: Callable[[np.ndarray], np.ndarray],
        count: int,
        exact: Callable[[np.ndarray, int], Answers],
    ) -> None:
        self._faiss = faiss = import_extra("faiss", "search")
        self._units, self._exact = units, exact
        cells, rng = round(math.sqrt(count)), np.random.default_rng(0)
        self._trials = rng.choice(count, _TRIALS, replace=False)
        sample = _even(units(rng.choice(count, cells * _POINTS_PER_CELL, replace=False)))
        dim = sample.shape[1]
        # Codes of the offsets from each cell's centre would be finer, but eight times as slow.
        layout = f"IVF{cells},PQ{dim // 2}x4fs"
        self._index = faiss.index_factory(dim, layout, faiss.METRIC_INNER_PRODUCT)
        self._index.pq.cp.max_points_per_centroid = 256
        self._index.train(sample)
        for start in if_slow(range(0, count, _ADDED_AT_ONCE), "Indexing"):
            self._index.add(_even(units(np.arange(start, min(start + _ADDED_AT_ONCE, count)))))
        self._efforts: dict[int, _Effort | None] = {}

    def shortlist(self, k: int) -> Callable[[np.ndarray], np.ndarray] | None:
        """Returns the quickest search whose lists hold enough of the k best, if there is one."""
        if k not in self._efforts:
            self._efforts[k] = self._least_effort(k)
        effort = self._efforts[k]
        return partial(self._search, effort.cells, effort.length) if effort else None

    def _search(self, cells: int, length: int, queries: np.ndarray) -> np.ndarray:
        options = self._faiss.SearchParametersIVF(nprobe=cells)
        return self._index.search(_even(queries), length, params=options)[1].astype(np.int32)

    def _least_effort(self, k: int) -> _Effort | None:
        index, queries = self._index, self._units(self._trials)
        truth, best = self._exact(self._trials, k - 1), None
        wanted = truth.queries * index.ntotal + truth.ids
        for cells in np.unique(np.geomspace(2, index.nlist, 37).astype(int)).tolist():
            scanning = cells * index.ntotal / index.nlist
            if best and scanning > best.cost:
                break
            found = self._search(cells, k * _SURPLUSES[-1], queries)
            found = np.where(found < 0, -1, np.arange(_TRIALS)[:, None] * index.ntotal + found)
            for length in (k * surplus for surplus in _SURPLUSES):
                if np.isin(wanted, found[:, :length]).mean() >= _RECALL:
                    effort = _Effort(scanning + _CODES_PER_ENTRY * length, cells, length)
                    best = min(best or effort, effort)
                    break
        return best


def _even(vectors: np.ndarray) -> np.ndarray:
    """A code stands for two numbers."""
    return np.pad(vectors, [(0, 0), (0, vectors.shape[1] % 2)])
