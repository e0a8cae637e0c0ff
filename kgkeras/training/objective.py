"""The loss of one batch, as a function of the rows that it touches."""

from dataclasses import dataclass

import keras
from keras import ops

from kgkeras.backend import Tensor, take_rows
from kgkeras.layers.triple_scorer import TripleScorer
from kgkeras.losses import MASKED, RankingLoss, SampledSoftmax
from kgkeras.training.row_optimizer import is_padding


@dataclass(frozen=True)
class Objective:
    """The compiled loss, plus the scorer's penalty, plus relation prediction.

    Attributes:
        groups: the number of runs in a batch that have their own negatives.
    """

    network: TripleScorer
    loss: keras.losses.Loss
    relation_weight: float
    groups: int

    def __call__(
        self, batch: dict[str, Tensor], entity_rows: Tensor, relation_rows: Tensor
    ) -> Tensor:
        scorer, weights = self.network.scorer, batch["weights"]
        size = weights.shape[0]
        entities = take_rows(entity_rows, batch["entity_slots"])
        anchors, answers, candidates = ops.split(entities, [size, 2 * size])
        relations = take_rows(relation_rows, batch["relation_slots"])
        relations = self.network.orient(relations, batch["directed"])

        positive = scorer.score(anchors, relations, answers)
        negatives = self._negatives(batch, anchors, relations, candidates)
        total = _apply(self.loss, positive, negatives, weights) + sum(scorer.losses)
        penalty = scorer.penalty(anchors, relations, answers)
        if penalty is not None:
            total += ops.mean(weights * penalty)
        if self.relation_weight:
            rivals = self._other_relations(batch, anchors, relation_rows, answers)
            total += self.relation_weight * _apply(SampledSoftmax(), positive, rivals, weights)
        return total

    def _negatives(
        self, batch: dict[str, Tensor], anchors: Tensor, relations: Tensor, candidates: Tensor
    ) -> Tensor:
        scorer = self.network.scorer
        vectors = [anchors, relations, candidates]
        if self.groups > 1:
            vectors = [ops.reshape(v, (self.groups, -1, v.shape[-1])) for v in vectors]
        scores = ops.reshape(scorer.score_tails(*vectors), batch["known"].shape)
        scores = ops.where(batch["known"], MASKED, scores)
        if "self_negative" not in batch:
            return scores
        own = ops.where(batch["self_negative"], scorer.score(anchors, relations, anchors), MASKED)
        return ops.concatenate([scores, own[:, None]], axis=1)

    def _other_relations(
        self, batch: dict[str, Tensor], anchors: Tensor, rows: Tensor, answers: Tensor
    ) -> Tensor:
        """Scores each fact's entities under the batch's other relations."""
        if not self.network.reciprocal:  # The rows all read forward.
            backward = (batch["directed"] % 2 == 1)[:, None]
            anchors, answers = (
                ops.where(backward, answers, anchors),
                ops.where(backward, anchors, answers),
            )
        own = batch["relation_slots"][:, None] == ops.arange(rows.shape[0])
        scores = self.network.scorer.score_relations(anchors, rows, answers)
        return ops.where(own | is_padding(batch["relation_rows"]), MASKED, scores)


def _apply(loss: keras.losses.Loss, positive: Tensor, negatives: Tensor, weights: Tensor) -> Tensor:
    if isinstance(loss, RankingLoss):
        return loss(weights, (positive, negatives), weights)
    scores = ops.concatenate([positive[:, None], negatives], axis=1)
    truth = ops.one_hot(ops.zeros(scores.shape[:1], "int32"), scores.shape[1])
    if isinstance(loss, keras.losses.Loss):
        return loss(truth, scores, weights)
    return ops.mean(weights * loss(truth, scores))
