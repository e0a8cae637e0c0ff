"""The losses of a dual tower's batch. They take no notice of its relations."""

from dataclasses import dataclass

from keras import ops

from kgkeras.backend import Tensor, take_rows
from kgkeras.layers.scoring.algebra import inner, inverse_root, unit
from kgkeras.layers.scoring.metrics import Dot
from kgkeras.layers.text.mapping import Parts, TextMapping
from kgkeras.losses import MASKED, SymmetricKL
from kgkeras.training.layout import Layout, apply_loss, shaped

# Softer than the ranking loss's, so that the towers also agree on the lesser candidates.
_KL_SCALE = 6.0


@dataclass(frozen=True)
class StructureObjective:
    """Ranks each linked pair by the cosine of its rows in the entity table.

    Attributes:
        short: the length below which a row counts for less. A cosine's gradient is huge for
            the tiny rows that a link predictor starts with, and would choke its Adagrad.
    """

    layout: Layout
    weight: float
    short: float

    def directions(self, rows: Tensor) -> Tensor:
        return rows * inverse_root(inner(rows, rows) + self.short**2)

    def __call__(self, batch: dict[str, Tensor], entities: Parts, relations: Parts) -> Tensor:
        vectors = self.directions(entities["facts"])
        scores = _cosines(self.layout, batch, vectors, vectors)
        return self.weight * apply_loss(self.layout.loss, *scores, _weights(batch))


@dataclass(frozen=True)
class TextTowerObjective:
    """A text finds its neighbours among the texts and among the table's rows. KL is added.

    KL alone would leave the towers free to turn against each other, and their vectors could
    not be added or compared. An entity with no text has its row in both towers.
    """

    towers: TextMapping
    layout: Layout
    structure: StructureObjective
    kl: float

    def __call__(self, batch: dict[str, Tensor], entities: Parts, relations: Parts) -> Tensor:
        part, layout, towers = batch["text"], self.layout, self.towers
        rows = self.structure.directions(take_rows(entities["facts"], part["in_batch"]))
        texts = unit(towers.read(towers.encode_buckets(part["inputs"]), {}))
        texts = ops.where(part["flags"]["has_text"], texts, rows)
        within, across = (_cosines(layout, part, texts, others) for others in (texts, rows))
        weights = _weights(part)
        total = sum(apply_loss(layout.loss, *scores, weights) for scores in (within, across))
        if self.kl:
            _, by_rows = _cosines(layout, part, rows, rows)
            total += self.kl * SymmetricKL(_KL_SCALE)(by_rows, within[1], weights)
        # A pair weighs as much here as in the table's own loss, where there are more of them.
        share = weights.shape[0] / batch["weights"].shape[0]
        return self.structure.weight * share * (total + towers.encoder.penalty())


def _roles(batch: dict[str, Tensor]) -> list[Tensor]:
    """Returns the slots of the anchors, the answers and the negatives."""
    size = batch["weights"].shape[0]
    return ops.split(batch["entity_slots"], [size, 2 * size])


def _weights(batch: dict[str, Tensor]) -> Tensor:
    anchors, answers, _ = _roles(batch)
    return ops.where(anchors == answers, 0.0, batch["weights"])


def _cosines(
    layout: Layout, batch: dict[str, Tensor], queries: Tensor, others: Tensor
) -> tuple[Tensor, Tensor]:
    """Scores the answers and the negatives. An anchor is not its own negative."""
    anchors, answers, drawn = _roles(batch)
    anchor, groups = take_rows(queries, anchors), layout.groups
    positive = inner(anchor, take_rows(others, answers))[:, 0]
    scores = Dot().all_pairs(*shaped([anchor, take_rows(others, drawn)], groups, -1))
    own = ops.reshape(anchors, (groups, -1, 1)) == ops.reshape(drawn, (groups, 1, -1))
    return positive, layout.masked(batch, ops.where(own, MASKED, scores))
