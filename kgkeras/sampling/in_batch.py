"""The answers of a batch's other facts as negatives."""

from functools import cached_property

import numpy as np

from kgkeras.data.queries import Queries
from kgkeras.data.triples import degrees
from kgkeras.sampling.base import NegativeSampler


class InBatchSampler(NegativeSampler):
    """Draws the negatives from the batch's own answers.

    ```python
    model.fit(kg.sampling.InBatchSampler(train), epochs=20)
    ```

    Common answers are drawn often. `SampledSoftmax` corrects for that, and other losses do not.
    The arguments are those of `NegativeSampler`.
    """

    def sample(self, queries: Queries, rng: np.random.Generator) -> np.ndarray:
        if self.shared:
            return self.askers(queries, rng).answers
        return rng.choice(queries.answers, self.negatives_shape(queries))

    def expected_counts(self, negatives: np.ndarray) -> np.ndarray:
        return self.negatives * self._shares[negatives]

    @cached_property
    def _shares(self) -> np.ndarray:
        return degrees(self.graph.ids, self.num_entities) / (2 * len(self.graph))
