"""The base class of all samplers."""

from typing import Any

import keras
import numpy as np

from kgkeras.data import read_triples
from kgkeras.data.fact_index import FactIndex
from kgkeras.data.queries import Queries
from kgkeras.data.triples import union
from kgkeras.errors import positive_int, whole_number
from kgkeras.sampling.order import Order

Batch = dict[str, np.ndarray]


class NegativeSampler(keras.utils.PyDataset):
    """Shuffles a graph's facts into batches and gives each batch its negatives.

    A subclass writes `sample`:

    ```python
    class InBatch(kg.sampling.NegativeSampler):
        def sample(self, queries, rng):
            return rng.choice(queries.answers, self.negatives)

    model.fit(InBatch(train, negatives=64), epochs=10)
    ```

    An epoch shows each fact once. A coin decides whether it asks for the head or the tail,
    and the next epoch asks for the other. A negative that makes a fact of `graph` is masked.
    A batch depends on the seed, the epoch and its index alone.

    Args:
        graph: the training facts.
        negatives: the number of negatives for each fact.
        batch_size: the number of facts in a batch, if the graph has that many.
        seed: chooses the order and the negatives.
        mask_known: turn it off to let a query's other true answers compete, as in a softmax
            over all entities. The fact's own answer is masked either way.
        **kwargs: the arguments of `keras.utils.PyDataset`. `fit` runs `workers` as threads.
    """

    def __init__(
        self,
        graph: Any,
        negatives: int = 256,
        batch_size: int = 1024,
        seed: int = 0,
        mask_known: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.graph = read_triples(graph)
        if not len(self.graph):
            raise ValueError(f"There are no facts to train on: {self.graph.name} is empty.")
        self.num_entities = len(self.graph.entity_vocabulary)
        self.negatives = positive_int("negatives", negatives)
        self.batch_size = min(positive_int("batch_size", batch_size), len(self.graph))
        self.seed = whole_number("seed", seed)
        self.epoch = 0
        self._facts = union(self.graph.ids)
        self._known = None
        if mask_known:
            self._known = FactIndex(self._facts, self.num_entities, len(self.graph.relations))
        self._order = self.order_in_runs(1)

    def sample(self, queries: Queries, rng: np.random.Generator) -> np.ndarray:
        """Returns the ids of the negatives, as positions in `graph.entities`.

        Args:
            queries: the batch's facts.
            rng: the only source of randomness that keeps a run repeatable.

        Returns:
            Integers shaped (negatives,), which the whole batch shares. That is the fast form.
            Or (groups, negatives): the batch is cut into that many equal runs, each with its
            own. The shape must be the same for every batch.
        """
        raise NotImplementedError(f"{type(self).__name__} must define `sample`.")

    def expected_counts(self, negatives: np.ndarray) -> np.ndarray:
        """Optional: how often each of some ids is drawn for one fact, on average.

        `SampledSoftmax` divides a negative's weight by it. The default, 1, changes nothing.
        """
        return np.ones(negatives.shape)

    def order_in_runs(self, run: int) -> Order:
        """Returns a way to deal the facts, in runs of one relation."""
        return Order(self._facts, self.batch_size, self.seed, run)

    def batch(self, epoch: int, index: int, order: Order | None = None) -> Batch:
        """Returns one batch as arrays.

        `anchors`, `relations`, `backward` and `answers` are as in `Queries`. `negatives` is
        (groups, negatives). `known` is (batch, negatives), true where a negative is no
        negative. `weights` is 0 for the repeats that fill up the last batch, else 1.
        """
        queries, weights = (self._order if order is None else order).batch(epoch, index)
        rng = np.random.default_rng([self.seed, 2, epoch, index])
        negatives = self._checked(np.asarray(self.sample(queries, rng)), queries.size)
        if self._known:
            known = self._known.known_negatives(queries, negatives)
        else:
            same = queries.answers.reshape(len(negatives), -1, 1) == negatives[:, None]
            known = same.reshape(queries.size, -1)
        return {**queries._asdict(), "negatives": negatives, "known": known, "weights": weights}

    def __len__(self) -> int:
        return len(self._order)

    def __getitem__(self, index: int) -> Batch:
        return self.batch(self.epoch, index)

    def on_epoch_end(self) -> None:
        self.epoch += 1

    def _checked(self, negatives: np.ndarray, size: int) -> np.ndarray:
        name = f"{type(self).__name__}.sample"
        groups = np.atleast_2d(negatives)
        if groups.ndim != 2 or not negatives.ndim or not groups.size or size % len(groups):
            raise ValueError(
                f"{name} must return the shape (negatives,) or (groups, negatives), where groups "
                f"divides the batch size, {size}. Received: {negatives.shape}"
            )
        # XLA would clamp a wrong id without a word.
        if groups.dtype.kind not in "iu" or groups.min() < 0 or groups.max() >= self.num_entities:
            raise ValueError(
                f"{name} must return integer ids from 0 to {self.num_entities - 1}. "
                f"Received: {np.unique(groups)[[0, -1]]} as the least and the greatest"
            )
        return groups.astype(np.int32)
