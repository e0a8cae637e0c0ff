"""The choices that are made when the user makes none. docs/defaults.md gives the reasons."""

from dataclasses import replace
from typing import Any

import keras
import numpy as np

from kgkeras.data import Graph
from kgkeras.data.statistics import Statistics
from kgkeras.errors import positive_int
from kgkeras.layers import ScoringLayer
from kgkeras.layers.scoring.trial import build_and_try
from kgkeras.losses import SampledSoftmax, SelfAdversarial
from kgkeras.models.habits import habits_of
from kgkeras.models.settings import Settings
from kgkeras.optimizers import Adagrad, RowwiseAdagrad

_ALL_ENTITIES_UP_TO = 2500
_WIDEST_FROM_FACTS = 20_000
_DENSE = 5
# Above this many numbers in the entity table, an accumulator for each would take too much memory.
_LARGE_TABLE = 1 << 27
# The work of a default run, in the units of `_work`: about three minutes on two cores.
_BUDGET = 3.4e12
_LEAST_EPOCHS, _ENOUGH_EPOCHS, _USUAL_EPOCHS, _MOST_EPOCHS = 10, 24, 60, 200


def complete(
    train: Graph,
    valid: Graph,
    scorer: ScoringLayer,
    dim: int | None,
    reciprocal: bool,
    chosen: dict[str, Any],
) -> tuple[int, Settings, keras.losses.Loss]:
    """Returns the width, the settings with the user's own, and the loss. Builds the scorer."""
    graph = Statistics.of(train.ids, valid.ids)
    dim = _dim(graph, scorer) if dim is None else positive_int("dim", dim)
    penalized = build_and_try(scorer, dim, reciprocal) or {"n3", "l2"} & chosen.keys()
    settings = _settings(graph, scorer, len(train.entity_vocabulary), dim, not penalized)
    if "initializer" in chosen:
        settings = replace(settings, relation_initializer=None)
    loss = loss_for(scorer)
    large_and_dense = graph.entities > _ALL_ENTITIES_UP_TO and graph.density >= _DENSE
    if habits_of(scorer).l2 and not penalized and large_and_dense and not graph.mostly_echoes:
        loss = SelfAdversarial()
    return dim, replace(settings, **chosen), loss


def loss_for(scorer: ScoringLayer) -> keras.losses.Loss:
    scale = habits_of(scorer).scale
    return SampledSoftmax(scale) if scale else SelfAdversarial(9.0, 1.0)


def optimizer_for(scorer: ScoringLayer, dim: int, entities: int) -> keras.optimizers.Optimizer:
    kind = RowwiseAdagrad if _row_wise(scorer, dim, entities) else Adagrad
    return kind(habits_of(scorer).at_width(dim).rate, anneal=True)


def epochs_for(scorer: ScoringLayer, dim: int, negatives: int, facts: int, steps: int) -> int:
    """An even number, so that each fact is asked as often for its head as for its tail."""
    wanted = np.clip(500 / steps, _USUAL_EPOCHS, _MOST_EPOCHS)
    affordable = max(_BUDGET / (facts * _work(scorer, dim, negatives)), _LEAST_EPOCHS)
    return 2 * round(min(wanted, affordable) / 2)


def _dim(graph: Statistics, scorer: ScoringLayer) -> int:
    """The greatest width at which the budget pays for enough epochs, down to 128."""
    dim = min(habits_of(scorer).widest, 512 if graph.facts >= _WIDEST_FROM_FACTS else 256)
    negatives = _negatives(graph, scorer)
    while dim > 128 and _ENOUGH_EPOCHS * graph.facts * _work(scorer, dim, negatives) > _BUDGET:
        dim -= 128
    return dim


def _settings(
    graph: Statistics, scorer: ScoringLayer, labels: int, dim: int, penalize: bool
) -> Settings:
    """`labels` also counts the entities that have no training fact."""
    habits = habits_of(scorer).at_width(dim)
    negatives = _negatives(graph._replace(entities=labels), scorer)
    distance = scorer.metric != "dot"
    sampled_dot = not distance and negatives < labels
    echoes = graph.mostly_echoes
    # The fewer facts an entity has, the easier they are to learn by heart.
    sparsity = min(0.3 / graph.density**1.2, 0.15)
    size = min(0.05 * (graph.entities / 15_000) ** 0.8, 0.05) * (0.3 if echoes else 1.0)
    relation_initializer = habits.relation_initializer
    if not distance and _row_wise(scorer, dim, labels):
        relation_initializer = 1.0  # Row-wise Adagrad is slow to grow a product of small vectors.
    return Settings(
        initializer=habits.initializer,
        relation_initializer=relation_initializer,
        negatives=negatives,
        batch_size=512 if sampled_dot and not scorer.by_relation else 1024,
        degree_power=None if distance else 0.5,
        mask_known=distance or (echoes and sampled_dot),
        self_negative=sampled_dot,
        curriculum=distance,
        relation_weight=0.125 if not distance and scorer.has_relation_kernel else 0.0,
        n3=_rounded(penalize * habits.n3 * max(sparsity, size, 0.005)),
        l2=_rounded(penalize * habits.l2 * sparsity),
    )


def _negatives(graph: Statistics, scorer: ScoringLayer) -> int:
    if not scorer.has_kernel:
        return 64
    if scorer.metric != "dot":
        return 256
    return graph.entities if graph.entities <= _ALL_ENTITIES_UP_TO else 512


def _row_wise(scorer: ScoringLayer, dim: int, entities: int) -> bool:
    """One accumulator cannot serve a row that holds a matrix."""
    return entities * dim > _LARGE_TABLE and scorer.relation_width(dim) <= 2 * dim


def _work(scorer: ScoringLayer, dim: int, negatives: int) -> float:
    """For one fact. Reading and updating its rows costs as much as 300 negatives."""
    return dim * (300 + habits_of(scorer).cost * negatives)


def _rounded(weight: float) -> float:
    return float(f"{weight:.2g}")
