"""Training on new facts beside a sample of the old ones."""

from dataclasses import dataclass

import numpy as np

from kgkeras.data import Graph
from kgkeras.data.triples import difference, first_rows

_LEAST_OLD_FACTS = 8192


@dataclass(frozen=True)
class Rehearsal:
    """Picks every new fact, and about as many old ones at random.

    On new facts alone a model learns that new entities are likely answers to anything. Here
    they are weighted by the share of old facts that is picked, so the expected gradient points
    where that of all facts does.

    Attributes:
        new: the rows of the new facts.
        old: the rows of the old ones, sorted by relation.
        starts, sizes: for each pick, the stretch of `old` that it comes from. A relation
            always gets the same number, so the count of batches never changes.
    """

    new: np.ndarray
    old: np.ndarray
    starts: np.ndarray
    sizes: np.ndarray

    def __call__(self, rng: np.random.Generator) -> np.ndarray:
        return np.concatenate([self.new, self.old[self.starts + rng.integers(self.sizes)]])


def with_old_facts(new: Graph, old: np.ndarray) -> tuple[Graph, Rehearsal | None]:
    """Returns all facts, sorted and weighted, and the rehearsal unless each epoch takes all."""
    old = difference(old, new.ids)
    if not len(old):
        return new, None
    share = min(max(len(new), _LEAST_OLD_FACTS) / len(old), 1)
    ids = np.concatenate([new.ids, old])
    whole, order = new.with_ids(ids), first_rows(ids)
    whole.weights = np.ones(len(ids), np.float32)
    whole.weights[: len(new)] = share * (1 if new.weights is None else new.weights)
    whole = whole.take(order)
    if share == 1:
        return whole, None
    rows = np.flatnonzero(order >= len(new))
    sizes = np.bincount(relations := whole.ids[rows, 1])
    picks = np.ceil(share * sizes).astype(int)
    stretches = (np.repeat(x, picks) for x in (sizes.cumsum() - sizes, sizes))
    by_relation = rows[np.argsort(relations, kind="stable")]
    return whole, Rehearsal(np.flatnonzero(order < len(new)), by_relation, *stretches)
