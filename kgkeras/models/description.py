"""A model's recipe in one line."""

from typing import Any

import keras
import numpy as np

from kgkeras.layers import ComplExLayer, PretrainedEncoder, TextEncoder
from kgkeras.layers.fusion.experts import Experts
from kgkeras.layers.scoring.distance import DistanceLayer
from kgkeras.layers.text.mapping import TextMapping
from kgkeras.layers.triple_scorer import TripleScorer
from kgkeras.models.settings import Settings
from kgkeras.optimizers import Adagrad
from kgkeras.sampling import NegativeSampler


def describe(choices: list[str], optimizer: keras.optimizers.Optimizer, epochs: int) -> str:
    falling = " falling to 0" if isinstance(optimizer, Adagrad) and optimizer.anneal else ""
    rate = f"{type(optimizer).__name__} at {float(optimizer.learning_rate):.3g}{falling}"
    return ", ".join([*choices, rate, f"{epochs} epoch{'s' * (epochs > 1)}"]) + "."


def of_links(
    network: TripleScorer,
    fusion: TextMapping | None,
    settings: Settings,
    loss: Any,
    sampler: NegativeSampler,
) -> list[str]:
    scorer = network.scorer
    norm = f" (L{scorer.norm})" if isinstance(scorer, DistanceLayer) else ""
    weights = {
        "N3": settings.n3 + ((scorer.n3 or 0) if isinstance(scorer, ComplExLayer) else 0),
        "L2": settings.l2,
        "dropout": settings.dropout,
        "relation prediction": settings.relation_weight,
    }
    joined = "as an expert" if isinstance(fusion, Experts) else "in four terms"
    return [
        type(scorer).__name__.removesuffix("Layer") + norm,
        f"width {network.entities.dim}",
        *of_texts(fusion, joined),
        *of_loss(loss, sampler),
        *(f"{name} {value:g}" for name, value in weights.items() if value),
    ]


def of_loss(loss: Any, sampler: NegativeSampler) -> list[str]:
    negatives = sampler.batch(0, 0)["negatives"][0]
    count, everything = len(negatives), len(np.unique(negatives)) == sampler.num_entities
    return [
        getattr(loss, "__name__", type(loss).__name__),
        f"all {count:,} entities as negatives"
        if everything
        else f"{count:,} negative{'s' * (count > 1)} from {type(sampler).__name__}",
    ]


def of_texts(mapping: TextMapping | None, joined: str) -> list[str]:
    if mapping is None:
        return []
    weight = float(mapping.text_weight)
    return [f"texts by {_name(mapping.encoder)} {joined} at weight {weight:.2g}"]


def _name(encoder: TextEncoder) -> str:
    if isinstance(encoder, PretrainedEncoder):
        return f"{'fine-tuned' if encoder.fine_tune else 'frozen'} {encoder.source}"
    return type(encoder).__name__ + " with attention" * encoder.attention
