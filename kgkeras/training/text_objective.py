"""The loss of a fusion's terms, on the part of a batch that trains the texts."""

from dataclasses import dataclass

from keras import ops

from kgkeras.backend import Tensor, take_rows
from kgkeras.layers.fusion.base import Fusion
from kgkeras.layers.text.mapping import Parts
from kgkeras.layers.triple_scorer import TripleScorer
from kgkeras.losses import SampledSoftmax
from kgkeras.training.layout import Layout, take


@dataclass(frozen=True)
class TextObjective:
    """Each term but the network's own gets the compiled loss, as if it were the whole score.

    Under one loss on their sum, the tables would learn the facts by heart and leave the texts
    nothing to learn.
    """

    network: TripleScorer
    fusion: Fusion
    layout: Layout

    def __call__(self, batch: dict[str, Tensor], entities: Parts, relations: Parts) -> Tensor:
        fusion, layout, text = self.fusion, self.layout, batch["text"]
        entities = {
            **entities,
            **fusion.encode_buckets(text["inputs"]),
            **text["flags"],
            "facts": take_rows(entities["facts"], text["in_batch"]),
        }
        share = text["weights"].shape[0] / batch["weights"].shape[0]
        runs = round(share * batch["directed"].shape[0])
        relations = take(relations, batch["relation_slots"][:runs])
        relations = fusion.orient(self.network, relations, batch["directed"][:runs])
        vectors = anchors, relations, answers, candidates = layout.arrange(
            text, entities, relations
        )

        first, *others = fusion.terms(self.network.scorer)
        results = [layout.ranking_loss(term, text, *vectors) for term in others]
        total = sum(loss for loss, _, _ in results) + fusion.encoder.penalty()

        prepared = first.prepare_heads(anchors, relations)  # XLA drops this where it is unused.
        negatives = [layout.negatives(first, text, prepared, relations, candidates)]
        negatives += [scores for _, _, scores in results]
        scale = layout.loss.scale if isinstance(layout.loss, SampledSoftmax) else 1.0
        extra = fusion.extra_loss([scale * scores for scores in negatives], anchors, answers)
        # A fact weighs as much here as in the network's own loss, where there are more of them.
        return share * (total + ops.mean(text["weights"] * extra))
