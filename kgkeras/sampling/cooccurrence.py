"""Negatives from the range, less those that are probably true (Wang et al., 2022)."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from kgkeras.data.fact_index import AnswerIndex
from kgkeras.data.queries import Queries
from kgkeras.sampling.range import RangeSampler

# A query's answers make the square of their number in pairs, and a crowd is weak evidence.
_MOST_ANSWERS = 50


class CooccurrenceSampler(RangeSampler):
    """As `RangeSampler`, without the entities that often go together with the true answer.

    ```python
    model.fit(kg.sampling.CooccurrenceSampler(train, percentile=90), epochs=20)
    ```

    Films of the genre Science Fiction are often of the genre Adventure too, so Adventure is no
    negative for (Hulk, genre, Science Fiction). Two entities go together once for each query of
    the relation that both answer. Queries with more than 50 answers are not counted.

    Args:
        graph: the training facts.
        negatives: the number of negatives that a batch shares.
        batch_size: the number of facts in a batch.
        seed: chooses the order and the negatives.
        percentile: an entity is dropped if its count with the true answer is above this
            percentile of the counts of all others seen in the slot.
        **kwargs: the other arguments of `RangeSampler`.
    """

    def __init__(
        self,
        graph: Any,
        negatives: int = 256,
        batch_size: int = 1024,
        seed: int = 0,
        percentile: float = 90,
        **kwargs: Any,
    ) -> None:
        super().__init__(graph, negatives, batch_size, seed, **kwargs)
        if not 0 <= percentile <= 100:
            raise ValueError(f"`percentile` must be from 0 to 100. Received: {percentile!r}")
        self.percentile = percentile
        sizes = self.num_entities, len(self.graph.relation_vocabulary)
        self._companions = AnswerIndex(self._find_companions(), *sizes)

    def allowed_negatives(self, queries: Queries, negatives: np.ndarray) -> np.ndarray:
        by_answer = queries._replace(anchors=queries.answers)
        likely = self._companions.known_negatives(by_answer, negatives)
        return super().allowed_negatives(queries, negatives) & ~likely

    def _find_companions(self) -> Queries:
        """Returns pairs of a true answer, as the anchor, and an entity to drop."""
        facts = Queries.both_ways(self.graph.ids)
        offsets = facts.directed.astype(np.int64) * self.num_entities
        queries, _ = pd.factorize(offsets + facts.anchors)
        # A member is an entity in one slot.
        members, keys = pd.factorize(offsets + facts.answers)
        slots, entities = (x.astype(np.int32) for x in np.divmod(keys, self.num_entities))

        counted = np.bincount(queries)[queries] <= _MOST_ANSWERS
        answered = sparse.csr_array(
            (np.ones(counted.sum(), np.int32), (queries[counted], members[counted])),
            (queries.max() + 1, len(keys)),
        )
        together = sparse.csr_array(answered.T @ answered).tocoo()  # Sorted by row.
        rows, columns, counts = (
            x[together.row != together.col] for x in (together.row, together.col, together.data)
        )

        # The percentile is the count at this place from the top, or 0 if the row is shorter.
        last = np.maximum(np.bincount(slots)[slots] - 2, 0)
        places = last - (last * self.percentile // 100).astype(int)
        lengths = np.bincount(rows, minlength=len(keys))
        falling = -np.sort(rows.astype(np.int64) * 2**32 - counts) % 2**32
        bars, long = np.zeros(len(keys), int), places < lengths
        bars[long] = falling[(lengths.cumsum() - lengths + places)[long]]

        rows, columns = (x[counts > bars[rows]] for x in (rows, columns))
        return Queries(entities[rows], slots[rows] // 2, slots[rows] % 2 == 1, entities[columns])
