"""Each entity's encoded text, kept until the encoder changes."""

import keras
import numpy as np
from keras import ops

from kgkeras import backend
from kgkeras.backend import Tensor, take_rows
from kgkeras.data.texts import Texts
from kgkeras.evaluation.scoring import finite
from kgkeras.layers.text.base import widened
from kgkeras.layers.text.batches import in_batches
from kgkeras.layers.text.mapping import Parts, TextMapping
from kgkeras.layers.triple_scorer import TripleScorer


class TextStore:
    """Call `refresh` before use.

    Attributes:
        variables: all that `entities` and the mapping's views read, but for the network's own.
    """

    def __init__(self, network: TripleScorer, mapping: TextMapping, texts: Texts) -> None:
        self._network, self.mapping, self._texts = network, mapping, texts
        shapes = mapping.encoded_widths(texts.inputs)
        self.width = shapes["text"][0]
        self._parts = {
            name: keras.Variable("zeros", (len(texts), width), dtype, trainable=False)
            for name, (width, dtype) in {**shapes, "has_facts": (1, "bool")}.items()
        }
        self._parts["has_text"] = keras.Variable(texts.present[:, None], dtype="bool")
        self.variables = [*mapping.joining_weights, *self._parts.values()]
        self._encode = backend.compile_function(mapping.encode, mapping.variables)
        self._fingerprint = backend.compile_function(self._sums, mapping.encoding_weights)
        self._encoded_with: bytes | None = None
        self._degrees: np.ndarray | None = None

    def refresh(self, degrees: np.ndarray) -> None:
        if degrees is not self._degrees:
            self._parts["has_facts"].assign(degrees[:, None] > 0)
            self._degrees = degrees
        if (fingerprint := np.asarray(self._fingerprint()).tobytes()) != self._encoded_with:
            for name, values in self.encoded().items():
                self._parts[name].assign(values)
            self._encoded_with = fingerprint

    def encoded(self) -> dict[str, np.ndarray]:
        if self._texts.encoded:
            return self._texts.encoded
        names = self._parts.keys() & {"text", "mask"}
        parts = {n: np.zeros(self._parts[n].shape, self._parts[n].dtype) for n in names}
        described = np.flatnonzero(self._texts.present)
        for rows, encoded in in_batches(self._encode, self._texts.inputs[described]):
            for name, values in parts.items():
                values[described[rows]] = widened(encoded[name], values.shape[1])
        return parts

    def entities(self, ids: Tensor) -> Parts:
        stored = {name: take_rows(variable, ids) for name, variable in self._parts.items()}
        return self.mapping.entities(self._network, ids) | stored

    def free_vectors(self, texts: list[str]) -> np.ndarray:
        """Returns the vectors that new entities with these texts would have."""
        vectors = np.empty((len(texts), self.mapping.dim), np.float32)
        for rows, encoded in in_batches(self._encode, self.mapping.encoder.prepare(texts)):
            vectors[rows] = self.mapping.read(encoded, {})
        return finite(vectors)

    def _sums(self) -> Tensor:
        weights = map(backend.dense, self.mapping.encoding_weights)
        return ops.stack([ops.sum(x) for w in weights for x in (w, w * w)])
