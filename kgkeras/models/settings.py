"""How a model is initialised and trained, beyond its loss and optimizer."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import keras

from kgkeras.errors import non_negative, positive_int


@dataclass(frozen=True)
class Settings:
    """Keyword arguments of `LinkPredictor`. Their defaults depend on the graph and the scorer.

    Attributes:
        initializer: a Keras initializer for both tables, or a number x for uniform in ±x.
        unit_norm: whether entity vectors are kept at length 1.
        negatives: of the sampler that `fit` makes when it is given a graph.
        batch_size: of that sampler.
        shared: whether that sampler shares negatives across a batch.
        mask_known: whether that sampler masks negatives that make a training fact.
        self_negative: whether a query's own entity is one of its negatives.
        curriculum: the same, but brought in step by step over a run, and only for relations
            that are not symmetric. This suits translations.
        relation_weight: the weight of a softmax loss for telling a fact's relation from the
            other relations of its batch.
    """

    initializer: Any
    unit_norm: bool = False
    negatives: int = 256
    batch_size: int = 1024
    shared: bool = True
    mask_known: bool = True
    self_negative: bool = False
    curriculum: bool = False
    relation_weight: float = 0.0

    def __post_init__(self) -> None:
        positive_int("negatives", self.negatives)
        positive_int("batch_size", self.batch_size)
        non_negative("relation_weight", self.relation_weight)

    def seeded_initializer(self, seed: int) -> keras.initializers.Initializer:
        if isinstance(self.initializer, int | float):
            return keras.initializers.RandomUniform(-self.initializer, self.initializer, seed)
        initializer = keras.initializers.get(self.initializer)
        config = initializer.get_config() if hasattr(initializer, "get_config") else {}
        if config.get("seed", 0) is None:
            return type(initializer).from_config({**config, "seed": seed})
        return initializer

    def get_config(self) -> dict[str, Any]:
        initializer = keras.saving.serialize_keras_object(self.initializer)
        return asdict(replace(self, initializer=initializer))
