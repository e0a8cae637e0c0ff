"""A fusion's terms as one scorer, for ranking and search."""

import numpy as np
from keras import ops

from kgkeras.backend import Tensor
from kgkeras.data.texts import Texts
from kgkeras.layers.fusion.base import Fusion
from kgkeras.layers.scoring.base import ScoringLayer
from kgkeras.layers.scoring.metrics import rounding
from kgkeras.layers.text.mapping import Parts
from kgkeras.layers.triple_scorer import TripleScorer


class FusedScorer:
    """Has the methods of a `ScoringLayer` that the kernels call, for `Parts`."""

    def __init__(self, fusion: Fusion, scorer: ScoringLayer) -> None:
        self._fusion, self._scorer, self._terms = fusion, scorer, fusion.terms(scorer)
        self.has_kernel = scorer.has_kernel
        self.by_relation = scorer.by_relation or fusion.encoder.attention

    def score(self, head: Parts, relation: Parts, tail: Parts) -> Tensor:
        scores = [
            term.score_prepared(term.prepare_heads(head, relation), relation, tail)
            for term in self._terms
        ]
        return self._fusion.combine(scores, (head["has_facts"] & tail["has_facts"])[..., 0])

    def score_tails(self, head: Parts, relation: Parts, tails: Parts) -> Tensor:
        scores = [
            term.score_prepared_tails(term.prepare_heads(head, relation), relation, tails)
            for term in self._terms
        ]
        return self._fusion.combine(scores, head["has_facts"] & tails["has_facts"][:, 0])

    def slack(self, head: Parts, relation: Parts, tails: Parts, scores: Tensor) -> Tensor:
        """A term's score cannot be told from the mean, so this allows for any that it may have."""
        total = 0.0
        for term in self._terms:
            vectors = term.vectors(head, relation, tails)
            query = self._scorer.prepare_heads(*vectors[:2])
            seen = self._scorer.project(vectors[2], vectors[1]) if self.has_kernel else vectors[2]
            lengths = [ops.sum(ops.abs(x), axis=-1, keepdims=True) for x in (query, seen)]
            farthest = lengths[0] + ops.max(lengths[1])
            # A distance's error is greatest at one end of its range. A product's is constant.
            ends = [0 * farthest, -farthest] if self.has_kernel else [self._largest(vectors)]
            total += sum(self._scorer.slack(*vectors, end) for end in ends)
            total += term.offset_slack(relation)
            if self._fusion.encoder.attention:  # It rounds the vectors themselves.
                total += rounding(query) * farthest
        return total

    def _largest(self, vectors: tuple[Tensor, Tensor, Tensor]) -> Tensor:
        return ops.max(ops.abs(self._scorer.score_tails(*vectors)), axis=-1, keepdims=True)


def score_ids(
    network: TripleScorer, fusion: Fusion, texts: Texts, has_facts: np.ndarray, ids: Tensor
) -> Tensor:
    """Scores (..., 3) ids from the texts themselves, so that gradients reach the encoder."""
    rows = ops.reshape(ops.cast(ids, "int32"), (-1, 3))
    head, tail = (fusion.live_entities(network, texts, has_facts, rows[:, i]) for i in (0, 2))
    relation = fusion.relations(network, 2 * rows[:, 1])
    scores = FusedScorer(fusion, network.scorer).score(head, relation, tail)
    return ops.reshape(scores, ops.shape(ids)[:-1])
