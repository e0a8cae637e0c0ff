"""One vector per id."""

from typing import Any

import keras
from keras import ops

from kgkeras.backend import Tensor, take_rows
from kgkeras.errors import positive_int
from kgkeras.layers.checksummed import ChecksummedLayer


@keras.saving.register_keras_serializable("kgkeras")
class EmbeddingTable(ChecksummedLayer):
    """Looks up a vector for each integer id. It works in any Keras model.

    ```python
    ids = keras.Input((), dtype="int32")
    vectors = kg.layers.EmbeddingTable(rows=1000, dim=64)(ids)
    ```

    An id outside the table gives NaN, where XLA alone would give another row's vector.

    Args:
        rows: the number of ids.
        dim: the width of a vector.
        initializer: a Keras initializer.
        unit_norm: whether every vector is kept at length 1.

    Attributes:
        embeddings: the variable, shaped (rows, dim).
    """

    def __init__(
        self,
        rows: int,
        dim: int,
        initializer: Any = "random_normal",
        unit_norm: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.rows = positive_int("rows", rows)
        self.dim = positive_int("dim", dim)
        self.initializer = keras.initializers.get(initializer)
        self.unit_norm = unit_norm
        constraint = keras.constraints.UnitNorm(axis=-1) if unit_norm else None
        self.embeddings = self.add_weight(
            shape=(self.rows, self.dim),
            initializer=self.initializer,
            constraint=constraint,
            name="embeddings",
        )
        if constraint:
            self.embeddings.assign(constraint(self.embeddings))
        self.built = True

    def call(self, ids: Tensor) -> Tensor:
        if "int" not in keras.backend.standardize_dtype(ids.dtype):
            raise TypeError(
                f'Ids must be integers, as from keras.Input(..., dtype="int32"). '
                f"Received: {ids.dtype}"
            )
        ids = ops.cast(ids, "int32") if ids.dtype.name not in ("int32", "int64") else ids
        inside = ops.logical_and(ids >= 0, ids < self.rows)
        vectors = self.lookup(ops.where(inside, ids, 0))
        return ops.where(inside[..., None], vectors, float("nan"))

    def lookup(self, ids: Tensor) -> Tensor:
        """As `call`, for ids that are known to be in the table."""
        return take_rows(self.embeddings, ids)

    def compute_output_shape(self, input_shape: tuple[int, ...]) -> tuple[int, ...]:
        return (*input_shape, self.dim)

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "rows": self.rows,
            "dim": self.dim,
            "initializer": keras.initializers.serialize(self.initializer),
            "unit_norm": self.unit_norm,
        }
