"""The base class of the fusions.

A fusion gives an entity two views, `"facts"` and `"text"`, and scores a triple by terms that
each set one view of the head against one of the tail. Entities and relations travel as
dictionaries of tensors shaped (..., n). An entity has:

- `facts`: its row of the entity table.
- `text`: its encoded text or, under attention, the text's states one after another, with `mask`.
- `has_facts`, `has_text`, `id`: one value each.
- the rows of the fusion's own `entity_tables`.
"""

from typing import Any

import keras
import numpy as np
from keras import ops

from kgkeras.backend import Tensor
from kgkeras.layers.checksummed import ChecksummedLayer
from kgkeras.layers.embedding_table import EmbeddingTable
from kgkeras.layers.scoring.algebra import as_matrices, unit
from kgkeras.layers.scoring.base import ScoringLayer
from kgkeras.layers.text.base import TextEncoder
from kgkeras.layers.triple_scorer import TripleScorer

Parts = dict[str, Tensor]

_MAPPING_RATE = 0.03
# The length of a text's first vector, as a multiple of the tables' learning rate.
_LENGTH_PER_RATE = 13.0
_KEY_RATE = 0.1


class Fusion(ChecksummedLayer):
    """Holds the encoder, and the weights that join its vectors to a network's.

    Args:
        network: the tables and the scorer. Only their sizes are kept.
        encoder: one that has been adapted.
        rate: the learning rate that suits the scorer's tables, which tells their scale.
        seed: chooses the first weights.

    Attributes:
        text_weight: the variable with the share that the texts' terms have in a score.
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
        if encoder.attention:
            self.relation_tables["key"] = self._table(network.relations.rows, self.dim, _KEY_RATE)
        for variable, own_rate in self._learning_rates():
            variable.rate_share = own_rate / rate
        self.built = True

    def terms(self, scorer: ScoringLayer) -> list["Term"]:
        """Returns the terms of a score. The first is that of the network alone."""
        raise NotImplementedError

    def view(self, name: str, entity: Parts, relation: Parts) -> Tensor:
        """Returns entities' vectors in one view."""
        raise NotImplementedError

    def combine(self, scores: list[Tensor], both_have_facts: Tensor) -> Tensor:
        """Returns the score, given those of the terms. It is a weighted mean of them."""
        raise NotImplementedError

    def extra_loss(self, negatives: list[Tensor], anchors: Parts, answers: Parts) -> Tensor:
        """Optional: what to add to each fact's loss, given each term's logits for its negatives."""
        return 0.0

    def entities(self, network: TripleScorer, ids: Tensor) -> Parts:
        """Returns the parts of some entities that come from tables."""
        tables = {"facts": network.entities, **self.entity_tables}
        return {name: table.lookup(ids) for name, table in tables.items()} | {"id": ids[..., None]}

    def relations(self, network: TripleScorer, directed: Tensor) -> Parts:
        rows, tables = network.relation_rows(directed), self.relation_tables
        parts = {name: t.lookup(rows) for name, t in {"facts": network.relations, **tables}.items()}
        return self.orient(network, parts, directed)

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

    def orient(self, network: TripleScorer, relation: Parts, directed: Tensor) -> Parts:
        """As `TripleScorer.orient`, for each view's relation vector."""
        views = relation.keys() & {"facts", "text"}
        return relation | {name: network.orient(relation[name], directed) for name in sorted(views)}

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

    def _table(self, rows: int, dim: int, share: float, start: Any = "zeros") -> EmbeddingTable:
        table = EmbeddingTable(rows, dim, start, dtype="float32")
        table.embeddings.rate_share = share
        return table


class Term:
    """One view of the head against one of the tail. It scores `Parts` as a scorer does vectors."""

    def __init__(
        self, fusion: Fusion, scorer: ScoringLayer, head: str, relation: str, tail: str
    ) -> None:
        self._fusion, self._scorer = fusion, scorer
        self._head, self._relation, self._tail = head, relation, tail

    def vectors(self, head: Parts, relation: Parts, tail: Parts) -> tuple[Tensor, Tensor, Tensor]:
        """Returns what the scorer is given."""
        return self._fusion.view(self._head, head, relation), *self._seen(relation, tail)

    def prepare_heads(self, head: Parts, relation: Parts) -> Parts:
        vector = self._fusion.view(self._head, head, relation)
        query = self._scorer.prepare_heads(vector, relation[self._relation])
        return {"query": query, "id": head["id"]}

    def score_prepared(self, prepared: Parts, relation: Parts, tail: Parts) -> Tensor:
        scores = self._scorer.score_prepared(prepared["query"], *self._seen(relation, tail))
        return self.adjust(scores[..., None], relation, prepared["id"] == tail["id"])[..., 0]

    def score_prepared_tails(self, prepared: Parts, relation: Parts, tails: Parts) -> Tensor:
        scores = self._scorer.score_prepared_tails(prepared["query"], *self._seen(relation, tails))
        return self.adjust(scores, relation, prepared["id"] == ops.swapaxes(tails["id"], -1, -2))

    def adjust(self, scores: Tensor, relation: Parts, loops: Tensor) -> Tensor:
        """Optional: changes (..., queries, tails) scores. `loops` is true where tail is head."""
        return scores

    def offset_slack(self, relation: Parts) -> Tensor:
        """How much rounding `adjust` may add."""
        return 0.0

    def _seen(self, relation: Parts, tail: Parts) -> tuple[Tensor, Tensor]:
        return relation[self._relation], self._fusion.view(self._tail, tail, relation)
