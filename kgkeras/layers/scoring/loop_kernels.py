"""Distances that no matrix product gives, without a (queries, candidates, dim) tensor.

The distance and both gradients are sums of outer-product-like terms. A loop adds them to an
accumulator, some twenty a pass: XLA fuses those into one vectorised kernel, where
differentiating a broadcast is over ten times slower.
"""

from collections.abc import Callable, Sequence
from typing import Any

from keras import ops

from kgkeras.backend import Tensor
from kgkeras.layers.scoring.algebra import inverse_root, join, parts

_UNROLL = range(16, 26)


@ops.custom_gradient
def l1_distances(queries: Tensor, candidates: Tensor) -> Any:
    """(..., q, dim) and (..., c, dim) to (..., q, c)."""

    def grad(upstream: Tensor) -> tuple[Tensor, Tensor]:
        # The sign of q - c is 2 * (q > c) - 1, and a masked add is one instruction.
        (above,) = _sum_terms(
            lambda g, c: [ops.where(queries > c[..., None, :], g[..., None], 0.0)],
            [_flip(upstream)],
            [candidates],
        )
        (below,) = _sum_terms(
            lambda g, q: [ops.where(q[..., None, :] > candidates, g[..., None], 0.0)],
            [upstream],
            [queries],
        )
        return (
            2 * above - ops.sum(upstream, axis=-1)[..., None],
            ops.sum(upstream, axis=-2)[..., None] - 2 * below,
        )

    (distances,) = _sum_terms(
        lambda q, c: [ops.abs(q[..., None] - c[..., None, :])],
        [_flip(queries)],
        [_flip(candidates)],
    )
    return distances, grad


@ops.custom_gradient
def moduli_distances(queries: Tensor, candidates: Tensor) -> Any:
    """Σ |query - candidate| over complex numbers: (..., q, dim), (..., c, dim) to (..., q, c)."""

    def pull(upstream: Tensor, moved: Tensor, others: Tensor) -> Tensor:
        def term(g: Tensor, *other: Tensor) -> Tensor:
            a, b = (x - y[..., None, :] for x, y in zip(parts(moved), other, strict=True))
            weight = g[..., None] * inverse_root(a * a + b * b)
            return a * weight, b * weight

        return join(*_sum_terms(term, [upstream], parts(others), outputs=2))

    def grad(upstream: Tensor) -> tuple[Tensor, Tensor]:
        return pull(_flip(upstream), queries, candidates), pull(upstream, candidates, queries)

    def modulus(a: Tensor, b: Tensor, c: Tensor, d: Tensor) -> Tensor:
        real, imaginary = a[..., None] - c[..., None, :], b[..., None] - d[..., None, :]
        return (ops.sqrt(real * real + imaginary * imaginary),)

    lefts, rights = ([_flip(part) for part in parts(x)] for x in (queries, candidates))
    return _sum_terms(modulus, lefts, rights)[0], grad


def _flip(matrices: Tensor) -> Tensor:
    return ops.swapaxes(matrices, -1, -2)


def _sum_terms(
    term: Callable[..., Sequence[Tensor]],
    lefts: Sequence[Tensor],
    rights: Sequence[Tensor],
    outputs: int = 1,
) -> Sequence[Tensor]:
    """Sums each output of `term` over i, giving it `[..., i, :]` of the lefts and the rights.

    The term of zeros must be 0.
    """
    *groups, count, height = lefts[0].shape
    unroll = min(count, min(_UNROLL, key=lambda size: -count % size))

    def in_passes(matrices: Tensor) -> Tensor:
        rows = ops.moveaxis(matrices, -2, 0)
        rows = ops.pad(rows, [(0, -count % unroll)] + [(0, 0)] * (len(groups) + 1))
        return ops.reshape(rows, (-1, unroll, *rows.shape[1:]))

    operands = [in_passes(matrices) for matrices in (*lefts, *rights)]

    def add_pass(i: Tensor, totals: Sequence[Tensor]) -> Sequence[Tensor]:
        for rows in zip(*(ops.unstack(operand[i]) for operand in operands), strict=True):
            totals = tuple(a + b for a, b in zip(totals, term(*rows), strict=True))
        return totals

    zeros = ops.zeros((*groups, height, rights[0].shape[-1]), lefts[0].dtype)
    return ops.fori_loop(0, operands[0].shape[0], add_pass, (zeros,) * outputs)
