"""Validation in a run whose length the model chose: when, on which facts, and what is kept."""

from typing import Any

import keras
import numpy as np

from kgkeras.data import Graph
from kgkeras.data.knowledge import Knowledge
from kgkeras.evaluation.labelled import RankingTask

_CHECKS = 10
_PATIENCE = 5
MOST_VALIDATION_FACTS = 5_000


def checked_epochs(epochs: int) -> list[int]:
    """Returns the epochs that are validated, counted from 1."""
    return sorted({-(-epochs * (i + 1) // _CHECKS) for i in range(_CHECKS)})


def selection_task(knowledge: Knowledge, valid: Graph, seed: int) -> RankingTask:
    """Test facts stay out of its filter, so they cannot sway which epoch is kept."""
    ids = valid.ids
    if len(ids) > MOST_VALIDATION_FACTS:
        ids = np.random.default_rng(seed).choice(ids, MOST_VALIDATION_FACTS, replace=False)
    unaware = Knowledge(knowledge.graph(knowledge.training))
    return RankingTask(unaware, valid.with_ids(ids, [valid.ids]))


class KeepBest(keras.callbacks.EarlyStopping):
    """Early stopping that counts only the epochs that were validated."""

    def __init__(self) -> None:
        super().__init__("val_mrr", patience=_PATIENCE, restore_best_weights=True)

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if "val_mrr" in logs:
            super().on_epoch_end(epoch, logs)
