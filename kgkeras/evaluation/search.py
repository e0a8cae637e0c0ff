"""The best answers to open queries, by id."""

from typing import NamedTuple

import numpy as np

from kgkeras.data.fact_index import FactIndex
from kgkeras.data.queries import Queries
from kgkeras.evaluation.scoring import Scoring
from kgkeras.progress import if_slow

_RELATION_SCORES_AT_ONCE = 1 << 18


class Answers(NamedTuple):
    """Scored answers. After `best`, they are sorted by query and then from the best down."""

    queries: np.ndarray
    ids: np.ndarray
    scores: np.ndarray

    @classmethod
    def join(cls, parts: list["Answers"]) -> "Answers":
        empty = cls(np.empty(0, int), np.empty(0, np.int32), np.empty(0, np.float32))
        return cls(*map(np.concatenate, zip(empty, *parts, strict=True)))

    @property
    def positions(self) -> np.ndarray:
        """Each answer's place within its query, from 1."""
        return np.arange(len(self.queries)) - np.searchsorted(self.queries, self.queries) + 1

    def take(self, rows: np.ndarray) -> "Answers":
        return Answers(*(field[rows] for field in self))

    def best(self, k: int) -> "Answers":
        """Keeps each query's k best. Ties go by id, and so by label."""
        ordered = self.take(np.lexsort((self.ids, -self.scores, self.queries)))
        return ordered.take(ordered.positions <= k)


def best_entities(
    kernels: Scoring, queries: Queries, k: int, candidates: np.ndarray, known: FactIndex | None
) -> Answers:
    """Returns each query's k best candidates that are not in `known`."""
    answers = []
    for part in kernels.parts(queries):
        height = kernels.block_height(len(part))
        for start in if_slow(range(0, len(part), height), "Searching"):
            rows = part[start : start + height]
            block = queries.take(np.resize(rows, height))
            found = _search_block(kernels, block, k, candidates, known)
            found = found.take(found.queries < len(rows))
            answers.append(found._replace(queries=rows[found.queries]))
    found = Answers.join(answers)
    return found.take(np.argsort(found.queries, kind="stable"))


def _search_block(
    kernels: Scoring, block: Queries, k: int, candidates: np.ndarray, known: FactIndex | None
) -> Answers:
    def score(rows: np.ndarray, ids: np.ndarray) -> Answers:
        return Answers(rows, ids, kernels.scores(block.take(rows)._replace(answers=ids)))

    found = Answers.join([])
    bars = np.full(block.size, -np.inf, np.float32)  # What a candidate needs to be in the top k.

    def raise_bars(best: Answers) -> None:
        last = best.take(best.positions == k)
        bars[last.queries] = np.maximum(bars[last.queries], last.scores)

    for ids, skip in kernels.tiles(block, candidates, known):
        bounds = kernels.upper_bounds(block, ids, skip)
        if k < len(ids) and np.isinf(bars).any():
            columns = np.argpartition(bounds, -k, axis=1)[:, -k:].ravel()
            rows = np.repeat(np.arange(block.size), k)
            allowed = ~skip[rows, columns]
            found = Answers.join([found, score(rows[allowed], ids[columns[allowed]])]).best(k)
            skip[rows, columns] = True
            raise_bars(found)
        rows, columns = np.divmod(np.flatnonzero((bounds >= bars[:, None]) & ~skip), len(ids))
        found = Answers.join([found, score(rows, ids[columns])])
        if len(found.ids) >= 2 * k * block.size or k < len(ids):
            found = found.best(k)
            raise_bars(found)
    return found.best(k)


def best_relations(
    kernels: Scoring, pairs: Queries, k: int, candidates: np.ndarray, known: FactIndex | None
) -> Answers:
    """Returns the k best relations from each query's anchor to its answer."""
    parts = []
    height = max(_RELATION_SCORES_AT_ONCE // len(candidates), 1)
    for start in range(0, pairs.size, height):
        block = np.arange(start, min(start + height, pairs.size))
        rows, ids = np.repeat(block, len(candidates)), np.tile(candidates, len(block))
        triples = pairs.take(rows)._replace(relations=ids)
        found = Answers(rows, ids, kernels.scores(triples))
        parts.append((found.take(~known.contains(triples)) if known else found).best(k))
    return Answers.join(parts)
