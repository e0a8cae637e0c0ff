"""A sampler's batches, made ready for the step."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from kgkeras import backend
from kgkeras.data.knowledge import Knowledge
from kgkeras.data.queries import Queries
from kgkeras.data.runs import count_runs
from kgkeras.layers.triple_scorer import TripleScorer
from kgkeras.sampling.base import Batch, Judge, NegativeSampler
from kgkeras.sampling.order import Order
from kgkeras.training.self_negatives import SelfNegatives
from kgkeras.training.text_feed import TextFeed

_LONGEST_RUN = 32
_MOST_SLOTS_PER_FACT = 1.5


class Feed:
    """A sampler's batches in the model's ids, all of one shape, so that XLA compiles once.

    A batch names the distinct `entity_rows` and `relation_rows` that it touches, padded with
    repeats of the first. `entity_slots` (anchors, answers, then negatives) and
    `relation_slots` point into those. With `in_runs`, the facts come in runs of one relation,
    and `relation_slots` and `directed` have one item a run.

    Attributes:
        text: if it is set, a batch also holds its part, under `text`.
        newcomers: if set, masks of the only entities and relations that are to be trained.
    """

    def __init__(
        self,
        sampler: NegativeSampler,
        knowledge: Knowledge,
        network: TripleScorer,
        self_negatives: SelfNegatives | None,
        dropout: float,
        judge: Callable[[], Judge],
        in_runs: bool,
    ) -> None:
        self._dropout = dropout
        self._sampler = sampler
        self._network = network
        shared = knowledge.shares_ids(sampler.graph)
        self._id_maps = None if shared else knowledge.id_maps(sampler.graph)
        self._judge = judge
        self._self_negatives = self_negatives
        self.order = order_for(sampler, in_runs)
        self.negatives_shape = sampler.batch(0, 0, self.order)["negatives"].shape
        self.text: TextFeed | None = None
        self.newcomers: tuple[np.ndarray, np.ndarray] | None = None

    def run(self, first_step: int, progress: np.ndarray) -> Generator[Batch, None, None]:
        """Yields one batch per item of `progress`. The next is made while this one trains."""
        if self._sampler.adaptive:
            yield from self._run_in_turn(first_step, progress)
            return
        workers = max(self._sampler.workers, 1)
        pending: deque[Future[Batch]] = deque()
        with ThreadPoolExecutor(workers) as pool:
            for step, share in enumerate(progress, first_step):
                pending.append(pool.submit(self.batch, step, share))
                if len(pending) > workers:
                    yield pending.popleft().result()
            for future in pending:
                yield future.result()

    def _run_in_turn(self, first_step: int, progress: np.ndarray) -> Iterator[Batch]:
        """Makes each batch after the step before it, so that it sees the newest weights."""
        for step, share in enumerate(progress, first_step):
            judge = self._judge()
            self._sampler.consult(_Translated(judge, *self._id_maps) if self._id_maps else judge)
            try:
                batch = self.batch(step, share)
            finally:
                self._sampler.consult(None)
            yield batch

    def batch(self, step: int = 0, progress: float = 0.0) -> Batch:
        batch = self._sampler.batch(*divmod(step, len(self.order)), self.order)
        if batch["negatives"].shape != self.negatives_shape:
            raise ValueError(
                f"{type(self._sampler).__name__}.sample must return the same shape every time. "
                f"Received: {self.negatives_shape}, then {batch['negatives'].shape}"
            )
        entities = np.concatenate([batch["anchors"], batch["answers"], batch["negatives"].ravel()])
        relations = batch["relations"]
        if self._id_maps:
            entities, relations = self._id_maps[0][entities], self._id_maps[1][relations]
        directed = (2 * relations + batch["backward"])[:: self.order.run]
        entity_rows, entity_slots = _distinct(entities, self._network.entities.rows)
        relation_rows, relation_slots = _distinct(
            self._network.relation_rows(directed), self._network.relations.rows
        )
        arrays: dict[str, Any] = {
            "entity_rows": entity_rows,
            "entity_slots": entity_slots,
            "relation_rows": relation_rows,
            "relation_slots": relation_slots,
            "directed": directed,
            "known": batch["known"],
            "log_counts": np.log(
                self._sampler.expected_counts(batch["negatives"]), dtype="float32"
            ),
            "weights": batch["weights"],
            "filled": np.array(batch["real"].mean(), np.float32),
            "progress": np.array(progress, np.float32),
        }
        if self._self_negatives:
            queries = Queries(*(batch[name] for name in Queries._fields))
            arrays["self_negative"] = self._self_negatives(queries, progress)
        if self._dropout:  # Drawn here, as XLA's generators cost a CPU more than the whole step.
            rng = np.random.default_rng([self._sampler.seed, 3, step])
            draws = rng.random((self.order.batch_size, self._network.entities.dim), np.float32)
            arrays["dropout"] = (draws >= self._dropout) * np.float32(1 / (1 - self._dropout))
        if self.text:
            arrays["text"] = self.text.batch(
                arrays, np.random.default_rng([self._sampler.seed, 7, step])
            )
        if self.newcomers:
            entities, relations = self.newcomers
            arrays["entity_frozen"] = ~entities[entity_rows]
            arrays["relation_frozen"] = ~relations[relation_rows // (1 + self._network.reciprocal)]
            if self.text:
                arrays["text"]["frozen"] = ~entities[arrays["text"]["rows"]]
        return backend.to_device(arrays)


class _Translated(NamedTuple):
    """A judge for a sampler whose graph numbers its labels in another way than the model."""

    judge: Judge
    entities: np.ndarray
    relations: np.ndarray

    def scores(self, queries: Queries) -> np.ndarray:
        return self.judge.scores(self._queries(queries))

    def score_table(self, queries: Queries, candidates: np.ndarray) -> np.ndarray:
        return self.judge.score_table(self._queries(queries), self.entities[candidates])

    def _queries(self, queries: Queries) -> Queries:
        anchors, answers = self.entities[queries.anchors], self.entities[queries.answers]
        return Queries(anchors, self.relations[queries.relations], queries.backward, answers)


def order_for(sampler: NegativeSampler, in_runs: bool) -> Order:
    """Deals a sampler's facts singly, or in the longest runs that leave few gaps."""
    if not in_runs:
        return sampler.order_in_runs(1)
    size, relations = sampler.batch_size, sampler.graph.ids[:, 1]
    lengths = [n for n in range(_LONGEST_RUN, 0, -1) if n * n <= 4 * size]
    if (groups := len(sampler.batch(0, 0)["negatives"])) == 1:
        lengths = [n for n in lengths if n.bit_count() == 1]
    else:  # Runs and groups of negatives must nest.
        group = size // groups
        lengths = [n for n in lengths if size % n == 0 and max(n, group) % min(n, group) == 0]
    room = _MOST_SLOTS_PER_FACT * len(relations)
    return sampler.order_in_runs(next(n for n in lengths if n * count_runs(relations, n) <= room))


def _distinct(ids: np.ndarray, table_rows: int) -> tuple[np.ndarray, np.ndarray]:
    distinct, slots = np.unique(ids, return_inverse=True)
    rows = np.full(min(len(ids), table_rows), distinct[0], np.int32)
    rows[: len(distinct)] = distinct
    return rows, slots.astype(np.int32)
