"""Making first weights follow a model's seed."""

from collections.abc import Iterator
from typing import Any

import keras
import numpy as np


def seeds(seed: int | list[int], count: int) -> Iterator[int]:
    return (int(s) % 2**30 for s in np.random.SeedSequence(seed).generate_state(count))


def seeded(given: Any, seed: int) -> keras.initializers.Initializer:
    """Takes a Keras initializer, or a number x for uniform in ±x. A seed that it has is kept."""
    if isinstance(given, int | float):
        return keras.initializers.RandomUniform(-given, given, seed)
    initializer = keras.initializers.get(given)
    config = initializer.get_config() if hasattr(initializer, "get_config") else {}
    if config.get("seed", 0) is None:
        return type(initializer).from_config({**config, "seed": seed})
    return initializer


def seed_layers(root: keras.Layer, seed: int) -> None:
    """Seeds the initializers of a layer that is not built yet, and of the layers within it."""
    found = [
        (layer, name, value)
        for layer in root._flatten_layers()
        for name, value in vars(layer).items()
        if isinstance(value, keras.initializers.Initializer)
    ]
    for (layer, name, value), own in zip(found, seeds([seed, 1], len(found)), strict=True):
        setattr(layer, name, seeded(value, own))
