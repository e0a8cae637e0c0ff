"""Facts as questions with one slot open."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kgkeras.data.runs import positions_by_key


class Queries(NamedTuple):
    """Facts read in one direction each. Every field is an array with one item per fact.

    Attributes:
        anchors: the entity that is given: the head, or the tail if `backward`.
        relations: the relation.
        backward: true where the head is asked for.
        answers: the entity that is asked for.
    """

    anchors: np.ndarray
    relations: np.ndarray
    backward: np.ndarray
    answers: np.ndarray

    @classmethod
    def of(cls, triples: np.ndarray, backward: np.ndarray | bool) -> "Queries":
        heads, relations, tails = (triples[:, i] for i in range(3))
        flip = np.full(heads.shape, backward, bool)
        return cls(np.where(flip, tails, heads), relations, flip, np.where(flip, heads, tails))

    @classmethod
    def both_ways(cls, triples: np.ndarray) -> "Queries":
        """Every fact asking for its tail, then every fact asking for its head."""
        return cls.of(np.tile(triples, (2, 1)), np.repeat([False, True], len(triples)))

    @classmethod
    def join(cls, parts: Sequence["Queries"]) -> "Queries":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def directed(self) -> np.ndarray:
        """A relation and its direction as one id: 2r forward, 2r + 1 backward."""
        return 2 * self.relations + self.backward

    @property
    def size(self) -> int:
        return len(self.anchors)

    @property
    def triples(self) -> np.ndarray:
        """The facts as id triples."""
        heads = np.where(self.backward, self.answers, self.anchors)
        return np.stack([heads, self.relations, self.anchors + self.answers - heads], axis=-1)

    def by_relation(self) -> list[np.ndarray]:
        """Returns the positions of the queries of each relation and direction that occurs."""
        return positions_by_key(self.directed)

    def take(self, rows: np.ndarray | slice) -> "Queries":
        return Queries(*(field[rows] for field in self))
