"""Triples that the user knows to be false."""

from typing import Any

import numpy as np

from kgkeras.data import read_triples
from kgkeras.data.knowledge import Knowledge
from kgkeras.data.queries import Queries
from kgkeras.data.triples import difference
from kgkeras.errors import report
from kgkeras.sampling.base import NegativeSampler


class KnownNegativeSampler(NegativeSampler):
    """Sets facts against the user's own false triples, and fills up with uniform negatives.

    ```python
    model.fit(kg.sampling.KnownNegativeSampler(train, "false.tsv"), epochs=20)
    ```

    A false triple meets the facts that share its relation and its head or its tail. One that
    has no such fact cannot be used, and one that is a training fact counts as true. A warning
    counts each kind.

    Args:
        graph: the training facts.
        false_triples: in any form that `read_triples` takes.
        negatives: the number of negatives that a batch shares. Up to half are known ones.
        batch_size: the number of facts in a batch.
        seed: chooses the order and the negatives.
        **kwargs: the other arguments of `NegativeSampler`.
    """

    def __init__(
        self,
        graph: Any,
        false_triples: Any,
        negatives: int = 256,
        batch_size: int = 1024,
        seed: int = 0,
        **kwargs: Any,
    ) -> None:
        super().__init__(graph, negatives, batch_size, seed, **kwargs)
        knowledge = Knowledge(self.graph.with_ids(self.graph.ids))
        given = knowledge.align(read_triples(false_triples))
        false = difference(given.ids, self.graph.ids)
        met = self.fact_index.counts(Queries.both_ways(false)).reshape(2, -1).any(axis=0)
        faults = {
            "are training facts": len(given) - len(false),
            "share a relation and an entity's place with no training fact": int((~met).sum()),
        }
        said = " and ".join(f"{count:,} {fault}" for fault, count in faults.items() if count)
        said = f"Of the {len(given):,} false triples in {given.name}, {said}."
        if not met.any():
            raise ValueError(f"{said} None is left to train on.")
        if any(faults.values()):
            report(f"{said} Those are not used.")
        self._false = knowledge.index(false)

    def sample(self, queries: Queries, rng: np.random.Generator) -> np.ndarray:
        negatives = rng.integers(self.num_entities, size=self.negatives_shape(queries))
        room = -(-self.negatives // 2)
        if self.shared:
            known = rng.permutation(self._false.draw(queries, rng))
            known = known[known >= 0][:room]
            negatives[: len(known)] = known
        else:
            known = self._false.draw(self.askers(queries, rng), rng)[:, :room]
            np.copyto(negatives[:, :room], known, where=known >= 0)
        return negatives
