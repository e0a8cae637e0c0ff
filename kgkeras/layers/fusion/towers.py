"""The two towers of a `DualTower`, and the one vector that they give an entity."""

from keras import ops

from kgkeras.backend import Tensor
from kgkeras.layers.scoring.algebra import unit
from kgkeras.layers.text.mapping import Parts, TextMapping


class Towers(TextMapping):
    """Every view has length 1. An entity that lacks one tower uses the other in its place."""

    entity_view = "both"

    def view(self, name: str, entity: Parts, relation: Parts) -> Tensor:
        weight = {"facts": 0.0, "text": 1.0}.get(name, ops.convert_to_tensor(self.text_weight))
        weight = ops.where(entity["has_text"], ops.where(entity["has_facts"], weight, 1.0), 0.0)
        return unit((1 - weight) * unit(entity["facts"]) + weight * unit(self.read(entity, {})))
