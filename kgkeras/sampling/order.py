"""Which facts go into which batch."""

import threading
from collections.abc import Callable

import numpy as np

from kgkeras.data import Graph
from kgkeras.data.queries import Queries
from kgkeras.data.runs import count_runs, into_runs

_SHUFFLING = threading.Lock()  # Otherwise each of the threads that make batches would shuffle.


class Order:
    """Deals each fact once an epoch, in a direction that the next epoch reverses.

    Args:
        graph: the facts, with their weights if they have any.
        batch_size: rounded up to whole runs.
        seed: chooses the order.
        run: a batch is made of runs of this many facts with one relation and one direction.
        head_chances: for each relation, how often the head is asked for, if not every other time.
        pick: chooses the rows of a pair of epochs, if not all: always as many of each relation.
    """

    def __init__(
        self,
        graph: Graph,
        batch_size: int,
        seed: int,
        run: int = 1,
        head_chances: np.ndarray | None = None,
        pick: Callable[[np.random.Generator], np.ndarray] | None = None,
    ) -> None:
        self.facts = facts = graph.ids
        self._weights, self._seed, self._head_chances = graph.weights, seed, head_chances
        self.run, self._pick = run, pick
        dealt = facts[pick(np.random.default_rng(0)), 1] if pick else facts[:, 1]
        self._runs = len(dealt) if run == 1 else count_runs(dealt, run)
        self._runs_per_batch = -(-batch_size // run)
        self.batch_size = self._runs_per_batch * run
        self._epochs: dict[int, np.ndarray] = {}

    def __len__(self) -> int:
        return -(-self._runs // self._runs_per_batch)

    def batch(self, epoch: int, index: int) -> tuple[Queries, np.ndarray, np.ndarray]:
        """Returns the facts, their weights, and which are real and not repeats that fill a gap."""
        if not 0 <= index < len(self):
            raise IndexError(f"The sampler has {len(self)} batches. Received: index={index}")
        codes = self._epoch(epoch)[index * self.batch_size : (index + 1) * self.batch_size]
        real = np.arange(self.batch_size) < len(codes)
        codes = np.resize(codes, self.batch_size)
        real &= codes >= 0
        codes = np.where(codes < 0, ~codes, codes)
        queries = Queries.of(self.facts.take(codes >> 1, axis=0), (codes & 1).astype(bool))
        weights = real if self._weights is None else real * self._weights[codes >> 1]
        return queries, weights.astype(np.float32), real

    def _epoch(self, epoch: int) -> np.ndarray:
        with _SHUFFLING:
            if epoch not in self._epochs:
                self._epochs = {epoch: self._shuffled(epoch)}
            return self._epochs[epoch]

    def _shuffled(self, epoch: int) -> np.ndarray:
        """The epoch's facts in order, as 2 * row + backward, with all bits flipped in a gap."""
        both = np.random.default_rng([self._seed, 0, epoch // 2])
        backward = both.integers(0, 2, self._runs, np.int8) ^ (epoch % 2)
        rows = self._pick(both) if self._pick else np.arange(len(self.facts))
        rows, gaps = rows.astype(np.min_scalar_type(-2 * len(self.facts)))[:, None], None
        if self.run > 1:
            shuffled = both.permutation(rows[:, 0])
            places, real = into_runs(self.facts[shuffled, 1], self.run)
            rows, gaps = shuffled[places], ~real
        if self._head_chances is not None:
            draws = (both.random(self._runs) + backward) / 2
            backward = draws < self._head_chances[self.facts[rows[:, 0], 1]]
        codes = 2 * rows + backward[:, None]
        if gaps is not None:
            codes[gaps] = ~codes[gaps]
        rng = np.random.default_rng([self._seed, 1, epoch])
        if self.run > 1:
            return rng.permutation(codes).ravel()
        rng.shuffle(codes[:, 0])  # Along one axis it is several times as quick.
        return codes.ravel()
