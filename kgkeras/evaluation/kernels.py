"""The compiled functions behind `predict`, `rank` and `top_k`.

A triple has one true score: that of `scores`, by the scorer's plain formula. The fast kernels
only sort out the candidates that are clearly better or worse, allowing for their rounding.
The close calls go to `scores`, so ranks and answers agree with `predict` exactly.
"""

import functools
from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from kgkeras import backend
from kgkeras.backend import Tensor
from kgkeras.data.queries import Queries
from kgkeras.data.runs import into_runs
from kgkeras.evaluation.neighbors import Neighbors
from kgkeras.evaluation.scoring import WIDTH_STEP, Contests, Scoring, finite
from kgkeras.layers.triple_scorer import TripleScorer

# Sizes come from short lists, since XLA compiles again for every new shape.
_TRIPLES_AT_ONCE = 1024
_BLOCK_HEIGHTS = (1, 32, 512)
_RUN, _RUNS_AT_ONCE = 16, 32
_ONE_RELATION_HEIGHTS = (32, 256)
_TABLE_HEIGHTS = (32, 128, 256, 512, 1024)
_TILE_SCORES = 1 << 20
_WIDEST_TILE = 1 << 15
_VECTORS_AT_ONCE = 8192


class Kernels(Scoring):
    """Compiled scoring for one network, in pieces of bounded size."""

    def __init__(
        self, network: TripleScorer, more_variables: Sequence[keras.Variable] = ()
    ) -> None:
        self._network = network
        self._scorer: Any = network.scorer
        self.variables = variables = [*network.variables, *more_variables]
        self._scores = backend.compile_function(self.score_ids, variables)
        self._judge = backend.compile_function(self._verdicts, variables)
        self._bound = backend.compile_function(self._upper_bounds, variables)
        self._table = backend.compile_function(self._all_scores, variables)
        self._finite = backend.compile_function(self._all_finite, variables)
        self._neighbors: dict[str | None, Neighbors] = {}

    def weights_are_finite(self) -> bool:
        return bool(self._finite())

    def scores(self, queries: Queries) -> np.ndarray:
        ids = np.stack([queries.anchors, queries.directed, queries.answers]).astype(np.int32)
        rows, at_once = np.arange(queries.size), _TRIPLES_AT_ONCE
        if self._scorer.by_relation:
            rows, at_once = into_runs(ids[1], _RUN)[0], _RUNS_AT_ONCE
        starts = range(0, len(rows), at_once)
        calls = [rows.take(np.arange(s, s + at_once), axis=0, mode="clip") for s in starts]
        scores = np.empty(queries.size, np.float32)
        for call, part in zip(calls, [self._scores(ids[:, call]) for call in calls], strict=True):
            scores[call] = part
        return finite(scores)

    def score_table(self, queries: Queries, candidates: np.ndarray) -> np.ndarray:
        """By the fast kernel alone."""
        scorer, table = self._scorer, np.empty((queries.size, len(candidates)), np.float32)
        for part in self.parts(queries):
            height = self.block_height(len(part))
            if scorer.has_kernel and not scorer.by_relation:
                height = next((h for h in _TABLE_HEIGHTS if h >= len(part)), _TABLE_HEIGHTS[-1])
            for start in range(0, len(part), height):
                rows = part[start : start + height]
                block = queries.take(np.resize(rows, height))
                ids = (x.astype(np.int32) for x in (block.anchors, block.directed, candidates))
                table[rows] = np.asarray(self._table(*ids))[: len(rows)]
        return finite(table)

    def vectors(self, ids: np.ndarray, kind: str, view: str | None = None) -> np.ndarray:
        """Returns the vectors of entities, or of relations read forward."""
        read = self.entity_vectors if kind == "entity" else self.relation_vectors
        vectors = np.empty((len(ids), read(np.zeros(1, np.int32), view).shape[1]), np.float32)
        for start in range(0, len(ids), _VECTORS_AT_ONCE):
            rows = slice(start, start + _VECTORS_AT_ONCE)
            vectors[rows] = finite(np.asarray(read(ids[rows], view)))
        return vectors

    def entity_vectors(self, ids: Tensor, view: str | None) -> Tensor:
        return self._entities(ids)

    def relation_vectors(self, ids: Tensor, view: str | None) -> Tensor:
        return self._relations(2 * ids)

    def neighbors(self, view: str | None) -> Neighbors:
        """Returns the search among the entities' vectors in one view."""
        if view not in self._neighbors:
            vectors = functools.partial(self._directions, view=view)
            self._neighbors[view] = Neighbors(vectors, self.variables, self._network.entities.rows)
        return self._neighbors[view]

    def score_ids(self, ids: Tensor) -> Tensor:
        """Takes anchors, directed relations and answers as (3, runs, facts of one relation)."""
        return self._scorer.score(*self._vectors(ids[0], ids[1], ids[2]))

    def parts(self, queries: Queries) -> list[np.ndarray]:
        return queries.by_relation() if self._scorer.by_relation else [np.arange(queries.size)]

    def block_height(self, queries: int) -> int:
        scorer = self._scorer
        heights = _ONE_RELATION_HEIGHTS if scorer.by_relation else _BLOCK_HEIGHTS
        heights = heights if scorer.has_kernel else _BLOCK_HEIGHTS[:2]
        return next((height for height in heights if queries <= 4 * height), heights[-1])

    def widest_tile(self, height: int) -> int:
        per_score = 1 if self._scorer.has_kernel else -(-self._network.entities.dim // 16)
        return min(max(_TILE_SCORES // (height * per_score), 1), _WIDEST_TILE)

    def count_better(
        self, block: Queries, contests: Contests, ids: np.ndarray, skip: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Leaves the close calls undecided."""
        counts, verdicts = self._judge(block.anchors, block.directed, ids, skip, *contests)
        counts = np.array(counts)
        rows = np.flatnonzero(np.isinf(counts))
        verdicts = np.asarray(verdicts)[rows] if len(rows) else np.empty((0, len(ids)))
        at, columns = np.divmod(np.flatnonzero(verdicts > 1), len(ids))
        verdicts[at, columns] = 0
        counts[rows] = verdicts.sum(axis=1)
        rows = rows[at]
        rival = ~skip[contests.queries[rows], columns]  # An overflow makes every call close.
        return counts, rows[rival], ids[columns[rival]]

    def upper_bounds(self, block: Queries, ids: np.ndarray, skip: np.ndarray) -> np.ndarray:
        return np.asarray(self._bound(block.anchors, block.directed, ids, skip))

    def _directions(self, ids: Tensor, view: str | None) -> Tensor:
        """As `entity_vectors`, at any length."""
        return self.entity_vectors(ids, view)

    def _entities(self, ids: Tensor) -> Any:
        return self._network.entities.lookup(ids)

    def _relations(self, directed: Tensor) -> Any:
        network = self._network
        return network.orient(network.relations.lookup(network.relation_rows(directed)), directed)

    def _once(self, directed: Tensor) -> Tensor:
        """Names the relation of a run or a block once, if its queries share one."""
        return directed[..., :1] if self._scorer.by_relation else directed

    def _vectors(
        self, anchors: Tensor, directed: Tensor, ids: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        return self._entities(anchors), self._relations(self._once(directed)), self._entities(ids)

    def _all_scores(self, anchors: Tensor, directed: Tensor, ids: Tensor) -> Tensor:
        return self._scorer.score_tails(*self._vectors(anchors, directed, ids))

    def _verdicts(
        self, anchors: Tensor, directed: Tensor, ids: Tensor, skip: Tensor, *contests: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Gives each rival 1 if better, 0 if not and inf if close, so one sum tells all."""
        queries, answers, bars = contests[0], contests[1][:, None], contests[2][:, None]
        head, relation, candidates = self._vectors(anchors, directed, ids)
        scorer = self._scorer
        scores = ops.where(skip, -np.inf, scorer.score_tails(head, relation, candidates))
        scores = backend.take_rows(scores, queries)
        slack = self._slack(head, relation, candidates, queries, bars)
        # A NaN is neither better nor worse, so it is scored again, and that raises the error.
        verdicts = ops.where(scores > bars + slack, 1.0, np.inf)
        verdicts = ops.where((scores < bars - slack) | (ids == answers), 0.0, verdicts)
        return ops.sum(verdicts, axis=1), verdicts

    def _slack(self, head: Any, relation: Any, tails: Any, queries: Tensor, bars: Tensor) -> Tensor:
        """For each contest, given the vectors of a block's queries."""
        relation = backend.take_rows(relation, self._once(queries))
        return self._scorer.slack(backend.take_rows(head, queries), relation, tails, bars)

    def _upper_bounds(self, anchors: Tensor, directed: Tensor, ids: Tensor, skip: Tensor) -> Tensor:
        head, relation = self._entities(anchors), self._relations(self._once(directed))

        def bound(some: Tensor) -> Tensor:
            vectors = head, relation, self._entities(some)
            scores = self._scorer.score_tails(*vectors)
            return scores + self._scorer.slack(*vectors, scores)

        if anchors.shape[0] == 1 and backend.on_one_cpu():
            # Copying the candidates is most of the work, so each few stay in the cache.
            bounds = ops.reshape(ops.map(bound, ops.reshape(ids, (-1, WIDTH_STEP))), (1, -1))
        else:
            bounds = bound(ids)
        return ops.where(skip, -np.inf, ops.where(ops.isfinite(bounds), bounds, np.inf))

    def _all_finite(self) -> Tensor:
        floats = (v for v in self.variables if "float" in v.dtype)
        return ops.all(ops.stack([ops.all(ops.isfinite(v)) for v in floats]))
