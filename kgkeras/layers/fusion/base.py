"""The base class of the fusions, and their terms."""

from typing import Any

from keras import ops

from kgkeras.backend import Tensor
from kgkeras.layers.embedding_table import EmbeddingTable
from kgkeras.layers.scoring.base import ScoringLayer
from kgkeras.layers.text.base import TextEncoder
from kgkeras.layers.text.mapping import Parts, TextMapping
from kgkeras.layers.triple_scorer import TripleScorer

_KEY_RATE = 0.1


class Fusion(TextMapping):
    """Scores a triple by terms that each set one view of the head against one of the tail."""

    def __init__(self, network: TripleScorer, encoder: TextEncoder, rate: float, seed: int) -> None:
        super().__init__(network, encoder, rate, seed)
        if encoder.attention:
            self.relation_tables["key"] = self._table(network.relations.rows, self.dim, _KEY_RATE)

    def terms(self, scorer: ScoringLayer) -> list["Term"]:
        """Returns the terms of a score. The first is that of the network alone."""
        raise NotImplementedError

    def combine(self, scores: list[Tensor], both_have_facts: Tensor) -> Tensor:
        """Returns the score, given those of the terms. It is a weighted mean of them."""
        raise NotImplementedError

    def extra_loss(self, negatives: list[Tensor], anchors: Parts, answers: Parts) -> Tensor:
        """Optional: what to add to each fact's loss, given each term's logits for its negatives."""
        return 0.0

    def relations(self, network: TripleScorer, directed: Tensor) -> Parts:
        rows, tables = network.relation_rows(directed), self.relation_tables
        parts = {name: t.lookup(rows) for name, t in {"facts": network.relations, **tables}.items()}
        return self.orient(network, parts, directed)

    def orient(self, network: TripleScorer, relation: Parts, directed: Tensor) -> Parts:
        """As `TripleScorer.orient`, for each view's relation vector."""
        views = relation.keys() & {"facts", "text"}
        return relation | {name: network.orient(relation[name], directed) for name in sorted(views)}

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
