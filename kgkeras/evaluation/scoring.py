"""What ranking and search ask of a model, done with nothing but its scores of triples."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kgkeras.data.fact_index import FactIndex
from kgkeras.data.queries import Queries
from kgkeras.errors import NotFiniteError

_BLOCK_HEIGHT = 64
_TILE_SCORES = 1 << 17
WIDTH_STEP = 128

NOT_FINITE = "The model has weights or scores that are NaN or infinite: its training diverged."


class Contests(NamedTuple):
    """True answers to rank: each one's row in a block of queries, its id and its score."""

    queries: np.ndarray
    answers: np.ndarray
    scores: np.ndarray


class Scoring(ABC):
    """A subclass writes `scores`. It may replace the other methods by faster ones."""

    @abstractmethod
    def scores(self, queries: Queries) -> np.ndarray:
        """Returns the score of each query's answer, as finite float32."""

    def weights_are_finite(self) -> bool:
        return True

    def score_table(self, queries: Queries, candidates: np.ndarray) -> np.ndarray:
        """Returns every query's score for every candidate."""
        skip = np.zeros((queries.size, len(candidates)), bool)
        return self.upper_bounds(queries, candidates, skip)

    def parts(self, queries: Queries) -> list[np.ndarray]:
        """Sorts the queries' positions into lists whose queries may share a block."""
        return queries.by_relation()

    def block_height(self, queries: int) -> int:
        """Returns how many queries to score at once."""
        return min(max(queries, 1), _BLOCK_HEIGHT)

    def widest_tile(self, height: int) -> int:
        return _TILE_SCORES // height

    def tiles(
        self, block: Queries, candidates: np.ndarray, known: FactIndex | None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yields sorted candidates in tiles of one width: the ids, and which pairs to skip."""
        count = -(-len(candidates) // self.widest_tile(block.size))
        width = -(-len(candidates) // (count * WIDTH_STEP)) * WIDTH_STEP
        for start in range(0, len(candidates), width):
            ids = candidates[start : start + width]
            skip = np.ones((block.size, width), bool)
            skip[:, : len(ids)] = known.known_among(block, ids) if known else False
            yield np.resize(ids, width), skip

    def count_better(
        self, block: Queries, contests: Contests, ids: np.ndarray, skip: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Counts the candidates that beat each answer, a tie as half, or leaves them undecided.

        Returns:
            The counts, then the contest and the candidate of each undecided call.
        """
        scores = self.upper_bounds(block, ids, skip)[contests.queries]
        bars = contests.scores[:, None]
        counts = ((scores > bars) + 0.5 * (scores == bars)) * (ids != contests.answers[:, None])
        return counts.sum(axis=1), np.empty(0, int), np.empty(0, int)

    def upper_bounds(self, block: Queries, ids: np.ndarray, skip: np.ndarray) -> np.ndarray:
        """Returns (queries, candidates) numbers that no score exceeds; -inf where skipped."""
        asked = np.stack([block.anchors, block.directed])
        _, firsts, repeats = np.unique(asked, axis=1, return_index=True, return_inverse=True)
        rows, columns = np.nonzero(~skip[firsts])
        table = np.full((len(firsts), len(ids)), -np.inf, np.float32)
        table[rows, columns] = self.scores(block.take(firsts[rows])._replace(answers=ids[columns]))
        return table[repeats]


def finite(values: np.ndarray) -> np.ndarray:
    if not np.isfinite(values).all():
        raise NotFiniteError(NOT_FINITE)
    return values
