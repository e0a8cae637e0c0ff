"""The negatives that the model likes best."""

from typing import Any

import numpy as np

from kgkeras.data.queries import Queries
from kgkeras.errors import positive_int
from kgkeras.sampling.base import NegativeSampler


class HardNegativeSampler(NegativeSampler):
    """Mines negatives from the model, with the weights that it has at each step.

    ```python
    model.fit(kg.sampling.HardNegativeSampler(train, pool=64), epochs=20)
    ```

    Facts of the batch each score a pool of random entities, and put forward the best that
    makes no training fact. The batch shares them.

    Args:
        graph: the training facts.
        negatives: the number of negatives that a batch shares.
        batch_size: the number of facts in a batch.
        seed: chooses the order and the pools.
        pool: a negative is the best of this many entities. A larger pool finds harder ones,
            and more that are in truth missing facts.
        **kwargs: the other arguments of `NegativeSampler`.
    """

    adaptive = True

    def __init__(
        self,
        graph: Any,
        negatives: int = 256,
        batch_size: int = 1024,
        seed: int = 0,
        pool: int = 16,
        **kwargs: Any,
    ) -> None:
        super().__init__(graph, negatives, batch_size, seed, **kwargs)
        self.pool = positive_int("pool", pool)

    def sample(self, queries: Queries, rng: np.random.Generator) -> np.ndarray:
        if self.judge is None:
            return rng.integers(self.num_entities, size=self.negatives_shape(queries))
        askers = self.askers(queries, rng) if self.shared else queries
        # Askers are dealt to several pools, or they would all put forward the same few.
        pools = -(-self.negatives // self.pool) if self.shared else self.negatives
        each = min(self.pool, askers.size) if self.shared else askers.size
        rows = np.resize(np.arange(askers.size), (pools, each))
        candidates = rng.integers(self.num_entities, size=(pools, self.pool))

        table = self.judge.score_table(askers, candidates.ravel())
        scores = table.reshape(askers.size, *candidates.shape)[rows, np.arange(pools)[:, None]]
        known = self.fact_index.known_negatives(askers.take(rows.ravel()), candidates)
        places = self.choose(
            askers.take(rows), candidates, scores, known.reshape(scores.shape), rng
        )
        chosen = np.take_along_axis(candidates, places, axis=1)
        return chosen.ravel()[: self.negatives] if self.shared else chosen.T

    def choose(
        self,
        askers: Queries,
        candidates: np.ndarray,
        scores: np.ndarray,
        known: np.ndarray,
        rng: np.random.Generator,
    ) -> np.ndarray:
        """Returns each asker's place of choice in its pool.

        The shapes are (pools, askers) for the askers and the result, (pools, pool) for the
        candidates, and (pools, askers, pool) for the model's scores and the known answers.
        """
        return np.where(known, -np.inf, scores).argmax(axis=-1)
