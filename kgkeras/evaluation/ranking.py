"""The rank of each true answer among its rivals, and the metrics over those ranks."""

from collections.abc import Callable

import numpy as np

from kgkeras.data.fact_index import FactIndex
from kgkeras.data.queries import Queries
from kgkeras.errors import NotFiniteError
from kgkeras.evaluation.kernels import NOT_FINITE, Contests, Kernels

_CONTESTS_PER_QUERY = 2

HITS_AT = (1, 3, 10)
# Each metric in the order in which `evaluate` lists them, with the way in which it improves.
MODES = {"mrr": "max", "mr": "min", **{f"hits_at_{k}": "max" for k in HITS_AT}}


def rank_triples(
    kernels: Kernels,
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

    # Facts often ask the same thing, and a distinct query is scored once for them all.
    order = np.lexsort((queries.directed, queries.anchors))
    is_new = np.diff(queries.anchors[order], prepend=-1) | np.diff(
        queries.directed[order], prepend=-1
    )
    starts, numbers = np.flatnonzero(is_new), np.cumsum(is_new != 0, dtype=np.int32) - 1
    height = kernels.block_height(len(starts))
    room = height * _CONTESTS_PER_QUERY
    done = 0
    while done < queries.size:
        within = numbers[done : done + room] - numbers[done]
        within = within[within < height]
        rows = order[done : done + len(within)]
        distinct = starts[numbers[done] : numbers[done] + height]
        block = queries.take(np.resize(order[distinct], height))
        # The padding has a score that nothing comes close to.
        scores = np.pad(true_scores[rows], (0, room - len(rows)), constant_values=1e18)
        contests = Contests(np.resize(within, room), np.resize(queries.answers[rows], room), scores)
        ranks[rows] = _rank_block(kernels, block, contests, candidates, known)[: len(rows)]
        done += len(rows)
        if progress:
            progress(done)
    return ranks.reshape(2, -1)


def _rank_block(
    kernels: Kernels,
    block: Queries,
    contests: Contests,
    candidates: np.ndarray,
    known: FactIndex | None,
) -> np.ndarray:
    ranks = np.ones(len(contests.answers))
    for ids, skip in kernels.tiles(block, candidates, known):
        better, rows, rivals = kernels.count_better(block, contests, ids, skip)
        scores = kernels.scores(block.take(contests.queries[rows])._replace(answers=rivals))
        bars = contests.scores[rows]
        ranks += better + np.bincount(rows, (scores > bars) + 0.5 * (scores == bars), len(ranks))
    return ranks


def summarize(ranks: np.ndarray) -> dict[str, float]:
    values = [1 / ranks, ranks, *(ranks <= k for k in HITS_AT)]
    return {name: float(np.mean(value)) for name, value in zip(MODES, values, strict=True)}
