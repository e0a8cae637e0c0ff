"""The base class of the scorers that are distances."""

from typing import Any

from kgkeras.layers.scoring.base import ScoringLayer


class DistanceLayer(ScoringLayer):
    """A scorer with a choice of norm.

    Args:
        norm: 1 or 2, for the L1 or the L2 distance. L2 is faster.
    """

    def __init__(self, norm: int = 2, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if norm not in (1, 2):
            raise ValueError(f"`norm` must be 1 or 2. Received: {norm!r}")
        self.norm = int(norm)
        self.metric = f"l{self.norm}"

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "norm": self.norm}
