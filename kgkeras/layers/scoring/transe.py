"""TransE (Bordes et al., 2013)."""

from typing import Any

import keras

from kgkeras.backend import Tensor
from kgkeras.layers.scoring.base import ScoringLayer


@keras.saving.register_keras_serializable("kgkeras")
class TransELayer(ScoringLayer):
    """Scores a triple as -‖head + relation - tail‖.

    Args:
        norm: 1 or 2, for the L1 or the L2 distance.
    """

    def __init__(self, norm: int = 2, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if norm not in (1, 2):
            raise ValueError(f"`norm` must be 1 or 2. Received: {norm!r}")
        self.norm = int(norm)
        self.metric = f"l{self.norm}"

    def query(self, head: Tensor, relation: Tensor) -> Tensor:
        return head + relation

    def relation_query(self, head: Tensor, tail: Tensor) -> Tensor:
        return tail - head

    def invert(self, relation: Tensor) -> Tensor:
        return -relation

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "norm": self.norm}
