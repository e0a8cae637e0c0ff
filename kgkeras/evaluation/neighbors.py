"""The entities whose vectors have the greatest cosine with a query's.

A search has two stages. The first makes a shortlist, and the second scores it by the plain
formula. The exact first stage keeps only the best score of each chunk of candidates, since the
k best candidates lie in the k best chunks. That spares it all sorting, and most of its output.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import keras
import numpy as np
from keras import ops

from kgkeras import backend
from kgkeras.backend import Tensor, sharding
from kgkeras.evaluation.approximate import ApproximateIndex
from kgkeras.evaluation.scoring import finite
from kgkeras.evaluation.search import Answers
from kgkeras.layers.scoring.algebra import inner, inverse_root, transform, unit
from kgkeras.progress import if_slow

# Sizes come from short lists, since XLA compiles again for every new shape.
_HEIGHTS = (1, 32, 512)
_INDEX_HEIGHT = 4096  # FAISS scans a cell once for all the queries of a call that need it.
_ROWS_AT_ONCE = (32, 1024, 16_384)
_TILE_SCORES, _WIDEST_TILE = 1 << 20, 1 << 14
_MOST_HELD = 1 << 24  # The numbers that a block of queries may hold between the stages.
_RESCORING_COST = 16  # That of a candidate in the second stage, in chunks to choose from.
_PROBES = 1024
_LEAST_FOR_AN_INDEX, _MOST_K_FOR_AN_INDEX = 20_000, 1000

Shortlist = Callable[[np.ndarray], np.ndarray]


class Neighbors:
    """Searches a model's live vectors, of which it keeps no copy.

    Args:
        vectors: gives the vectors of a tensor of ids.
        variables: all that `vectors` reads.
        count: the number of entities.
    """

    def __init__(
        self, vectors: Callable[[Tensor], Tensor], variables: Sequence[keras.Variable], count: int
    ) -> None:
        self._vectors, self._count = vectors, count
        self._units = backend.compile_function(lambda ids: unit(vectors(ids)), variables)
        self._maxima = backend.compile_function(self._chunk_maxima, variables)
        self._cosines = backend.compile_function(self._paired, variables)
        self._index: tuple[ApproximateIndex, np.ndarray] | None = None

    def units(self, ids: np.ndarray) -> np.ndarray:
        """Returns some entities' vectors at length 1."""
        return _in_pieces(self._units, ids)

    def search(
        self,
        queries: np.ndarray,
        k: int,
        candidates: np.ndarray | None = None,
        approximate: bool = False,
    ) -> Answers:
        """Returns each query's k best candidates, other than itself.

        Args:
            queries: entities' ids, or vectors.
            k: the most answers for each.
            candidates: distinct ids in order. By default, all.
            approximate: whether an index may make the shortlists, where that is quicker.
        """
        indexed = self._count >= _LEAST_FOR_AN_INDEX and k <= _MOST_K_FOR_AN_INDEX
        if approximate and indexed and candidates is None:
            index = self._current_index()
            if shortlist := index.shortlist(k + 1):
                height = _INDEX_HEIGHT if k <= _MOST_K_FOR_AN_INDEX // 10 else _HEIGHTS[-1]
                return self._answers(queries, k, height, shortlist, index.threads)
        if candidates is None:
            candidates = np.arange(self._count, dtype=np.int32)
        k = min(k, len(candidates))
        balanced = math.sqrt(len(candidates) / (_RESCORING_COST * (k + 1)))
        chunk = 4 ** round(math.log(max(balanced, 1), 4))
        held = len(candidates) // chunk + 8 * (k + 1) * chunk
        heights = [h for h in _HEIGHTS if h == 1 or h * held <= _MOST_HELD]
        height = next((h for h in heights if len(queries) <= 4 * h), heights[-1])

        def exact(block: np.ndarray) -> np.ndarray:
            filled = np.resize(block, (height, block.shape[1]))
            return self._best_chunks(filled, k + 1, candidates, chunk)[: len(block)]

        return self._answers(queries, k, height, exact, 2)

    def _answers(
        self, queries: np.ndarray, k: int, height: int, shortlist: Shortlist, threads: int
    ) -> Answers:
        def answer(start: int) -> Answers:
            block, own = queries[start : start + height], np.array([-1])
            if block.ndim == 1:
                block, own = self.units(block), block
            else:
                block = block / np.maximum(np.linalg.norm(block, axis=1, keepdims=True), 1e-10)
            found = self._best(block, own, shortlist(block), k)
            return found._replace(queries=found.queries + start)

        # With two threads, one works on the host while XLA scores the other's tile.
        with ThreadPoolExecutor(sharding.threads(threads)) as pool:
            starts = range(0, len(queries), height)
            return Answers.join(list(if_slow(pool.map(answer, starts), "Searching", len(starts))))

    def _best(self, block: np.ndarray, own: np.ndarray, ids: np.ndarray, k: int) -> Answers:
        """Scores (queries, n) ids, among which -1 stands for none."""
        listed = (ids >= 0) & (ids != own[:, None])
        height = next(h for h in (*_HEIGHTS, _INDEX_HEIGHT) if len(block) <= h)
        filled = np.resize(block, (height, block.shape[1]))
        scores = np.full(ids.shape, -np.inf, np.float32)
        pairs = np.nonzero(listed)[0], ids[listed]
        scores[listed] = _in_pieces(lambda *pair: self._cosines(filled, *pair), *pairs)
        if k < ids.shape[1]:
            listed &= scores >= np.partition(scores, -k, axis=1)[:, -k, None]
        return Answers(np.nonzero(listed)[0], ids[listed], scores[listed].clip(-1, 1)).best(k)

    def _best_chunks(
        self, block: np.ndarray, count: int, candidates: np.ndarray, chunk: int
    ) -> np.ndarray:
        chunks = -(-len(candidates) // chunk)
        best = np.broadcast_to(np.arange(chunks), (len(block), chunks))
        if count < chunks:
            maxima = np.concatenate([m.T for m in self._tiles(block, candidates, chunk)], axis=1)
            best = np.argpartition(finite(maxima[:, :chunks]), -count, axis=1)[:, -count:]
        places = (best[..., None] * chunk + np.arange(chunk)).reshape(len(block), -1)
        return np.where(places < len(candidates), candidates.take(places, mode="clip"), -1)

    def _tiles(self, block: np.ndarray, candidates: np.ndarray, chunk: int) -> Iterator[np.ndarray]:
        width = min(_TILE_SCORES // len(block), _WIDEST_TILE, 1 << len(candidates).bit_length())
        for start in range(0, len(candidates), width):
            ids = candidates.take(np.arange(start, start + width), mode="clip")
            yield np.asarray(self._maxima(block, ids.reshape(-1, chunk)))

    def _chunk_maxima(self, queries: Tensor, ids: Tensor) -> Tensor:
        """Takes (chunks, chunk) ids, and returns (chunks, queries)."""
        vectors = self._vectors(ops.reshape(ids, (-1,)))
        squares = inner(vectors, vectors)
        scores = transform(vectors, queries) * inverse_root(squares)
        maxima = ops.max(ops.reshape(scores, (*ids.shape, -1)), axis=1)
        # On a CPU, XLA's maximum passes over NaN.
        sound = ops.isfinite(ops.sum(ops.reshape(squares, ids.shape), axis=1, keepdims=True))
        return ops.where(sound, maxima, float("nan"))

    def _paired(self, queries: Tensor, rows: Tensor, ids: Tensor) -> Tensor:
        vectors = self._vectors(ids)
        products = inner(backend.take_rows(queries, rows), vectors)
        return (products * inverse_root(inner(vectors, vectors)))[:, 0]

    def _current_index(self) -> ApproximateIndex:
        """Builds it again if the vectors have changed."""
        probe = self.units(np.linspace(0, self._count - 1, _PROBES, dtype=np.int32))
        if self._index is None or not np.array_equal(probe, self._index[1]):
            self._index = ApproximateIndex(self.units, self._count, self.search), probe
        return self._index[0]


def _in_pieces(function: Callable[..., Tensor], *columns: np.ndarray) -> np.ndarray:
    """Maps columns of ids through a compiled function, in pieces of a few sizes."""
    count = len(columns[0])
    size = next((n for n in _ROWS_AT_ONCE if count <= 2 * n), _ROWS_AT_ONCE[-1])
    pieces = (
        function(*(np.resize(x[start : start + size], size).astype(np.int32) for x in columns))
        for start in range(0, max(count, 1), size)
    )
    return finite(np.concatenate([np.asarray(piece) for piece in pieces])[:count])
