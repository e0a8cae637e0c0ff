"""The base class of all samplers."""

import copy
from functools import cached_property
from typing import Any, Protocol, Self

import keras
import numpy as np

from kgkeras.data import read_triples
from kgkeras.data.fact_index import FactIndex
from kgkeras.data.queries import Queries
from kgkeras.data.triples import first_rows
from kgkeras.errors import positive_int, whole_number
from kgkeras.sampling.order import Order
from kgkeras.sampling.rehearsal import Rehearsal

Batch = dict[str, np.ndarray]

_MINED_AT_ONCE, _CORRUPTED_AT_ONCE = 128, 4096


class Judge(Protocol):
    """The model that is being trained, as an adaptive sampler sees it."""

    def scores(self, queries: Queries) -> np.ndarray:
        """Returns the score of each query's answer."""

    def score_table(self, queries: Queries, candidates: np.ndarray) -> np.ndarray:
        """Returns every query's score for every candidate."""


class NegativeSampler(keras.utils.PyDataset):
    """Shuffles a graph's facts into batches and gives each batch its negatives.

    A subclass writes `sample`:

    ```python
    class FromTheBatch(kg.sampling.NegativeSampler):
        def sample(self, queries, rng):
            return rng.choice(queries.answers, self.negatives)

    model.fit(FromTheBatch(train, negatives=64), epochs=10)
    ```

    An epoch shows each fact once. A coin decides whether it asks for the head or the tail,
    and the next epoch asks for the other. A negative that makes a fact of `graph` is masked.
    A batch depends on the seed, the epoch and its index alone, unless the sampler is adaptive.

    Args:
        graph: the training facts.
        negatives: the number of negatives in a batch or, if they are not shared, for each fact.
        batch_size: the number of facts in a batch, if the graph has that many.
        seed: chooses the order and the negatives.
        mask_known: turn it off to let a query's other true answers compete, as in a softmax
            over all entities. The fact's own answer is masked either way.
        shared: whether a batch shares its negatives. Otherwise each fact draws its own, which
            is only fast with a few.
        **kwargs: the arguments of `keras.utils.PyDataset`. `fit` runs `workers` as threads.

    Attributes:
        adaptive: set it in a subclass whose `sample` reads `judge`.
        judge: scores queries with the model's current weights. It is None outside training.
    """

    adaptive = False
    judge: Judge | None = None
    rehearsal: Rehearsal | None = None

    def __init__(
        self,
        graph: Any,
        negatives: int = 256,
        batch_size: int = 1024,
        seed: int = 0,
        mask_known: bool = True,
        shared: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.graph = read_triples(graph)
        if not len(self.graph):
            raise ValueError(f"There are no facts to train on: {self.graph.name} is empty.")
        if self.graph.weights is not None and not self.graph.weights.any():
            raise ValueError(
                f"There is nothing to train on: every weight in {self.graph.name} is 0."
            )
        self.num_entities = len(self.graph.entity_vocabulary)
        self.negatives = positive_int("negatives", negatives)
        self.batch_size = min(positive_int("batch_size", batch_size), len(self.graph))
        self.seed = whole_number("seed", seed)
        self.mask_known, self.shared = mask_known, shared
        self.epoch = 0
        self._orders: dict[int, Order] = {}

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

    def allowed_negatives(self, queries: Queries, negatives: np.ndarray) -> np.ndarray | bool:
        """Optional: which of (groups, k) negatives each fact may use, shaped (batch, k)."""
        return True

    def expected_counts(self, negatives: np.ndarray) -> np.ndarray:
        """Optional: how often each of some ids is drawn for one fact, on average.

        `SampledSoftmax` divides a negative's weight by it. The default, 1, changes nothing.
        """
        return np.ones(negatives.shape)

    def head_chances(self) -> np.ndarray | None:
        """Optional: for each relation, the chance that a fact asks for its head."""
        return None

    def negatives_shape(self, queries: Queries) -> tuple[int, ...]:
        """The shape of the negatives that `negatives` and `shared` call for."""
        return (self.negatives,) if self.shared else (queries.size, self.negatives)

    def askers(self, queries: Queries, rng: np.random.Generator) -> Queries:
        """Returns, in that shape, the facts for which to draw one negative each."""
        if self.shared:
            return queries.take(np.resize(rng.permutation(queries.size), self.negatives))
        return queries.take(np.repeat(np.arange(queries.size)[:, None], self.negatives, axis=1))

    @cached_property
    def fact_index(self) -> FactIndex:
        """The training facts, for looking up."""
        return FactIndex(self.graph.ids, self.num_entities, len(self.graph.relation_vocabulary))

    def consult(self, judge: Judge | None) -> None:
        self.judge = judge

    def resized(self, negatives: int, shared: bool) -> Self:
        """Returns a twin that draws in another shape, and shares what this one has learnt."""
        twin = copy.copy(self)
        twin.negatives, twin.shared = negatives, shared
        return twin

    def _sample_and_mask(
        self, queries: Queries, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Returns (groups, k) negatives, and a (batch, k) mask of those that are no negative."""
        negatives = self._checked(np.asarray(self.sample(queries, rng)), queries.size)
        if self.mask_known:
            masked = self.fact_index.known_negatives(queries, negatives)
        else:
            same = queries.answers.reshape(len(negatives), -1, 1) == negatives[:, None]
            masked = same.reshape(queries.size, -1)
        allowed = self.allowed_negatives(queries, negatives)
        return negatives, masked if allowed is True else masked | np.logical_not(allowed)

    def corrupt(
        self, queries: Queries, count: int, rng: np.random.Generator, judge: Judge | None = None
    ) -> Queries:
        """Returns each query with about `count` answers of its own that make no training fact."""
        twin = self.resized(count, shared=False)
        twin.fact_index, twin.mask_known = self.fact_index, True
        twin.consult(judge)
        found = []
        # Those that are mined together share their pools.
        step = _MINED_AT_ONCE if self.adaptive else _CORRUPTED_AT_ONCE
        for start in range(0, queries.size, step):
            part = queries.take(slice(start, start + step))
            negatives, masked = twin._sample_and_mask(part, rng)
            rows, columns = np.nonzero(~masked)
            answers = negatives[rows * len(negatives) // part.size, columns]
            found.append(part.take(rows)._replace(answers=answers))
        return Queries.join(found)

    def order_in_runs(self, run: int) -> Order:
        """Returns a way to deal the facts, in runs of one relation."""
        if run not in self._orders:
            facts = self.graph.take(first_rows(self.graph.ids))  # The rows' order has no effect.
            self._orders[run] = Order(
                facts, self.batch_size, self.seed, run, self.head_chances(), self.rehearsal
            )
        return self._orders[run]

    def batch(self, epoch: int, index: int, order: Order | None = None) -> Batch:
        """Returns one batch as arrays.

        `anchors`, `relations`, `backward` and `answers` are as in `Queries`. `negatives` is
        (groups, negatives). `known` is (batch, negatives), true where a negative is no
        negative. `real` is false for the repeats that fill up a batch. `weights` is 0 for
        those, and otherwise the fact's weight, or 1.
        """
        order = self.order_in_runs(1) if order is None else order
        queries, weights, real = order.batch(epoch, index)
        negatives, known = self._sample_and_mask(
            queries, np.random.default_rng([self.seed, 2, epoch, index])
        )
        drawn = {"negatives": negatives, "known": known, "weights": weights, "real": real}
        return {**queries._asdict(), **drawn}

    def __len__(self) -> int:
        return len(self.order_in_runs(1))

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
