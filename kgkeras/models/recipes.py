"""Named recipes. Each returns a compiled `LinkPredictor`."""

import math
from typing import Any

import keras

from kgkeras.errors import non_negative, positive_int
from kgkeras.layers import TransELayer
from kgkeras.losses import PairwiseHinge, PointwiseCrossEntropy, SelfAdversarial
from kgkeras.models.link_predictor import LinkPredictor
from kgkeras.optimizers import RowwiseAdagrad

_DIM = 256
# For each norm, the margin, the self-adversarial alpha and the learning rate of TransE+.
_PLUS = {1: (9.0, 1.0, 0.04), 2: (6.0, 2.0, 0.3)}
_ONE_NEGATIVE = {"negatives": 1, "shared": False}


def TransE(
    graph: Any, dim: int = _DIM, norm: int = 2, margin: float = 1.0, **kwargs: Any
) -> LinkPredictor:
    """Classic TransE (Bordes et al., 2013), as a baseline.

    Each fact gets one negative of its own, under a hinge loss. Entity vectors keep unit
    length, and a relation has one vector. The optimizer is `RowwiseAdagrad`, not SGD.

    Args:
        graph: the training facts.
        dim: the width of a vector.
        norm: 1 or 2.
        margin: that of the hinge loss.
        **kwargs: passed to `LinkPredictor`.
    """
    recipe = {
        **_ONE_NEGATIVE,
        "initializer": _unit_range(dim),
        "unit_norm": True,
        "reciprocal": False,
        "curriculum": False,
    }
    model = LinkPredictor(graph, TransELayer(norm), dim, **{**recipe, **kwargs})
    model.compile(RowwiseAdagrad(0.1, anneal=True), PairwiseHinge(margin))
    return model


def TransEPlus(
    graph: Any,
    dim: int = _DIM,
    norm: int = 2,
    margin: float | None = None,
    *,
    pointwise: bool = True,
    many_negatives: bool = True,
    curriculum: bool = True,
    margin_init: bool = True,
    self_adversarial: bool = True,
    **kwargs: Any,
) -> LinkPredictor:
    """TransE's score with five changes to its training, each of which can be switched off.

    ```python
    model = kg.models.TransEPlus(train)
    model.fit(train, validation_data=valid, epochs=20)
    ```

    Args:
        graph: the training facts.
        dim: the width of a vector.
        norm: 1 or 2.
        margin: by default 6 for L2 and 9 for L1. The hinge loss has a margin of 1.
        pointwise: cross-entropy on the logit margin - distance. Otherwise a hinge loss.
        many_negatives: 256 negatives that a batch shares. Otherwise one for each fact.
        curriculum: brings in the hardest negative, the query's own entity, as a run goes on.
        margin_init: first weights in ±(margin + 2) / dim. Otherwise of about unit length.
        self_adversarial: weights each negative by a softmax of its score.
        **kwargs: passed to `LinkPredictor`.
    """
    scorer = TransELayer(norm)
    usual_margin, alpha, rate = _PLUS[norm]
    margin = usual_margin if margin is None else non_negative("margin", margin)
    spread = _unit_range(dim)
    recipe = {
        **({} if many_negatives else _ONE_NEGATIVE),
        "initializer": (margin + 2) / dim if margin_init else spread,
        "curriculum": curriculum,
    }
    model = LinkPredictor(graph, scorer, dim, **{**recipe, **kwargs})

    alpha = alpha if self_adversarial else 0.0
    loss: keras.losses.Loss = PairwiseHinge(alpha=alpha)
    if pointwise:
        loss = SelfAdversarial(margin, alpha) if alpha else PointwiseCrossEntropy(margin)
    model.compile(RowwiseAdagrad(rate, anneal=True), loss)
    return model


def _unit_range(dim: int) -> float:
    """Uniform numbers in this range make a vector of about unit length."""
    return math.sqrt(3 / positive_int("dim", dim))
