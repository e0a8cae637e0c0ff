"""One vector per id."""

from collections.abc import Iterator
from typing import Any

import keras
import numpy as np
from keras import ops

from kgkeras.backend import Tensor, pieces, sharding, take_rows
from kgkeras.errors import positive_int
from kgkeras.layers.checksummed import ChecksummedLayer
from kgkeras.layers.seeding import seeds

# Their numbers do not depend on the table's shape, so it can be filled piece by piece.
_SHAPELESS = tuple(
    getattr(keras.initializers, name)
    for name in ("RandomUniform", "RandomNormal", "TruncatedNormal")
)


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
        table_dtype: `"float16"` keeps the numbers in half the memory. Lookups stay float32.
        sharded: whether its rows are spread over the devices, after `kg.distribute()`.

    Attributes:
        embeddings: the variable, shaped (rows, dim).
    """

    def __init__(
        self,
        rows: int,
        dim: int,
        initializer: Any = "random_normal",
        unit_norm: bool = False,
        table_dtype: str | None = None,
        sharded: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.rows = positive_int("rows", rows)
        self.dim = positive_int("dim", dim)
        self.initializer = keras.initializers.get(initializer)
        self.unit_norm = unit_norm
        self.table_dtype, self.sharded = table_dtype, sharded
        shards = sharding.shards() if sharded else 1
        shape = -(-self.rows // shards) * shards, self.dim
        spread = sharded and sharding.is_on()
        by_pieces = spread or pieces.is_large(shape) or table_dtype == "float16"
        with keras.name_scope(self.name, caller=self):
            self.embeddings = keras.Variable(  # `add_weight` takes no layout.
                "zeros" if by_pieces else self.initializer,
                shape,
                table_dtype or self.variable_dtype,
                name="embeddings",
                layout=sharding.layout(2) if spread else None,
            )
        self.embeddings.true_rows = self.rows
        self.embeddings.constraint = keras.constraints.UnitNorm(axis=-1) if unit_norm else None
        if by_pieces:
            pieces.write(self.embeddings, map(self._constrained, self._first_rows()))
        elif unit_norm:
            self.embeddings.assign(self._constrained(self.embeddings))
        self.built = True

    def _first_rows(self) -> Iterator[Tensor]:
        shape = self.rows, self.dim
        if isinstance(self.initializer, keras.initializers.Zeros):
            return
        if not (pieces.is_large(shape) and type(self.initializer) in _SHAPELESS):
            yield self.initializer(shape, dtype="float32")
            return
        config = self.initializer.get_config()
        for rows in pieces.spans(shape, "Making a table"):
            seed = config["seed"]
            seed = next(seeds([seed, int(rows[0])], 1)) if isinstance(seed, int) else None
            own = type(self.initializer).from_config({**config, "seed": seed})
            yield own((len(rows), self.dim), dtype="float32")

    def _constrained(self, rows: Tensor) -> np.ndarray:
        return np.asarray(self.embeddings.constraint(rows) if self.unit_norm else rows)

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
        rows = take_rows(self.embeddings, ids)
        return ops.cast(rows, self.compute_dtype) if self.table_dtype else rows

    def compute_output_shape(self, input_shape: tuple[int, ...]) -> tuple[int, ...]:
        return (*input_shape, self.dim)

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "rows": self.rows,
            "dim": self.dim,
            "initializer": keras.initializers.serialize(self.initializer),
            "unit_norm": self.unit_norm,
            "table_dtype": self.table_dtype,
            "sharded": self.sharded,
        }
