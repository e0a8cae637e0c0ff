"""A model's recipe in one line."""

from typing import Any

import keras

from kgkeras.layers.triple_scorer import TripleScorer
from kgkeras.models.settings import Settings
from kgkeras.optimizers import Adagrad
from kgkeras.sampling import NegativeSampler


def describe(
    network: TripleScorer,
    settings: Settings,
    loss: Any,
    optimizer: keras.optimizers.Optimizer,
    sampler: NegativeSampler,
    epochs: int,
) -> str:
    scorer = network.scorer
    norm = f" (L{scorer.norm})" if hasattr(scorer, "norm") else ""
    count = sampler.batch(0, 0)["negatives"].shape[1]
    everything = count == sampler.num_entities and sampler.negatives >= count
    weights = {
        "N3": settings.n3 + (getattr(scorer, "n3", None) or 0),
        "L2": settings.l2,
        "dropout": settings.dropout,
        "relation prediction": settings.relation_weight,
    }
    falling = " falling to 0" if isinstance(optimizer, Adagrad) and optimizer.anneal else ""
    choices = [
        type(scorer).__name__.removesuffix("Layer") + norm,
        f"width {network.entities.dim}",
        getattr(loss, "__name__", type(loss).__name__),
        f"all {count:,} entities as negatives"
        if everything
        else f"{count:,} negative{'s' * (count > 1)} from {type(sampler).__name__}",
        *([f"{name} {value:g}" for name, value in weights.items() if value] or ["no penalty"]),
        f"{type(optimizer).__name__} at {float(optimizer.learning_rate):.3g}{falling}",
        f"{epochs} epoch{'s' * (epochs > 1)}",
    ]
    return ", ".join(choices) + "."
