"""The choices that are made when the user makes none. docs/methods.md gives the reasons."""

import keras
import numpy as np

from kgkeras.data import Graph
from kgkeras.layers import ComplExLayer, ScoringLayer
from kgkeras.losses import SampledSoftmax, SelfAdversarial
from kgkeras.models.settings import Settings
from kgkeras.optimizers import RowwiseAdagrad
from kgkeras.sampling import NegativeSampler

DIM = 256

_ALL_ENTITIES_UP_TO = 2500


def scorer_for(graph: Graph) -> ScoringLayer:
    # The fewer facts an entity has, the easier they are to learn by heart.
    entities = np.count_nonzero(np.bincount(graph.ids[:, ::2].ravel()))
    least = 0.005 if entities <= _ALL_ENTITIES_UP_TO else 0.03
    return ComplExLayer(n3=round(float(np.clip(0.16 * entities / len(graph), least, 0.15)), 3))


def settings_for(graph: Graph, scorer: ScoringLayer, dim: int) -> Settings:
    if _is_distance(scorer):
        return Settings(initializer=margin_range(margin_for(scorer), dim), curriculum=True)
    entities = len(graph.entity_vocabulary)
    everything = entities <= _ALL_ENTITIES_UP_TO and scorer.has_kernel
    return Settings(
        initializer=0.1,
        negatives=entities if everything else 1024 if scorer.has_kernel else 64,
        mask_known=False,
        self_negative=not everything,
        relation_weight=0.125 if scorer.has_kernel else 0.0,
    )


def loss_for(scorer: ScoringLayer) -> keras.losses.Loss:
    if _is_distance(scorer):
        return SelfAdversarial(margin_for(scorer), alpha_for(scorer))
    return SampledSoftmax()


def optimizer_for(scorer: ScoringLayer) -> keras.optimizers.Optimizer:
    return RowwiseAdagrad(0.04 if scorer.metric == "l1" else 0.3, anneal=True)


def margin_for(scorer: ScoringLayer) -> float:
    return 9.0 if scorer.metric == "l1" else 6.0


def alpha_for(scorer: ScoringLayer) -> float:
    return 1.0 if scorer.metric == "l1" else 2.0


def margin_range(margin: float, dim: int) -> float:
    """RotatE's convention for the range of the first weights."""
    return (margin + 2) / dim


def epochs_for(sampler: NegativeSampler) -> int:
    """How long `kgkeras train` runs: 40 epochs, or up to 200 where that makes too few steps."""
    steps = 3000 if sampler.num_entities <= _ALL_ENTITIES_UP_TO else 500
    return min(max(10 * round(steps / 10 / len(sampler)), 40), 200)


def _is_distance(scorer: ScoringLayer) -> bool:
    return scorer.metric in ("l1", "l2")
