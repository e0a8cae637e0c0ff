"""The ways to compare a query vector with an entity. Higher is always more plausible."""

import math
from abc import ABC, abstractmethod
from contextvars import ContextVar

import numpy as np
from keras import ops

from kgkeras.backend import Tensor, dense
from kgkeras.layers.scoring.algebra import squared_moduli, transform
from kgkeras.layers.scoring.loop_kernels import l1_distances, moduli_distances

_LEAST_DISTANCE = 1e-6
# A training step sets this while it is traced. Ranking never does.
MIXED_PRECISION = ContextVar("mixed_precision", default=False)


class Metric(ABC):
    @abstractmethod
    def paired(self, queries: Tensor, entities: Tensor) -> Tensor:
        """Scores (..., dim) against (..., dim), by the plain formula."""

    @abstractmethod
    def all_pairs(self, queries: Tensor, candidates: Tensor) -> Tensor:
        """Scores (..., q, dim) against (..., c, dim) as (..., q, c), by a fast kernel."""

    @abstractmethod
    def slack(self, queries: Tensor, candidates: Tensor, scores: Tensor) -> Tensor:
        """How far rounding may put `all_pairs` from `paired`, around (q, 1) or (q, c) scores."""


class Dot(Metric):
    def paired(self, queries: Tensor, entities: Tensor) -> Tensor:
        return ops.sum(queries * entities, axis=-1)

    def all_pairs(self, queries: Tensor, candidates: Tensor) -> Tensor:
        if MIXED_PRECISION.get():
            sides = (ops.cast(x, "bfloat16") for x in (queries, candidates[..., None, :, :]))
            return ops.cast(transform(*sides), "float32")
        return transform(queries, candidates[..., None, :, :])

    def slack(self, queries: Tensor, candidates: Tensor, scores: Tensor) -> Tensor:
        # `_squares` as a product, which beside `all_pairs` is quicker for one query on a CPU.
        longest = ops.sqrt(ops.max(ops.einsum("...d,...d->...", candidates, candidates)))
        return rounding(queries) * longest * ops.sqrt(_squares(queries))[:, None]


class L1(Metric):
    kernel = staticmethod(l1_distances)

    def paired(self, queries: Tensor, entities: Tensor) -> Tensor:
        return -ops.sum(ops.abs(queries - entities), axis=-1)

    def all_pairs(self, queries: Tensor, candidates: Tensor) -> Tensor:
        if None in (*queries.shape, *candidates.shape):  # The kernel's loop needs fixed sizes.
            return self.paired(queries[..., None, :], candidates[..., None, :, :])
        groups = np.broadcast_shapes(tuple(queries.shape[:-2]), tuple(candidates.shape[:-2]))
        sides = (
            ops.broadcast_to(dense(x), (*groups, *x.shape[-2:])) for x in (queries, candidates)
        )
        return -self.kernel(*sides)

    def slack(self, queries: Tensor, candidates: Tensor, scores: Tensor) -> Tensor:
        return rounding(queries) * ops.abs(scores)


class Moduli(L1):
    """The L1 distance of complex vectors, which hold their real parts and then the imaginary."""

    kernel = staticmethod(moduli_distances)

    def paired(self, queries: Tensor, entities: Tensor) -> Tensor:
        return -ops.sum(_root(squared_moduli(queries - entities)), axis=-1)


class L2(Metric):
    # Both forms use `where` and not `maximum`, which in XLA may turn a NaN into a distance of 0.

    def paired(self, queries: Tensor, entities: Tensor) -> Tensor:
        return -_root(_squares(queries - entities))

    def all_pairs(self, queries: Tensor, candidates: Tensor) -> Tensor:
        products = Dot().all_pairs(queries, -2 * candidates)
        squares = products + _squares(queries)[..., None] + _squares(candidates)[..., None, :]
        return -ops.sqrt(ops.where(squares < _LEAST_DISTANCE**2, _LEAST_DISTANCE**2, squares))

    def slack(self, queries: Tensor, candidates: Tensor, scores: Tensor) -> Tensor:
        # The error is in the square, and grows with the vectors' lengths, not their distance.
        lengths = ops.sqrt(_squares(queries))[:, None]
        error = rounding(queries) * (ops.square(lengths) + ops.square(lengths - scores))
        return error / ops.maximum(-scores, ops.sqrt(error) + 1e-30) + _LEAST_DISTANCE


METRICS: dict[str, Metric] = {"dot": Dot(), "l1": L1(), "l2": L2(), "moduli": Moduli()}


def rounding(vectors: Tensor) -> float:
    """The relative error of a float32 sum over the last axis, with a wide margin."""
    return (4 + math.sqrt(vectors.shape[-1])) * 2**-23


def _root(squares: Tensor) -> Tensor:
    zero = ops.equal(squares, 0)  # The root has no gradient there.
    return ops.where(zero, 0.0, ops.sqrt(ops.where(zero, 1.0, squares)))


def _squares(vectors: Tensor) -> Tensor:
    return ops.sum(ops.square(vectors), axis=-1)
