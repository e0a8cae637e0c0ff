"""The loss of one batch, as a function of the rows that it touches."""

from dataclasses import dataclass

from keras import ops

from kgkeras.backend import Tensor, take_rows
from kgkeras.layers.scoring.algebra import sum_of_cubes
from kgkeras.layers.text.mapping import Parts
from kgkeras.layers.triple_scorer import TripleScorer
from kgkeras.losses import MASKED, SampledSoftmax
from kgkeras.training.layout import Layout, apply_loss, shaped
from kgkeras.training.row_optimizer import is_padding

_RELATION_SCORES_PER_FACT = 96


@dataclass(frozen=True)
class Objective:
    """The compiled loss, plus the penalties, plus relation prediction.

    Attributes:
        relation_weight, n3, l2: as in `Settings`.
    """

    network: TripleScorer
    layout: Layout
    relation_weight: float
    n3: float
    l2: float

    def __call__(self, batch: dict[str, Tensor], entities: Parts, of_relations: Parts) -> Tensor:
        entity_rows, relation_rows = entities["facts"], of_relations["facts"]
        scorer, weights = self.network.scorer, batch["weights"]
        relations = take_rows(relation_rows, batch["relation_slots"])
        relations = self.network.orient(relations, batch["directed"])
        anchors, relations, answers, candidates = self.layout.arrange(batch, entity_rows, relations)

        total = self._penalty(anchors, relations, answers, weights)
        if "dropout" in batch:
            anchors *= ops.reshape(batch["dropout"], anchors.shape)
        vectors = anchors, relations, answers, candidates
        loss, positive, _ = self.layout.ranking_loss(scorer, batch, *vectors)
        total += loss + sum(scorer.losses)
        if self.relation_weight:
            pairs = shaped([anchors, answers], weights.shape[0])
            total += self.relation_weight * self._relation_loss(
                batch, positive, pairs[0], pairs[1], relation_rows
            )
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
        return apply_loss(SampledSoftmax(), positive, rivals, weights)
