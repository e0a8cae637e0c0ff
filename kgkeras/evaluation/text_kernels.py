"""The kernels of a model with texts. They read each text's vector from a store."""

from typing import Any

import keras
import numpy as np
from keras import ops

from kgkeras import backend
from kgkeras.backend import Tensor, take_rows
from kgkeras.data.texts import Texts
from kgkeras.evaluation.kernels import Kernels
from kgkeras.evaluation.scoring import finite
from kgkeras.layers.fusion.base import Fusion, Parts
from kgkeras.layers.fusion.scorer import FusedScorer
from kgkeras.layers.text.base import widened
from kgkeras.layers.text.batches import in_batches
from kgkeras.layers.triple_scorer import TripleScorer

_VECTORS_AT_ONCE = 8192
_TILE_NUMBERS = 1 << 21


class TextKernels(Kernels):
    """Call `refresh` before use. It encodes the texts again only if the encoder has changed."""

    def __init__(self, network: TripleScorer, fusion: Fusion, texts: Texts) -> None:
        self._fusion, self._texts = fusion, texts
        shapes = fusion.encoded_widths(texts.inputs)
        self._store = {
            name: keras.Variable("zeros", (len(texts), width), dtype, trainable=False)
            for name, (width, dtype) in {**shapes, "has_facts": (1, "bool")}.items()
        }
        self._store["has_text"] = keras.Variable(texts.present[:, None], dtype="bool")
        super().__init__(network, [*fusion.joining_weights, *self._store.values()])
        self._scorer = FusedScorer(fusion, network.scorer)
        self._encode = backend.compile_function(fusion.encode, fusion.variables)
        self._fingerprint = backend.compile_function(self._sums, fusion.encoding_weights)
        self._encoded_with: bytes | None = None
        self._degrees: np.ndarray | None = None

    def refresh(self, degrees: np.ndarray) -> "TextKernels":
        if degrees is not self._degrees:
            self._store["has_facts"].assign(degrees[:, None] > 0)
            self._degrees = degrees
        if (fingerprint := np.asarray(self._fingerprint()).tobytes()) != self._encoded_with:
            names = self._store.keys() & {"text", "mask"}
            store = {n: np.zeros(self._store[n].shape, self._store[n].dtype) for n in names}
            described = np.flatnonzero(self._texts.present)
            for rows, encoded in in_batches(self._encode, self._texts.inputs[described]):
                for name, values in store.items():
                    values[described[rows]] = widened(encoded[name], values.shape[1])
            for name, values in store.items():
                self._store[name].assign(values)
            self._encoded_with = fingerprint
        return self

    def vectors(self, ids: np.ndarray, kind: str, view: str | None = None) -> np.ndarray:
        """Under attention, a text's vector is the mean of its states."""
        fusion, view = self._fusion, view or self._fusion.entity_view
        if kind == "relation":
            parts = self._relations(2 * ids)
            return finite(np.array(parts.get(view, parts["facts"])))
        pieces = np.array_split(ids, len(ids) // _VECTORS_AT_ONCE + 1)
        return finite(np.concatenate([fusion.view(view, self._entities(p), {}) for p in pieces]))

    def attention(self, entity: int, directed: np.ndarray) -> np.ndarray:
        """Returns the weights of an entity's states, shaped (relations, states)."""
        parts = self._entities(np.array([entity]))
        weights = self._fusion.attend(parts, self._relations(directed))
        return finite(np.asarray(weights)[:, np.asarray(parts["mask"])[0]])

    def widest_tile(self, height: int) -> int:
        return min(super().widest_tile(height), _TILE_NUMBERS // self._store["text"].shape[1])

    def _entities(self, ids: Tensor) -> Parts:
        stored = {name: take_rows(variable, ids) for name, variable in self._store.items()}
        return self._fusion.entities(self._network, ids) | stored

    def _relations(self, directed: Tensor) -> Parts:
        return self._fusion.relations(self._network, directed)

    def _slack(self, head: Any, relation: Any, tails: Any, queries: Tensor, bars: Tensor) -> Tensor:
        return take_rows(self._scorer.slack(head, relation, tails, bars), queries)

    def _sums(self) -> Tensor:
        weights = map(backend.dense, self._fusion.encoding_weights)
        return ops.stack([ops.sum(x) for w in weights for x in (w, w * w)])
