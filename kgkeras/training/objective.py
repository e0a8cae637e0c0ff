"""The loss of one batch, as a function of the rows that it touches."""

from dataclasses import dataclass

import keras
from keras import ops

from kgkeras.backend import Tensor, take_rows
from kgkeras.layers.scoring.algebra import sum_of_cubes
from kgkeras.layers.triple_scorer import TripleScorer
from kgkeras.losses import MASKED, RankingLoss, SampledSoftmax
from kgkeras.training.row_optimizer import is_padding

_RELATION_SCORES_PER_FACT = 96


@dataclass(frozen=True)
class Objective:
    """The compiled loss, plus the penalties, plus relation prediction.

    Attributes:
        groups: the number of stretches in a batch that have their own negatives.
        relation_weight, n3, l2: as in `Settings`.
    """

    network: TripleScorer
    loss: keras.losses.Loss
    groups: int
    relation_weight: float
    n3: float
    l2: float

    def __call__(
        self, batch: dict[str, Tensor], entity_rows: Tensor, relation_rows: Tensor
    ) -> Tensor:
        scorer, weights = self.network.scorer, batch["weights"]
        size = weights.shape[0]
        entities = take_rows(entity_rows, batch["entity_slots"])
        anchors, answers, candidates = ops.split(entities, [size, 2 * size])
        relations = take_rows(relation_rows, batch["relation_slots"])
        relations = self.network.orient(relations, batch["directed"])
        if scorer.by_relation:  # (runs, run, dim) entities meet (runs, 1, width) relations.
            anchors, answers, relations = (
                _shaped(v, relations.shape[0], -1) for v in (anchors, answers, relations)
            )

        total = self._penalty(anchors, relations, answers, weights)
        if "dropout" in batch:
            anchors *= ops.reshape(batch["dropout"], anchors.shape)
        prepared = scorer.prepare_heads(anchors, relations)
        positive = ops.reshape(scorer.score_prepared(prepared, relations, answers), (size,))
        negatives = self._negatives(batch, prepared, relations, candidates)
        if "self_negative" in batch:
            own = ops.reshape(scorer.score_prepared(prepared, relations, anchors), (size,))
            own = ops.where(batch["self_negative"], own, MASKED)
            negatives = ops.concatenate([negatives, own[:, None]], axis=1)
        total += _apply(self.loss, positive, negatives, weights) + sum(scorer.losses)
        if self.relation_weight:
            vectors = _shaped(anchors, size), _shaped(answers, size), relation_rows
            total += self.relation_weight * self._relation_loss(batch, positive, *vectors)
        return total

    def _penalty(
        self, anchors: Tensor, relations: Tensor, answers: Tensor, weights: Tensor
    ) -> Tensor:
        scorer = self.network.scorer
        own = scorer.penalty(anchors, relations, answers)
        terms = [] if own is None else [own]
        if self.n3 or self.l2:
            squares = scorer.squares(anchors, relations, answers)
            terms += [self.n3 * sum_of_cubes(x) for x in squares if self.n3]
            terms += [self.l2 * ops.sum(x, axis=-1) for x in squares if self.l2]
        return ops.mean(ops.reshape(weights, anchors.shape[:-1]) * sum(terms))

    def _negatives(
        self, batch: dict[str, Tensor], prepared: Tensor, relations: Tensor, candidates: Tensor
    ) -> Tensor:
        scorer, size = self.network.scorer, batch["weights"].shape[0]
        vectors = [prepared, relations, candidates]
        if scorer.by_relation and self.groups > 1:  # Runs lie within groups, or groups in runs.
            outer, cells = sorted([self.groups, relations.shape[0]])
            lengths = size // cells, 1, candidates.shape[0] // self.groups
            vectors = [_shaped(v, outer, -1, n) for v, n in zip(vectors, lengths, strict=True)]
        elif self.groups > 1:
            vectors = [_shaped(v, self.groups, -1) for v in vectors]
        scores = scorer.score_prepared_tails(*vectors)
        if isinstance(self.loss, SampledSoftmax):
            offsets = batch["log_counts"][:, None] / self.loss.scale
            scores = _shaped(scores, self.groups, -1) - offsets
        return ops.where(batch["known"], MASKED, _shaped(scores, size))

    def _relation_loss(
        self,
        batch: dict[str, Tensor],
        positive: Tensor,
        anchors: Tensor,
        answers: Tensor,
        rows: Tensor,
    ) -> Tensor:
        """Sets each fact against its entities under the batch's other relations."""
        size = anchors.shape[0]
        directed, slots = (
            ops.repeat(batch[name], size // batch[name].shape[0])[:, None]
            for name in ("directed", "relation_slots")
        )
        # With many relations, a share of the shuffled batch stands for the whole.
        count = min(size, -(-size * _RELATION_SCORES_PER_FACT // rows.shape[0]))
        anchors, answers, directed, slots, positive, weights = (
            x[:count] for x in (anchors, answers, directed, slots, positive, batch["weights"])
        )
        if not self.network.reciprocal:  # The rows all read forward.
            anchors, answers = (
                ops.where(directed % 2 == 1, answers, anchors),
                ops.where(directed % 2 == 1, anchors, answers),
            )
        own = slots == ops.arange(rows.shape[0])
        scores = self.network.scorer.score_relations(anchors, rows, answers)
        rivals = ops.where(own | is_padding(batch["relation_rows"]), MASKED, scores)
        return _apply(SampledSoftmax(), positive, rivals, weights)


def _shaped(vectors: Tensor, *leading: int) -> Tensor:
    return ops.reshape(vectors, (*leading, vectors.shape[-1]))


def _apply(loss: keras.losses.Loss, positive: Tensor, negatives: Tensor, weights: Tensor) -> Tensor:
    if isinstance(loss, RankingLoss):
        return loss(weights, (positive, negatives), weights)
    scores = ops.concatenate([positive[:, None], negatives], axis=1)
    truth = ops.one_hot(ops.zeros(scores.shape[:1], "int32"), scores.shape[1])
    if isinstance(loss, keras.losses.Loss):
        return loss(truth, scores, weights)
    return ops.mean(weights * loss(truth, scores))
