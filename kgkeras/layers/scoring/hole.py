"""HolE (Nickel et al., 2016)."""

import functools

import keras
import numpy as np
from keras import ops

from kgkeras.backend import Tensor
from kgkeras.layers.scoring.algebra import complex_product, join, squared_moduli, transform
from kgkeras.layers.scoring.base import ScoringLayer


@keras.saving.register_keras_serializable("kgkeras")
class HolELayer(ScoringLayer):
    """Scores a triple as relation · (head ⋆ tail), where (h ⋆ t)[k] = Σ h[i] · t[i + k].

    The indices wrap around. That is the tail's dot product with the circular convolution of
    the head and the relation, which goes through the Fourier transform.
    """

    metric = "dot"

    def query(self, head: Tensor, relation: Tensor) -> Tensor:
        spectrum = complex_product(_spectrum(head), _spectrum(relation))
        return transform(spectrum, _fourier(head.shape[-1])[1])

    def relation_query(self, head: Tensor, tail: Tensor) -> Tensor:
        return self.query(self.invert(head), tail)

    def invert(self, relation: Tensor) -> Tensor:
        return join(relation[..., :1], ops.flip(relation[..., 1:], axis=-1))

    def squares(self, head: Tensor, relation: Tensor, tail: Tensor) -> list[Tensor]:
        # The spectra, at the scale at which they are the vectors of an equal ComplEx model.
        scale = (2 / head.shape[-1]) ** (2 / 3)
        return [scale * squared_moduli(_spectrum(x)) for x in (head, relation, tail)]


def _spectrum(vectors: Tensor) -> Tensor:
    return transform(vectors, _fourier(vectors.shape[-1])[0])


@functools.cache
def _fourier(dim: int) -> tuple[np.ndarray, np.ndarray]:
    """The real Fourier transform and its inverse as matrices.

    With `ops.rfft`, a step can hang for ever under TensorFlow's XLA on two cores.
    """
    forward, bins = np.fft.rfft(np.eye(dim), axis=0), np.eye(dim // 2 + 1)
    inverse = np.fft.irfft(np.hstack([bins, 1j * bins]), dim, axis=0)
    return np.vstack([forward.real, forward.imag]).astype(np.float32), inverse.astype(np.float32)
