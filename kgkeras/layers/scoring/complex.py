"""ComplEx (Trouillon et al., 2016)."""

from typing import Any

import keras

from kgkeras.backend import Tensor
from kgkeras.errors import non_negative
from kgkeras.layers.scoring.algebra import complex_product, conjugate, squared_moduli, sum_of_cubes
from kgkeras.layers.scoring.base import ScoringLayer


@keras.saving.register_keras_serializable("kgkeras")
class ComplExLayer(ScoringLayer):
    """Scores a triple as Re Σ head · relation · conj(tail).

    A vector holds its real parts, then its imaginary parts, so its width must be even.

    Args:
        n3: fixes the weight of the N3 penalty. By default the model chooses it for the graph.
    """

    metric = "dot"

    def __init__(self, n3: float | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.n3 = None if n3 is None else non_negative("n3", n3)

    def query(self, head: Tensor, relation: Tensor) -> Tensor:
        return complex_product(head, relation)

    def relation_query(self, head: Tensor, tail: Tensor) -> Tensor:
        return complex_product(conjugate(head), tail)

    def invert(self, relation: Tensor) -> Tensor:
        return conjugate(relation)

    def squares(self, head: Tensor, relation: Tensor, tail: Tensor) -> list[Tensor]:
        return [squared_moduli(vectors) for vectors in (head, relation, tail)]

    def penalty(self, head: Tensor, relation: Tensor, tail: Tensor) -> Tensor | None:
        if self.n3 is None:
            return None
        return self.n3 * sum(map(sum_of_cubes, self.squares(head, relation, tail)))

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "n3": self.n3}
