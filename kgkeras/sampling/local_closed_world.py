"""Negatives under the local closed-world assumption (Dong et al., 2014)."""

from typing import Any

import numpy as np

from kgkeras.data.queries import Queries
from kgkeras.data.ranges import Ranges
from kgkeras.sampling.base import NegativeSampler


class LocalClosedWorldSampler(NegativeSampler):
    """Calls a triple false only where some tail is known for its head and relation.

    ```python
    model.fit(kg.sampling.LocalClosedWorldSampler(train), epochs=20)
    ```

    So any entity may replace a tail, and a head is replaced only by another head of that
    relation. Someone with no known birthplace is never said not to be born in Paris.
    The arguments are those of `NegativeSampler`.
    """

    def __init__(self, graph: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(graph, *args, **kwargs)
        self._ranges = Ranges(self.graph)

    def sample(self, queries: Queries, rng: np.random.Generator) -> np.ndarray:
        askers = self.askers(queries, rng)
        anyone = rng.integers(self.num_entities, size=askers.backward.shape)
        return np.where(askers.backward, self._ranges.draw(askers.directed, rng), anyone)

    def allowed_negatives(self, queries: Queries, negatives: np.ndarray) -> np.ndarray:
        return ~queries.backward[:, None] | self._ranges.contain(queries.directed, negatives)
