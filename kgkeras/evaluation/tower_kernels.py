"""The kernels of a dual tower, whose score is a cosine."""

from keras import ops

from kgkeras.backend import Tensor
from kgkeras.evaluation.kernels import Kernels
from kgkeras.evaluation.text_store import TextStore
from kgkeras.layers import DistMultLayer
from kgkeras.layers.scoring.algebra import unit
from kgkeras.layers.triple_scorer import TripleScorer


class TowerKernels(Kernels):
    """They score unit vectors by DistMult, under a relation of ones."""

    def __init__(self, network: TripleScorer, store: TextStore | None) -> None:
        super().__init__(network, store.variables if store else ())
        self._store, self._scorer = store, DistMultLayer()

    def entity_vectors(self, ids: Tensor, view: str | None) -> Tensor:
        if self._store is None:
            return unit(self._network.entities.lookup(ids))
        towers = self._store.mapping
        return towers.view(view or towers.entity_view, self._store.entities(ids), {})

    def relation_vectors(self, ids: Tensor, view: str | None) -> Tensor:
        raise ValueError("A DualTower has no vectors for relations.")

    def _directions(self, ids: Tensor, view: str | None) -> Tensor:
        return self.entity_vectors(ids, view) if self._store else self._network.entities.lookup(ids)

    def _entities(self, ids: Tensor) -> Tensor:
        return self.entity_vectors(ids, None)

    def _relations(self, directed: Tensor) -> Tensor:
        return ops.ones_like(directed[..., None], "float32")
