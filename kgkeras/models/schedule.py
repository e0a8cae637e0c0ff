"""Validation in a run whose length the model chose: when, on which facts, and what is kept."""

from typing import Any

import keras
import numpy as np

from kgkeras.data import Graph
from kgkeras.data.knowledge import Knowledge
from kgkeras.evaluation.labelled import RankingTask
from kgkeras.evaluation.ranking import summarize
from kgkeras.evaluation.scoring import Scoring

_CHECKS = 10
_PATIENCE = 5
_TEXT_WEIGHTS = (0.0, 0.03, 0.1, 0.2, 0.3, 0.45, 0.7)
MOST_VALIDATION_FACTS = 5_000


def checked_epochs(epochs: int) -> list[int]:
    """Returns the epochs that are validated, counted from 1."""
    return sorted({-(-epochs * (i + 1) // _CHECKS) for i in range(_CHECKS)})


def selection_task(
    kind: type[RankingTask], knowledge: Knowledge, valid: Graph, seed: int
) -> RankingTask:
    """Test facts stay out of its filter, so they cannot sway which epoch is kept."""
    ids = valid.ids
    if len(ids) > MOST_VALIDATION_FACTS:
        ids = np.random.default_rng(seed).choice(ids, MOST_VALIDATION_FACTS, replace=False)
    unaware = Knowledge(knowledge.graph(knowledge.training))
    return kind(unaware, valid.with_ids(ids, [valid.ids]))


def choose_text_weight(weight: keras.Variable, task: RankingTask, scoring: Scoring) -> None:
    """Leaves the weight at the value with the best MRR. Among equals, it stays as it is."""
    values = dict.fromkeys([round(float(weight), 6), *_TEXT_WEIGHTS])

    def merit(value: float) -> float:
        weight.assign(value)
        return summarize(task.ranks(scoring))["mrr"]

    weight.assign(max(values, key=merit))


class KeepBest(keras.callbacks.EarlyStopping):
    """Early stopping that counts only the epochs that were validated."""

    def __init__(self) -> None:
        super().__init__("val_mrr", patience=_PATIENCE, restore_best_weights=True)

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if "val_mrr" in logs:
            super().on_epoch_end(epoch, logs)
