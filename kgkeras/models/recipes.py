"""Named recipes. Each returns a compiled `LinkPredictor`."""

import math
from typing import Any

import keras

from kgkeras.data import Graph, read_triples
from kgkeras.data.statistics import Statistics
from kgkeras.data.triples import NO_TRIPLES
from kgkeras.errors import non_negative, positive_int
from kgkeras.layers import TransELayer
from kgkeras.losses import PairwiseHinge, PointwiseCrossEntropy, SelfAdversarial
from kgkeras.models.link_predictor import LinkPredictor
from kgkeras.optimizers import Adagrad, RowwiseAdagrad

_DIM = 256
# For each norm, the margin, the self-adversarial alpha and the learning rate of TransE+.
_PLUS = {1: (9.0, 1.0, 0.04), 2: (6.0, 2.0, 0.3)}
# TransE+ on a graph of this many facts that are mostly echoes. Found on FB15K, checked on WN18.
_LARGE = 100_000
_ECHOES = {"reciprocal": False, "negatives": 128, "batch_size": 512, "degree_power": 0.5}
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
    dim: int | None = None,
    norm: int | None = None,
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

    On a large graph in which most facts echo another, as on FB15K, the defaults are the L1
    distance, one vector a relation, and 128 negatives drawn by degree. Giving `norm=2` or a
    `margin` alone keeps the usual recipe.

    Args:
        graph: the training facts.
        dim: the width of a vector. By default 256, or 512 on such a graph.
        norm: 1 or 2. By default 2, or 1 on such a graph.
        margin: by default 6 for L2 and 9 for L1, or 6 to 18 by `dim` on such a graph. The hinge
            loss has a margin of 1.
        pointwise: cross-entropy on the logit margin - distance. Otherwise a hinge loss.
        many_negatives: negatives that a batch shares, 256 as a rule. Otherwise one for each fact.
        curriculum: brings in the hardest negative, the query's own entity, as a run goes on.
        margin_init: first weights in ±(margin + 2) / dim. Otherwise of about unit length.
        self_adversarial: weights each negative by a softmax of its score.
        **kwargs: passed to `LinkPredictor`.
    """
    graph = read_triples(graph)
    suits = norm == 1 or (norm is None and margin is None)
    echoes = suits and is_large_and_echoing(graph)
    dim = (2 * _DIM if echoes else _DIM) if dim is None else positive_int("dim", dim)
    scorer = TransELayer((1 if echoes else 2) if norm is None else norm)
    usual_margin, alpha, rate = _PLUS[scorer.norm]
    optimizer = RowwiseAdagrad(rate, anneal=True)
    if echoes:
        usual_margin, alpha = 6 * min(max(math.log2(dim / 64), 1), 3), 2.0
        optimizer = Adagrad(0.07 * (_DIM / dim) ** 0.75, anneal=True)
    margin = usual_margin if margin is None else non_negative("margin", margin)
    recipe = {
        **(_ECHOES if echoes else {}),
        **({} if many_negatives else _ONE_NEGATIVE),
        "initializer": (margin + 2) / dim if margin_init else _unit_range(dim),
        "curriculum": curriculum,
    }
    model = LinkPredictor(graph, scorer, dim, **{**recipe, **kwargs})

    alpha = alpha if self_adversarial else 0.0
    loss: keras.losses.Loss = PairwiseHinge(alpha=alpha)
    if pointwise:
        loss = SelfAdversarial(margin, alpha) if alpha else PointwiseCrossEntropy(margin)
    model.compile(optimizer, loss)
    return model


def is_large_and_echoing(graph: Graph) -> bool:
    return len(graph) >= _LARGE and Statistics.of(graph.ids, NO_TRIPLES).mostly_echoes


def _unit_range(dim: int) -> float:
    """Uniform numbers in this range make a vector of about unit length."""
    return math.sqrt(3 / positive_int("dim", dim))
