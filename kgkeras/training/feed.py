"""A sampler's batches, made ready for the step."""

from collections import deque
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from kgkeras import backend
from kgkeras.data.knowledge import Knowledge
from kgkeras.data.queries import Queries
from kgkeras.layers.triple_scorer import TripleScorer
from kgkeras.sampling.base import Batch, NegativeSampler
from kgkeras.training.self_negatives import SelfNegatives


class Feed:
    """A sampler's batches in the model's ids, all of one shape, so that XLA compiles once.

    A batch names the distinct `entity_rows` and `relation_rows` that it touches, padded with
    repeats of the first. `entity_slots` (anchors, answers, then negatives) and
    `relation_slots` point into those.
    """

    def __init__(
        self,
        sampler: NegativeSampler,
        knowledge: Knowledge,
        network: TripleScorer,
        self_negatives: SelfNegatives | None,
    ) -> None:
        self._sampler = sampler
        self._network = network
        shared = knowledge.shares_ids(sampler.graph)
        self._id_maps = None if shared else knowledge.id_maps(sampler.graph)
        self._self_negatives = self_negatives
        self.negatives_shape = sampler.batch(0, 0)["negatives"].shape

    def run(self, first_step: int, progress: np.ndarray) -> Generator[Batch, None, None]:
        """Yields one batch per item of `progress`. The next is made while this one trains."""
        workers = max(self._sampler.workers, 1)
        pending: deque[Future[Batch]] = deque()
        with ThreadPoolExecutor(workers) as pool:
            for step, share in enumerate(progress, first_step):
                pending.append(pool.submit(self.batch, step, share))
                if len(pending) > workers:
                    yield pending.popleft().result()
            for future in pending:
                yield future.result()

    def batch(self, step: int = 0, progress: float = 0.0) -> Batch:
        batch = self._sampler.batch(*divmod(step, len(self._sampler)))
        if batch["negatives"].shape != self.negatives_shape:
            raise ValueError(
                f"{type(self._sampler).__name__}.sample must return the same shape every time. "
                f"Received: {self.negatives_shape}, then {batch['negatives'].shape}"
            )
        entities = np.concatenate([batch["anchors"], batch["answers"], batch["negatives"].ravel()])
        relations = batch["relations"]
        if self._id_maps:
            entities, relations = self._id_maps[0][entities], self._id_maps[1][relations]
        directed = 2 * relations + batch["backward"]
        entity_rows, entity_slots = _distinct(entities, self._network.entities.rows)
        relation_rows, relation_slots = _distinct(
            self._network.relation_rows(directed), self._network.relations.rows
        )
        arrays = {
            "entity_rows": entity_rows,
            "entity_slots": entity_slots,
            "relation_rows": relation_rows,
            "relation_slots": relation_slots,
            "directed": directed,
            "known": batch["known"],
            "weights": batch["weights"],
            "progress": np.array(progress, np.float32),
        }
        if self._self_negatives:
            queries = Queries(*(batch[name] for name in Queries._fields))
            arrays["self_negative"] = self._self_negatives(queries, progress)
        return backend.to_device(arrays)


def _distinct(ids: np.ndarray, table_rows: int) -> tuple[np.ndarray, np.ndarray]:
    distinct, slots = np.unique(ids, return_inverse=True)
    rows = np.full(min(len(ids), table_rows), distinct[0], np.int32)
    rows[: len(distinct)] = distinct
    return rows, slots.astype(np.int32)
