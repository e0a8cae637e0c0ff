"""What suits each scorer, whatever the graph. The values were found on validation facts."""

import math
from typing import Any, NamedTuple

import keras

from kgkeras import layers


class Habits(NamedTuple):
    """A scorer's part in the defaults.

    Attributes:
        rate: the learning rate.
        scale: of the softmax. Without one, the loss is self-adversarial.
        n3: a multiple of the graph's N3 weight.
        l2: a multiple of the graph's L2 weight.
        widest: the greatest width that pays.
        cost: the time for a negative, as a multiple of that in a plain matrix product.
        initializer, relation_initializer: as in `Settings`.
    """

    rate: float = 0.3
    scale: float | None = 1.0
    n3: float = 0.0
    l2: float = 0.0
    widest: int = 512
    cost: float = 1.0
    initializer: float = 0.1
    relation_initializer: Any = None

    def at_width(self, dim: int) -> "Habits":
        """An L1 distance grows with the width, and the margin that it must reach does not."""
        factor = 1.0 if self.scale else 256 / dim
        return self._replace(rate=self.rate * factor, initializer=self.initializer * factor)


_DOT = Habits(n3=1.0)
_L2 = Habits(scale=4.0, l2=1.0, initializer=0.03)
_L1 = Habits(rate=0.06, scale=None, widest=256, cost=4.0, initializer=0.04)
_BY_METRIC = {"dot": _DOT, "l2": _L2, "l1": _L1, "moduli": _L1._replace(cost=12.0)}
_SCORE_ALONE = Habits(rate=0.1, widest=128, cost=60.0)

# A scorer's changes to the habits of its metric.
_CHANGES: dict[type, dict[str, Any]] = {
    layers.DistMultLayer: {"n3": 0.6},
    layers.SimplELayer: {"n3": 0.4},
    layers.HolELayer: {"rate": 0.1},
    layers.QuatELayer: {"n3": 3.0, "relation_initializer": 1.0},
    layers.RESCALLayer: {"n3": 1.0, "initializer": 0.3, "widest": 128, "cost": 4.0},
    layers.RotatELayer: {"relation_initializer": math.pi},
    layers.TransHLayer: {"widest": 256, "cost": 5.0},
    layers.TransDLayer: {"widest": 256, "cost": 4.0},
    layers.TransRLayer: {"widest": 128, "cost": 10.0},
    layers.PairRELayer: {
        "widest": 256,
        "cost": 5.0,
        "l2": 0.0,
        "initializer": 0.3,
        "relation_initializer": keras.initializers.Constant(4.0),
    },
}


def habits_of(scorer: layers.ScoringLayer) -> Habits:
    if not scorer.has_kernel:
        return _SCORE_ALONE
    changes = next((_CHANGES[cls] for cls in type(scorer).__mro__ if cls in _CHANGES), {})
    return _BY_METRIC.get(scorer.metric or "", _DOT)._replace(**changes)
