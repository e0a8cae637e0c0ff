"""Operations on (texts, places, width) sequences whose padding a (texts, places) mask marks."""

from keras import ops

from kgkeras.backend import Tensor


def weighted_mean(sequences: Tensor, weights: Tensor) -> Tensor:
    """Averages over the places, by a mask or by weights. An empty text gives zeros."""
    weights = ops.cast(weights, sequences.dtype)[..., None]
    return ops.sum(sequences * weights, axis=1) / ops.maximum(ops.sum(weights, axis=1), 1e-9)


def windows(sequences: Tensor, mask: Tensor, size: int) -> Tensor:
    """Sets each place beside its neighbours, so that a dense layer is a convolution.

    On a CPU, XLA differentiates a matrix product much faster than a convolution.
    """
    places = sequences.shape[1]
    sequences = ops.where(mask[..., None], sequences, 0.0)
    sequences = ops.pad(sequences, [(0, 0), ((size - 1) // 2, size // 2), (0, 0)])
    return ops.concatenate([sequences[:, i : i + places] for i in range(size)], axis=-1)


def max_pool(sequences: Tensor, mask: Tensor, size: int) -> tuple[Tensor, Tensor]:
    """Pools each `size` places of values from -1 up. Returns the shorter sequences and mask."""
    missing = -sequences.shape[1] % size
    mask = ops.pad(mask, [(0, 0), (0, missing)], constant_values=False)
    sequences = ops.pad(sequences, [(0, 0), (0, missing), (0, 0)])
    sequences = ops.where(mask[..., None], sequences, -1.0)
    shape = (-1, sequences.shape[1] // size, size, sequences.shape[2])
    return ops.max(ops.reshape(sequences, shape), axis=2), mask[:, ::size]
