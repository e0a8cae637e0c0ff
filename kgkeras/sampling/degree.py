"""Well-connected entities as negatives more often."""

from typing import Any

import numpy as np

from kgkeras.data.queries import Queries
from kgkeras.data.triples import degrees
from kgkeras.errors import non_negative
from kgkeras.sampling.base import NegativeSampler


class DegreeSampler(NegativeSampler):
    """Draws each entity in proportion to (its number of training facts + 1) ** power.

    ```python
    model.fit(kg.sampling.DegreeSampler(train, negatives=512, power=0.5), epochs=20)
    ```

    A batch shares its negatives. Under `SampledSoftmax`, each counts for as many entities as
    it stands for, so the loss estimates the softmax over all entities.

    Args:
        graph: the training facts.
        negatives: the number of negatives for each fact.
        batch_size: the number of facts in a batch.
        seed: chooses the order and the negatives.
        power: 0 draws uniformly, and 1 as often as an entity occurs.
        **kwargs: the other arguments of `NegativeSampler`.
    """

    def __init__(
        self,
        graph: Any,
        negatives: int = 256,
        batch_size: int = 1024,
        seed: int = 0,
        power: float = 0.5,
        **kwargs: Any,
    ) -> None:
        super().__init__(graph, negatives, batch_size, seed, **kwargs)
        self.power = non_negative("power", power)
        counts = degrees(self.graph.ids, self.num_entities) + 1
        weights = (counts / counts.max()) ** self.power
        self._shares = weights / weights.sum()
        self._ends = self._shares.cumsum()[:-1]

    def sample(self, queries: Queries, rng: np.random.Generator) -> np.ndarray:
        # One draw from each of equal slices of the distribution, which keeps repeats rare.
        places = np.arange(self.negatives) + rng.random(self.negatives_shape(queries))
        return np.searchsorted(self._ends, places / self.negatives)

    def expected_counts(self, negatives: np.ndarray) -> np.ndarray:
        return self.negatives * self._shares[negatives]
