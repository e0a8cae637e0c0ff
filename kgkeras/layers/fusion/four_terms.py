"""The energy of DKRL, T-CRNN and T-CRAN."""

import itertools

from keras import ops

from kgkeras.backend import Tensor
from kgkeras.layers.fusion.base import Fusion, Term
from kgkeras.layers.scoring.base import ScoringLayer
from kgkeras.layers.text.mapping import Parts


class FourTerms(Fusion):
    """Scores both views of the head against both of the tail, under one relation.

    The views share a space, so an entity that lacks one uses the other in its place. At a
    `text_weight` of 0.75 the four terms weigh the same, as in DKRL.
    """

    entity_view = "facts"

    def terms(self, scorer: ScoringLayer) -> list[Term]:
        pairs = itertools.product(("facts", "text"), repeat=2)
        return [Term(self, scorer, head, "facts", tail) for head, tail in pairs]

    def view(self, name: str, entity: Parts, relation: Parts) -> Tensor:
        by_text = entity["has_text"]
        if name == "facts":
            if "has_facts" not in entity:  # In training, all that count have facts.
                return entity["facts"]
            by_text = by_text & ~entity["has_facts"]
        return ops.where(by_text, self.read(entity, relation), entity["facts"])

    def combine(self, scores: list[Tensor], both_have_facts: Tensor) -> Tensor:
        facts, *texts = scores
        weight = ops.convert_to_tensor(self.text_weight)
        return (1 - weight) * facts + weight / len(texts) * sum(texts)
