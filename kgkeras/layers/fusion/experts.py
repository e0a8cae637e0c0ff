"""Two models, one of facts and one of texts, whose scores are averaged."""

from keras import ops

from kgkeras.backend import Tensor
from kgkeras.layers.fusion.base import Fusion, Term
from kgkeras.layers.scoring.algebra import inner
from kgkeras.layers.scoring.base import ScoringLayer
from kgkeras.layers.text.base import TextEncoder
from kgkeras.layers.text.mapping import Parts
from kgkeras.layers.triple_scorer import TripleScorer

_CORRECTION_RATE, _CORRECTION_PENALTY = 0.1, 0.1
_LEVEL_PENALTY = 0.01
_NO_NEGATIVE = -1e20  # A fact's level is below this if all its negatives are masked.
# A level or a loop must move by many units, at the rate of a vector's single number.
_LEVEL_UNIT, _LOOP_UNIT = 3.0, 20.0


class Experts(Fusion):
    """Leaves the network to learn as it would alone, and trains a second model on the texts.

    There an entity is its encoded text plus a correction of its own. Training hides half of the
    corrections, so the text also learns to stand alone. Its scores are held at the level of the
    network's, which lets entities with and without facts compete.
    Where an entity has no facts, the texts' score is all.
    """

    entity_view = "text"
    kept_share = 0.5
    learns_loops = True

    def __init__(self, network: TripleScorer, encoder: TextEncoder, rate: float, seed: int) -> None:
        super().__init__(network, encoder, rate, seed)
        relations = network.relations
        self.entity_tables["own"] = self._table(network.entities.rows, self.dim, _CORRECTION_RATE)
        self.relation_tables["text"] = self._table(
            relations.rows, relations.dim, 1.0, relations.initializer
        )
        self.relation_tables["offsets"] = self._table(relations.rows, 2, 1.0)

    def terms(self, scorer: ScoringLayer) -> list[Term]:
        return [Term(self, scorer, *["facts"] * 3), _TextTerm(self, scorer, *["text"] * 3)]

    def view(self, name: str, entity: Parts, relation: Parts) -> Tensor:
        if name == "facts":
            return entity["facts"]
        return ops.where(entity["has_text"], self.read(entity, relation), 0.0) + _own(entity)

    def combine(self, scores: list[Tensor], both_have_facts: Tensor) -> Tensor:
        facts, text = scores
        weight = ops.convert_to_tensor(self.text_weight)
        return ops.where(both_have_facts, (1 - weight) * facts + weight * text, text)

    def extra_loss(self, negatives: list[Tensor], anchors: Parts, answers: Parts) -> Tensor:
        wanted, level = (ops.logsumexp(logits, axis=-1) for logits in negatives)
        gap = ops.where(wanted > _NO_NEGATIVE, level - ops.stop_gradient(wanted), 0.0)
        sizes = ops.reshape(sum(inner(own, own) for own in map(_own, (anchors, answers))), (-1,))
        return _LEVEL_PENALTY * ops.square(gap) + _CORRECTION_PENALTY * sizes


class _TextTerm(Term):
    """A text is most like itself, so each relation learns apart how likely a loop is."""

    def adjust(self, scores: Tensor, relation: Parts, loops: Tensor) -> Tensor:
        level, loop = ops.split(relation["offsets"], 2, axis=-1)
        scores = ops.where(loops, ops.stop_gradient(scores) + _LOOP_UNIT * loop, scores)
        return scores + _LEVEL_UNIT * level

    def offset_slack(self, relation: Parts) -> Tensor:
        return 2**-21 * _LOOP_UNIT * ops.sum(ops.abs(relation["offsets"]), axis=-1, keepdims=True)


def _own(entity: Parts) -> Tensor:
    return ops.where(entity["has_facts"], entity["own"], 0.0)
