"""Any entity as a negative."""

from typing import Any

import numpy as np

from kgkeras.data.queries import Queries
from kgkeras.sampling.base import NegativeSampler


class UniformSampler(NegativeSampler):
    """Draws negatives uniformly from all entities.

    ```python
    model.fit(kg.sampling.UniformSampler(train, negatives=256, batch_size=1024), epochs=20)
    ```

    Shared negatives are distinct. Asking for as many as there are entities gives them all.

    Args:
        graph: the training facts.
        negatives: the number of negatives for each fact.
        batch_size: the number of facts in a batch.
        seed: chooses the order and the negatives.
        shared: whether a batch shares its negatives. Otherwise each fact draws its own, which
            is only fast with a few.
        **kwargs: the other arguments of `NegativeSampler`.
    """

    def __init__(
        self,
        graph: Any,
        negatives: int = 256,
        batch_size: int = 1024,
        seed: int = 0,
        shared: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(graph, negatives, batch_size, seed, shared=shared, **kwargs)

    def sample(self, queries: Queries, rng: np.random.Generator) -> np.ndarray:
        if not self.shared:
            return rng.integers(self.num_entities, size=self.negatives_shape(queries))
        if self.negatives >= self.num_entities:
            return np.arange(self.num_entities)
        return rng.choice(self.num_entities, self.negatives, replace=False, shuffle=False)
