"""Negatives that fit the open slot of the relation."""

from typing import Any

import numpy as np

from kgkeras.data.queries import Queries
from kgkeras.data.ranges import Ranges
from kgkeras.data.types import read_types
from kgkeras.sampling.base import NegativeSampler


class RangeSampler(NegativeSampler):
    """Draws only entities that were seen in that slot of that relation.

    ```python
    model.fit(kg.sampling.RangeSampler(train, types="types.tsv"), epochs=20)
    ```

    For (Hulk, genre, Science Fiction) that gives Romance, and not New York City. Facts of the
    batch each draw a negative, and a fact uses all of them that are in its own range.
    Nothing then teaches the model to turn down the other entities, so for ranking, mix it
    with another sampler.

    Args:
        graph: the training facts.
        negatives: the number of negatives that a batch shares.
        batch_size: the number of facts in a batch.
        seed: chooses the order and the negatives.
        types: widens a range to all entities that share a type with one seen there. A mapping
            from an entity to its type or types, or a file, a DataFrame or a list of (entity,
            type) rows. Entities that the graph lacks are passed over.
        **kwargs: the other arguments of `NegativeSampler`.
    """

    def __init__(
        self,
        graph: Any,
        negatives: int = 256,
        batch_size: int = 1024,
        seed: int = 0,
        types: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(graph, negatives, batch_size, seed, **kwargs)
        typed = None if types is None else read_types(types, self.graph.entity_vocabulary)
        self.ranges = Ranges(self.graph, typed)

    def sample(self, queries: Queries, rng: np.random.Generator) -> np.ndarray:
        return self.ranges.draw(self.askers(queries, rng).directed, rng)

    def allowed_negatives(self, queries: Queries, negatives: np.ndarray) -> np.ndarray:
        return self.ranges.contain(queries.directed, negatives)

    def expected_counts(self, negatives: np.ndarray) -> np.ndarray:
        if not self.shared:
            return super().expected_counts(negatives)
        return self.negatives * self.ranges.shares[negatives]
