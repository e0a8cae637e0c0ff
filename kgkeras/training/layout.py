"""Scoring a batch's facts and their negatives, however the batch is arranged."""

from typing import Any, NamedTuple

import keras
from keras import ops

from kgkeras.backend import Tensor, take_rows
from kgkeras.losses import MASKED, RankingLoss, SampledSoftmax


class Layout(NamedTuple):
    """Vectors are tensors for a scorer, and dictionaries of them for a fusion's terms.

    Attributes:
        groups: the number of stretches in a batch that have their own negatives.
        in_runs: whether the facts come in runs of one relation, which is given once a run.
        loss: the compiled loss.
    """

    groups: int
    in_runs: bool
    loss: Any

    def arrange(self, batch: dict[str, Tensor], entity_rows: Any, relations: Any) -> list[Any]:
        """Returns the vectors of the anchors, relations, answers and negatives."""
        size = batch["weights"].shape[0]
        entities = take(entity_rows, batch["entity_slots"])
        pieces = [ops.split(x, [size, 2 * size]) for x in keras.tree.flatten(entities)]
        anchors, answers, candidates = (
            keras.tree.pack_sequence_as(entities, list(leaves))
            for leaves in zip(*pieces, strict=True)
        )
        facts = [anchors, relations, answers]
        if self.in_runs:  # (runs, run, dim) entities meet (runs, 1, width) relations.
            facts = shaped(facts, _rows(relations), -1)
        return [*facts, candidates]

    def answers(self, scorer: Any, prepared: Any, relations: Any, answers: Any) -> Tensor:
        """Scores one tail for each fact, as (facts,)."""
        return ops.reshape(scorer.score_prepared(prepared, relations, answers), (-1,))

    def negatives(
        self, scorer: Any, batch: dict[str, Tensor], prepared: Any, relations: Any, candidates: Any
    ) -> Tensor:
        """Scores each fact's negatives, as (facts, negatives)."""
        size = batch["weights"].shape[0]
        vectors = [prepared, relations, candidates]
        if self.in_runs and self.groups > 1:  # Runs lie within groups, or groups in runs.
            outer, cells = sorted([self.groups, _rows(relations)])
            lengths = size // cells, 1, _rows(candidates) // self.groups
            vectors = [shaped(v, outer, -1, n) for v, n in zip(vectors, lengths, strict=True)]
        elif self.groups > 1:
            vectors = shaped(vectors, self.groups, -1)
        return self.masked(batch, scorer.score_prepared_tails(*vectors))

    def masked(self, batch: dict[str, Tensor], scores: Tensor) -> Tensor:
        """Allows for how often each negative is drawn, and hides those that are none."""
        if isinstance(self.loss, SampledSoftmax):
            offsets = batch["log_counts"][:, None] / self.loss.scale
            scores = shaped(scores, self.groups, -1) - offsets
        return ops.where(batch["known"], MASKED, shaped(scores, batch["weights"].shape[0]))

    def ranking_loss(
        self, scorer: Any, batch: dict[str, Tensor], *vectors: Any
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Takes what `arrange` returns. Gives the loss, and the facts' and negatives' scores."""
        anchors, relations, answers, candidates = vectors
        prepared = scorer.prepare_heads(anchors, relations)
        positive = self.answers(scorer, prepared, relations, answers)
        rivals = negatives = self.negatives(scorer, batch, prepared, relations, candidates)
        if "self_negative" in batch:
            own = self.answers(scorer, prepared, relations, anchors)
            own = ops.where(batch["self_negative"], own, MASKED)
            rivals = ops.concatenate([negatives, own[:, None]], axis=1)
        return apply_loss(self.loss, positive, rivals, batch["weights"]), positive, negatives


def take(vectors: Any, rows: Tensor) -> Any:
    return keras.tree.map_structure(lambda x: take_rows(x, rows), vectors)


def shaped(vectors: Any, *leading: int) -> Any:
    return keras.tree.map_structure(lambda x: ops.reshape(x, (*leading, x.shape[-1])), vectors)


def apply_loss(loss: Any, positive: Tensor, negatives: Tensor, weights: Tensor) -> Tensor:
    if isinstance(loss, RankingLoss):
        return loss(weights, (positive, negatives), weights)
    scores = ops.concatenate([positive[:, None], negatives], axis=1)
    truth = ops.one_hot(ops.zeros(scores.shape[:1], "int32"), scores.shape[1])
    if isinstance(loss, keras.losses.Loss):
        return loss(truth, scores, weights)
    return ops.mean(weights * loss(truth, scores))


def _rows(vectors: Any) -> int:
    return keras.tree.flatten(vectors)[0].shape[0]
