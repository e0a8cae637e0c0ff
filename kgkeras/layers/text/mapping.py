"""An encoder and the single layer that maps its vectors to a model's width.

Entities and relations travel as dictionaries of tensors shaped (..., n). An entity has:

- `facts`: its row of the entity table.
- `text`: its encoded text or, under attention, the text's states one after another, with `mask`.
- `has_facts`, `has_text`, `id`: one value each.
- the rows of the mapping's own `entity_tables`.
"""

import keras
import numpy as np
from keras import ops

from kgkeras.backend import Tensor, take_rows
from kgkeras.data.texts import Texts
from kgkeras.layers.checksummed import ChecksummedLayer
from kgkeras.layers.embedding_table import EmbeddingTable
from kgkeras.layers.scoring.algebra import as_matrices, unit
from kgkeras.layers.text.base import TextEncoder
from kgkeras.layers.triple_scorer import TripleScorer

Parts = dict[str, Tensor]

_MAPPING_RATE = 0.03
# The length of a text's first vector, as a multiple of the tables' learning rate.
_LENGTH_PER_RATE = 13.0


class TextMapping(ChecksummedLayer):
    """Gives an entity two views, `"facts"` and `"text"`. A subclass says how they join.

    Args:
        network: the tables and the scorer. Only their sizes are kept.
        encoder: one that has been adapted.
        rate: the learning rate that suits the tables, which tells their scale.
        seed: chooses the first weights.

    Attributes:
        text_weight: the variable with the share that the texts have in a score.
        entity_view: the view in which every entity has a vector of one space.
        kept_share: the chance that a training step lets an entity's text view use its facts.
        learns_loops: whether a query's own entity is always a negative of the texts' terms.
    """

    entity_view: str
    kept_share = 1.0
    learns_loops = False

    def __init__(self, network: TripleScorer, encoder: TextEncoder, rate: float, seed: int) -> None:
        super().__init__(name="fusion", dtype="float32")
        self.encoder = encoder
        self.dim, self._unit_norm = network.entities.dim, network.entities.unit_norm
        self._rate = rate
        width = keras.tree.flatten(encoder(encoder.blank()))[0].shape[-1]
        start = keras.initializers.Orthogonal(max(width / self.dim, 1) ** 0.5, seed)
        self.kernel = self.add_weight(shape=(width, self.dim), initializer=start, name="kernel")
        self.bias = self.add_weight(shape=(self.dim,), initializer="zeros", name="bias")
        self.text_weight = self.add_weight((), "zeros", trainable=False, name="text_weight")
        self.entity_tables: dict[str, EmbeddingTable] = {}
        self.relation_tables: dict[str, EmbeddingTable] = {}
        for variable, own_rate in self._learning_rates():
            variable.rate_share = own_rate / rate
        self.built = True

    def view(self, name: str, entity: Parts, relation: Parts) -> Tensor:
        """Returns entities' vectors in one view."""
        raise NotImplementedError

    def entities(self, network: TripleScorer, ids: Tensor) -> Parts:
        """Returns the parts of some entities that come from tables."""
        tables = {"facts": network.entities, **self.entity_tables}
        return {name: table.lookup(ids) for name, table in tables.items()} | {"id": ids[..., None]}

    def live_entities(
        self, network: TripleScorer, texts: Texts, has_facts: np.ndarray, ids: Tensor
    ) -> Parts:
        """Returns all parts of some entities, so that gradients reach the encoder."""
        flags = {"has_text": texts.present[:, None], "has_facts": has_facts[:, None]}
        parts = self.entities(network, ids) | self.encode(take_rows(texts.inputs, ids))
        return parts | {name: take_rows(values, ids) for name, values in flags.items()}

    def encoded_widths(self, inputs: np.ndarray) -> dict[str, tuple[int, str]]:
        """Returns the width and the type of each part that `encode` makes of such inputs."""
        if not self.encoder.attention:
            return {"text": (self.dim, "float32")}
        states = self.encoder(inputs[:1])[1].shape[1]
        return {"text": (states * self.dim, "float32"), "mask": (states, "bool")}

    def encode(self, inputs: Tensor, training: bool = False) -> Parts:
        """Returns `text`, and under attention `mask`, for prepared texts."""
        encoded = self.encoder(inputs, training=training)
        states, mask = encoded if self.encoder.attention else (encoded, None)
        states = unit(ops.cast(states, "float32"))
        text = (ops.matmul(states, self.kernel) + self.bias) * (_LENGTH_PER_RATE * self._rate)
        if mask is None:
            return {"text": text}
        return {"text": ops.reshape(text, (-1, text.shape[1] * self.dim)), "mask": mask}

    def encode_buckets(self, buckets: list[Tensor]) -> Parts:
        """As `encode`, in training. The first bucket has the longest texts and the most states."""
        encoded = [self.encode(inputs, training=True) for inputs in buckets]

        def join(*pieces: Tensor) -> Tensor:
            width = pieces[0].shape[1]
            return ops.concatenate([ops.pad(x, [(0, 0), (0, width - x.shape[1])]) for x in pieces])

        return keras.tree.map_structure(join, *encoded)

    def attend(self, entity: Parts, relation: Parts) -> Tensor:
        """Returns the weight of each state. Without a `key`, all weigh the same."""
        states = as_matrices(entity["text"], self.dim)
        key = relation["key"][..., None, :] if "key" in relation else 0.0
        logits = ops.sum(key * states, axis=-1)
        return ops.softmax(ops.where(entity["mask"], logits, -1e9))

    def read(self, entity: Parts, relation: Parts) -> Tensor:
        """Returns the texts' vectors, as a relation reads them."""
        text = entity["text"]
        if self.encoder.attention:
            weights = self.attend(entity, relation)[..., None]
            text = ops.sum(weights * as_matrices(text, self.dim), axis=-2)
        return unit(text) if self._unit_norm else text

    @property
    def encoding_weights(self) -> list[keras.Variable]:
        """The weights behind `encode` that training may change."""
        return [variable for variable, _ in self._learning_rates()]

    @property
    def joining_weights(self) -> list[keras.Variable]:
        """The weights that a score reads, once the texts are encoded."""
        encoding = {id(v) for v in (*self.encoder.variables, self.kernel, self.bias)}
        return [variable for variable in self.variables if id(variable) not in encoding]

    def _learning_rates(self) -> list[tuple[keras.Variable, float]]:
        own = [(self.kernel, _MAPPING_RATE), (self.bias, _MAPPING_RATE)]
        return own + self.encoder.learning_rates()
