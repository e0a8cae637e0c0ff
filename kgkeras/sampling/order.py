"""Which facts go into which batch."""

import numpy as np

from kgkeras.data.queries import Queries
from kgkeras.data.runs import count_runs, into_runs


class Order:
    """Deals each fact once an epoch, in a direction that the next epoch reverses.

    Args:
        facts: id triples.
        batch_size: rounded up to whole runs.
        seed: chooses the order.
        run: a batch is made of runs of this many facts with one relation and one direction.
    """

    def __init__(self, facts: np.ndarray, batch_size: int, seed: int, run: int = 1) -> None:
        self._facts, self._seed = facts, seed
        self.run = run
        self._runs = len(facts) if run == 1 else count_runs(facts[:, 1], run)
        self._runs_per_batch = -(-batch_size // run)
        self.batch_size = self._runs_per_batch * run
        self._epochs: dict[int, np.ndarray] = {}

    def __len__(self) -> int:
        return -(-self._runs // self._runs_per_batch)

    def batch(self, epoch: int, index: int) -> tuple[Queries, np.ndarray]:
        """Returns the facts, and their weights: 0 for a repeat that fills a gap, else 1."""
        if not 0 <= index < len(self):
            raise IndexError(f"The sampler has {len(self)} batches. Received: index={index}")
        codes = self._epoch(epoch)[index * self.batch_size : (index + 1) * self.batch_size]
        real = np.arange(self.batch_size) < len(codes)
        codes = np.resize(codes, self.batch_size)
        real &= codes >= 0
        codes = np.where(codes < 0, ~codes, codes)
        queries = Queries.of(self._facts.take(codes >> 1, axis=0), (codes & 1).astype(bool))
        return queries, real.astype(np.float32)

    def _epoch(self, epoch: int) -> np.ndarray:
        """The epoch's facts in order, as 2 * row + backward, with all bits flipped in a gap."""
        codes = self._epochs.get(epoch)
        if codes is None:
            both = np.random.default_rng([self._seed, 0, epoch // 2])
            backward = both.integers(0, 2, self._runs, np.int8) ^ (epoch % 2)
            if self.run == 1:
                codes = 2 * np.arange(self._runs) + backward
            else:
                shuffled = both.permutation(len(self._facts))
                places, real = into_runs(self._facts[shuffled, 1], self.run)
                codes = 2 * shuffled[places] + backward[:, None]
                codes = np.where(real, codes, ~codes)
            codes = np.random.default_rng([self._seed, 1, epoch]).permutation(codes).ravel()
            self._epochs = {epoch: codes}
        return codes
