"""The side to replace, chosen by the relation (Wang et al., 2014)."""

import numpy as np

from kgkeras.data.relations import distinct_ends
from kgkeras.sampling.uniform import UniformSampler


class BernoulliSampler(UniformSampler):
    """Draws uniformly, and more often replaces the side that has fewer true answers.

    ```python
    model.fit(kg.sampling.BernoulliSampler(train), epochs=20)
    ```

    The head is replaced with the chance tph / (tph + hpt), where tph is the relation's mean
    number of tails per head, and hpt that of heads per tail. The arguments are those of
    `UniformSampler`.
    """

    def head_chances(self) -> np.ndarray:
        heads, tails = distinct_ends(self.graph.ids, len(self.graph.relation_vocabulary))
        return tails / np.maximum(heads + tails, 1)  # The number of facts cancels out.
