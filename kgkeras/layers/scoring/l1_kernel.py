"""All L1 distances between two sets of vectors, without a (queries, candidates, dim) tensor.

The distance and both gradients are sums of outer-product-like terms. A loop adds them to an
accumulator, some twenty a pass: XLA fuses those into one vectorised kernel, where
differentiating a broadcast is over ten times slower.
"""

from collections.abc import Callable
from typing import Any

from keras import ops

from kgkeras.backend import Tensor

_UNROLL = range(16, 26)


@ops.custom_gradient
def l1_distances(queries: Tensor, candidates: Tensor) -> Any:
    """(..., q, dim) and (..., c, dim) to (..., q, c)."""

    def grad(upstream: Tensor) -> tuple[Tensor, Tensor]:
        # The sign of q - c is 2 * (q > c) - 1, and a masked add is one instruction.
        above = _sum_terms(
            lambda g, c: ops.where(queries > c[..., None, :], g[..., None], 0.0),
            _flip(upstream),
            candidates,
        )
        below = _sum_terms(
            lambda g, q: ops.where(q[..., None, :] > candidates, g[..., None], 0.0),
            upstream,
            queries,
        )
        return (
            2 * above - ops.sum(upstream, axis=-1)[..., None],
            ops.sum(upstream, axis=-2)[..., None] - 2 * below,
        )

    distances = _sum_terms(
        lambda q, c: ops.abs(q[..., None] - c[..., None, :]), _flip(queries), _flip(candidates)
    )
    return distances, grad


def _flip(matrices: Tensor) -> Tensor:
    return ops.swapaxes(matrices, -1, -2)


def _sum_terms(term: Callable[[Tensor, Tensor], Tensor], left: Tensor, right: Tensor) -> Tensor:
    """Sums `term(left[..., i, :], right[..., i, :])` over i. The term of two zeros must be 0."""
    *groups, count, height = left.shape
    unroll = min(count, min(_UNROLL, key=lambda size: -count % size))

    def in_passes(matrices: Tensor) -> Tensor:
        rows = ops.moveaxis(matrices, -2, 0)
        rows = ops.pad(rows, [(0, -count % unroll)] + [(0, 0)] * (len(groups) + 1))
        return ops.reshape(rows, (-1, unroll, *rows.shape[1:]))

    lefts, rights = in_passes(left), in_passes(right)

    def add_pass(i: Tensor, total: Tensor) -> Tensor:
        for pair in zip(ops.unstack(lefts[i]), ops.unstack(rights[i]), strict=True):
            total = total + term(*pair)
        return total

    zeros = ops.zeros((*groups, height, right.shape[-1]), left.dtype)
    return ops.fori_loop(0, lefts.shape[0], add_pass, zeros)
