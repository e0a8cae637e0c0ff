"""A model's recipe in one line."""

from typing import Any

import keras
import numpy as np

from kgkeras.layers import ComplExLayer, PretrainedEncoder
from kgkeras.layers.fusion.base import Fusion
from kgkeras.layers.fusion.experts import Experts
from kgkeras.layers.scoring.distance import DistanceLayer
from kgkeras.layers.triple_scorer import TripleScorer
from kgkeras.models.settings import Settings
from kgkeras.optimizers import Adagrad
from kgkeras.sampling import NegativeSampler


def describe(
    network: TripleScorer,
    fusion: Fusion | None,
    settings: Settings,
    loss: Any,
    optimizer: keras.optimizers.Optimizer,
    sampler: NegativeSampler,
    epochs: int,
) -> str:
    scorer = network.scorer
    norm = f" (L{scorer.norm})" if isinstance(scorer, DistanceLayer) else ""
    negatives = sampler.batch(0, 0)["negatives"][0]
    count, everything = len(negatives), len(np.unique(negatives)) == sampler.num_entities
    weights = {
        "N3": settings.n3 + ((scorer.n3 or 0) if isinstance(scorer, ComplExLayer) else 0),
        "L2": settings.l2,
        "dropout": settings.dropout,
        "relation prediction": settings.relation_weight,
    }
    falling = " falling to 0" if isinstance(optimizer, Adagrad) and optimizer.anneal else ""
    choices = [
        type(scorer).__name__.removesuffix("Layer") + norm,
        f"width {network.entities.dim}",
        *([_texts(fusion)] if fusion else []),
        getattr(loss, "__name__", type(loss).__name__),
        f"all {count:,} entities as negatives"
        if everything
        else f"{count:,} negative{'s' * (count > 1)} from {type(sampler).__name__}",
        *(f"{name} {value:g}" for name, value in weights.items() if value),
        f"{type(optimizer).__name__} at {float(optimizer.learning_rate):.3g}{falling}",
        f"{epochs} epoch{'s' * (epochs > 1)}",
    ]
    return ", ".join(choices) + "."


def _texts(fusion: Fusion) -> str:
    encoder = fusion.encoder
    name = type(encoder).__name__ + " with attention" * encoder.attention
    if isinstance(encoder, PretrainedEncoder):
        name = f"{'fine-tuned' if encoder.fine_tune else 'frozen'} {encoder.source}"
    joined = "as an expert" if isinstance(fusion, Experts) else "in four terms"
    return f"texts by {name} {joined} at weight {float(fusion.text_weight):.2g}"
