"""The entities that fit each slot of each relation."""

from functools import cached_property

import numpy as np
from scipy import sparse

from kgkeras.data.graph import Graph
from kgkeras.data.queries import Queries


class Ranges:
    """For each slot, the entities seen there and those that share a type with one of them.

    A slot is a directed relation (see `Queries.directed`). Its range is kept as a list of
    groups of entities, so a large type takes its memory once, however many slots it fits.
    The first groups are the slots' own entities, and the rest are the types.

    Args:
        graph: the training facts.
        types: rows of an entity's id and a type's number.
    """

    def __init__(self, graph: Graph, types: np.ndarray | None = None) -> None:
        facts = Queries.both_ways(graph.ids)
        entities, slots = len(graph.entity_vocabulary), 2 * len(graph.relation_vocabulary)
        self._usage = np.bincount(facts.directed, minlength=slots) / facts.size
        members = _marks(facts.directed, facts.answers, (slots, entities))
        groups = sparse.eye_array(slots, dtype=bool, format="csr")
        if types is not None:
            typed = _marks(types[:, 1], types[:, 0], (types[:, 1].max() + 1, entities))
            groups = sparse.hstack([groups, members @ typed.T], "csr")
            members = sparse.vstack([members, typed], "csr")
        self._members, self._groups = members, groups
        self._by_entity, self._by_group = members.T.tocsr(), groups.T.tocsr()
        # Where each group starts, if all slots' groups are laid end to end.
        self._starts = np.append(0, np.diff(members.indptr)[groups.indices].cumsum())
        self._slot_starts = self._starts[groups.indptr]

    def draw(self, slots: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Returns a member of one of each slot's groups; any entity if the range is empty."""
        low, high = self._slot_starts[slots], self._slot_starts[slots + 1]
        places = low + (rng.random(slots.shape) * (high - low)).astype(int)
        places = np.minimum(places, self._starts[-1] - 1)
        at = np.searchsorted(self._starts, places, "right") - 1
        firsts = self._members.indptr[self._groups.indices[at]]
        return self._members.indices[firsts + places - self._starts[at]]

    def contain(self, slots: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        """Marks which of (groups, k) candidates fit: (slots, k), cut into equal groups."""
        used, rows = np.unique(slots, return_inverse=True)
        fits = (self._by_entity[candidates.ravel()] @ self._by_group)[:, used].T.toarray("C")
        groups = np.arange(len(slots)) * len(candidates) // len(slots)
        return fits.reshape(len(used), *candidates.shape)[rows, groups]

    @cached_property
    def shares(self) -> np.ndarray:
        """Each entity's chance of being drawn for the slot of a random fact."""
        chances = self._usage / np.maximum(np.diff(self._slot_starts), 1)
        return self._by_entity @ (self._by_group @ chances)


def _marks(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape)
