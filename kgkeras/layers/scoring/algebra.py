"""Products and norms from which scorers are written. All broadcast over the leading axes."""

import string
from typing import Any

from keras import ops

from kgkeras.backend import Tensor


def transform(vectors: Tensor, matrices: Tensor) -> Tensor:
    """Multiplies (..., n) vectors by (..., m, n) matrices, which gives (..., m).

    Vectors that share a matrix go through one matrix product, where `ops.matmul` would copy
    the matrix for each.
    """
    rank = max(len(vectors.shape) - 1, len(matrices.shape) - 2)

    def without_ones(x: Tensor, core: int) -> tuple[Tensor, str]:
        sizes = tuple(x.shape)[:-core]
        letters = string.ascii_uppercase[rank - len(sizes) : rank]
        ones = tuple(i for i, size in enumerate(sizes) if size == 1)
        kept = "".join(letter for i, letter in enumerate(letters) if i not in ones)
        return (ops.squeeze(x, ones) if ones else x), kept

    (vectors, left), (matrices, right) = without_ones(vectors, 1), without_ones(matrices, 2)
    both = "".join(sorted({*left, *right}))
    result = ops.einsum(f"{left}n,{right}mn->{both}m", vectors, matrices)
    return result[tuple(slice(None) if a in both else None for a in string.ascii_uppercase[:rank])]


def as_matrices(vectors: Tensor, columns: int) -> Tensor:
    """Reads (..., m * columns) as (..., m, columns), row by row."""
    return ops.reshape(vectors, (*ops.shape(vectors)[:-1], vectors.shape[-1] // columns, columns))


def parts(vectors: Tensor, count: int = 2) -> list[Tensor]:
    """Cuts vectors into equal pieces."""
    if vectors.shape[-1] % count:
        need = "an even width" if count == 2 else f"a width that is a multiple of {count}"
        raise ValueError(f"The scorer needs {need}. Received: dim={vectors.shape[-1]}")
    return ops.split(vectors, count, axis=-1)


def join(*pieces: Tensor) -> Tensor:
    return ops.concatenate(pieces, axis=-1)


def inner(a: Tensor, b: Tensor) -> Tensor:
    """The dot product, shaped (..., 1)."""
    return ops.sum(a * b, axis=-1, keepdims=True)


def unit(vectors: Tensor) -> Tensor:
    return vectors * inverse_root(inner(vectors, vectors))


def inverse_root(squares: Tensor) -> Tensor:
    return ops.rsqrt(squares + 1e-20)  # The constant keeps it and its gradient finite at 0.


def complex_product(x: Tensor, y: Tensor) -> Tensor:
    """Of vectors that hold their real parts, then their imaginary parts."""
    (a, b), (c, d) = parts(x), parts(y)
    return join(a * c - b * d, a * d + b * c)


def conjugate(vectors: Tensor, count: int = 2) -> Tensor:
    """Of complex numbers or, with a `count` of 4, of quaternions."""
    real, *imaginary = parts(vectors, count)
    return join(real, *(-part for part in imaginary))


def squared_moduli(vectors: Tensor, count: int = 2) -> Tensor:
    """Of complex numbers or, with a `count` of 4, of quaternions."""
    return sum(part * part for part in parts(vectors, count))


@ops.custom_gradient
def sum_of_cubes(squares: Tensor) -> Any:
    """Σ |x|³ over the last axis, given |x|². Its gradient is finite at 0, unlike the root's."""
    sizes = ops.sqrt(squares)

    def grad(upstream: Tensor) -> Tensor:
        return 1.5 * upstream[..., None] * sizes

    return ops.sum(squares * sizes, axis=-1), grad
