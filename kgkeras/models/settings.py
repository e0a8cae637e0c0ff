"""How a model is initialised and trained, beyond its loss and optimizer."""

from dataclasses import dataclass, fields
from typing import Any

import keras

from kgkeras.errors import non_negative, positive_int, proportion
from kgkeras.layers.seeding import seeded, seeds

FUSIONS = ("experts", "four_terms")
TEXT_SETTINGS = {"fusion", "text_weight", "text_facts", "text_negatives"}


@dataclass(frozen=True)
class Settings:
    """Keyword arguments of `LinkPredictor`. Their defaults depend on the graph and the scorer.

    Attributes:
        initializer: a Keras initializer for both tables, or a number x for uniform in ±x.
        relation_initializer: the same, if the relations are to start differently.
        unit_norm: whether entity vectors are kept at length 1.
        negatives: of the sampler that `fit` makes when it is given a graph.
        batch_size: of that sampler.
        shared: whether that sampler shares negatives across a batch.
        degree_power: if given, and negatives are shared, that sampler is a `DegreeSampler` with
            this power. Otherwise it is a `UniformSampler`.
        mask_known: whether that sampler masks negatives that make a training fact.
        self_negative: whether a query's own entity is one of its negatives.
        curriculum: the same, but brought in step by step over a run, and only for relations
            that are not symmetric. This suits translations.
        relation_weight: the weight of a softmax loss for telling a fact's relation from the
            other relations of its batch.
        n3: the weight of the penalty Σ |x|³ on the vectors of each training fact.
        l2: the weight of the penalty Σ |x|² on them.
        dropout: the share of the numbers of a query's entity that a training step drops.
        epochs: how long `fit` runs when it is not told. By default, that follows the graph.
        fusion: how texts join in. `"experts"` averages the scores of a model of facts and a
            model of texts. `"four_terms"` is the energy of DKRL, T-CRNN and T-CRAN.
        text_weight: the texts' share in a score, from 0 to 1. By default the model chooses
            it, and chooses again on validation facts after a `fit` that is not told its epochs.
        text_facts: about how many of a batch's facts train the texts.
        text_negatives: how many of its negatives do.
        table_dtype: `"float16"` keeps the entity table in half the memory.
        mixed_precision: whether a training step's matrix product of scores is in bfloat16.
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
    n3: float = 0.0
    l2: float = 0.0
    dropout: float = 0.0
    relation_initializer: Any = None
    degree_power: float | None = None
    epochs: int | None = None
    fusion: str | None = None
    text_weight: float | None = None
    text_facts: int | None = None
    text_negatives: int | None = None
    table_dtype: str = "float32"
    mixed_precision: bool = False

    def __post_init__(self) -> None:
        positive_int("negatives", self.negatives)
        positive_int("batch_size", self.batch_size)
        for name in ("epochs", "text_facts", "text_negatives"):
            if getattr(self, name) is not None:
                positive_int(name, getattr(self, name))
        proportion("text_weight", self.text_weight or 0)
        if self.fusion not in (None, *FUSIONS):
            raise ValueError(f"`fusion` must be one of {FUSIONS}. Received: {self.fusion!r}")
        if self.table_dtype not in ("float32", "float16"):
            raise ValueError(
                f'`table_dtype` must be "float32" or "float16". Received: {self.table_dtype!r}'
            )
        for name in ("relation_weight", "n3", "l2", "dropout"):
            non_negative(name, getattr(self, name))
        non_negative("degree_power", self.degree_power or 0)
        if self.dropout >= 1:
            raise ValueError(f"`dropout` must be below 1. Received: {self.dropout!r}")

    def initializers(self, seed: int) -> list[keras.initializers.Initializer]:
        """Returns that of the entities and that of the relations."""
        second = (
            self.initializer if self.relation_initializer is None else self.relation_initializer
        )
        return list(map(seeded, (self.initializer, second), seeds(seed, 2)))


SETTINGS = {field.name for field in fields(Settings)}
