"""The kernels of a link predictor with texts."""

from typing import Any

import numpy as np

from kgkeras.backend import Tensor, take_rows
from kgkeras.evaluation.kernels import Kernels
from kgkeras.evaluation.scoring import finite
from kgkeras.evaluation.text_store import TextStore
from kgkeras.layers.fusion.base import Fusion
from kgkeras.layers.fusion.scorer import FusedScorer
from kgkeras.layers.text.mapping import Parts
from kgkeras.layers.triple_scorer import TripleScorer

_TILE_NUMBERS = 1 << 21


class TextKernels(Kernels):
    """They read each text's vector from a store."""

    def __init__(self, network: TripleScorer, fusion: Fusion, store: TextStore) -> None:
        super().__init__(network, store.variables)
        self._fusion, self._store = fusion, store
        self._scorer = FusedScorer(fusion, network.scorer)

    def entity_vectors(self, ids: Tensor, view: str | None) -> Tensor:
        """Under attention, a text's vector is the mean of its states."""
        return self._fusion.view(view or self._fusion.entity_view, self._entities(ids), {})

    def relation_vectors(self, ids: Tensor, view: str | None) -> Tensor:
        parts = self._relations(2 * ids)
        return parts.get(view or self._fusion.entity_view, parts["facts"])

    def attention(self, entity: int, directed: np.ndarray) -> np.ndarray:
        """Returns the weights of an entity's states, shaped (relations, states)."""
        parts = self._entities(np.array([entity]))
        weights = self._fusion.attend(parts, self._relations(directed))
        return finite(np.asarray(weights)[:, np.asarray(parts["mask"])[0]])

    def widest_tile(self, height: int) -> int:
        return min(super().widest_tile(height), _TILE_NUMBERS // self._store.width)

    def _entities(self, ids: Tensor) -> Parts:
        return self._store.entities(ids)

    def _relations(self, directed: Tensor) -> Parts:
        return self._fusion.relations(self._network, directed)

    def _slack(self, head: Any, relation: Any, tails: Any, queries: Tensor, bars: Tensor) -> Tensor:
        return take_rows(self._scorer.slack(head, relation, tails, bars), queries)
