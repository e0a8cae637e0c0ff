"""The rank of each true answer among its rivals, and the metrics over those ranks."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from kgkeras.backend import sharding
from kgkeras.data.fact_index import FactIndex
from kgkeras.data.queries import Queries
from kgkeras.errors import NotFiniteError
from kgkeras.evaluation.scoring import NOT_FINITE, Contests, Scoring

_CONTESTS_PER_QUERY = 2
_TILES_PER_SETTLING = 8

HITS_AT = (1, 3, 10)


def rank_triples(
    kernels: Scoring,
    triples: np.ndarray,
    candidates: np.ndarray,
    known: FactIndex | None,
    progress: Callable[[int], None] | None = None,
) -> np.ndarray:
    """Returns the tail ranks and the head ranks of id triples, shaped (2, triples).

    A rank is 1, plus the rivals that score higher, plus half of those that tie. The rivals
    are the sorted `candidates`, less the answer itself and the answers in `known`.
    `progress` hears how many queries are done.
    """
    if not kernels.weights_are_finite():
        raise NotFiniteError(NOT_FINITE)
    queries = Queries.both_ways(triples)
    true_scores = kernels.scores(queries)
    ranks = np.empty(queries.size)

    def rank(job: tuple[np.ndarray, Queries, Contests]) -> int:
        rows, block, contests = job
        ranks[rows] = _rank_block(kernels, block, contests, candidates, known)[: len(rows)]
        return len(rows)

    jobs = (
        (part[rows], block, contests)
        for part in kernels.parts(queries)
        for rows, block, contests in _blocks(kernels, queries.take(part), true_scores[part])
    )
    # With two threads, one prepares a tile on the host while XLA scores the other's.
    with ThreadPoolExecutor(sharding.threads(2)) as pool:
        for done in itertools.accumulate(pool.map(rank, jobs)):
            if progress:
                progress(done)
    return ranks.reshape(2, -1)


def _blocks(
    kernels: Scoring, queries: Queries, scores: np.ndarray
) -> Iterator[tuple[np.ndarray, Queries, Contests]]:
    """Yields rows of `queries`, the distinct queries among them, and their contests.

    Facts often ask the same thing, and a distinct query is scored once for them all.
    """
    order = np.lexsort((queries.directed, queries.anchors))
    changes = np.diff(np.stack([queries.anchors, queries.directed])[:, order], prepend=-1)
    is_new = changes.any(axis=0)
    starts, numbers = np.flatnonzero(is_new), np.cumsum(is_new, dtype=np.int32) - 1
    height = kernels.block_height(len(starts))
    room = height * _CONTESTS_PER_QUERY
    done = 0
    while done < queries.size:
        within = numbers[done : done + room] - numbers[done]
        within = within[within < height]
        rows = order[done : done + len(within)]
        distinct = order[starts[numbers[done] : numbers[done] + height]]
        # The padding has a score that nothing comes close to.
        bars = np.pad(scores[rows], (0, room - len(rows)), constant_values=1e18)
        contests = Contests(np.resize(within, room), np.resize(queries.answers[rows], room), bars)
        yield rows, queries.take(np.resize(distinct, height)), contests
        done += len(rows)


def _rank_block(
    kernels: Scoring,
    block: Queries,
    contests: Contests,
    candidates: np.ndarray,
    known: FactIndex | None,
) -> np.ndarray:
    ranks = np.ones(len(contests.answers))

    def settle(calls: list[np.ndarray]) -> np.ndarray:
        rows, rivals = np.concatenate(calls, axis=1)
        scores = kernels.scores(block.take(contests.queries[rows])._replace(answers=rivals))
        bars = contests.scores[rows]
        return np.bincount(rows, (scores > bars) + 0.5 * (scores == bars), len(ranks))

    close: list[np.ndarray] = []
    for ids, skip in kernels.tiles(block, candidates, known):
        if len(close) == _TILES_PER_SETTLING:
            ranks += settle(close)
            close.clear()
        better, *calls = kernels.count_better(block, contests, ids, skip)
        ranks += better
        close.append(np.stack(calls))
    return ranks + settle(close)


def summarize(
    ranks: np.ndarray, cut_name: str = "hits", cuts: Sequence[int] = HITS_AT
) -> dict[str, float]:
    values = {"mrr": 1 / ranks, "mr": ranks, **{f"{cut_name}_at_{k}": ranks <= k for k in cuts}}
    return {name: float(np.mean(value)) for name, value in values.items()}
