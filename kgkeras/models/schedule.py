"""Validation in a run whose length the model chose: when, on which facts, and what is kept."""

import keras
import numpy as np

from kgkeras.data import Graph
from kgkeras.data.knowledge import Knowledge
from kgkeras.errors import report
from kgkeras.evaluation.labelled import RankingTask
from kgkeras.evaluation.ranking import summarize
from kgkeras.evaluation.scoring import Scoring

_CHECKS = 10
_TEXT_WEIGHTS = (0.0, 0.03, 0.1, 0.2, 0.3, 0.45, 0.7)
MOST_VALIDATION_FACTS, _LEAST_VALIDATION_FACTS = 5_000, 256
# One validation may take this many scores, or that many for each fact trained since the last.
_FREE_SCORES, _SCORES_PER_FACT = 2_000_000_000, 100


def checked_epochs(epochs: int) -> list[int]:
    """Returns the epochs that are validated, counted from 1."""
    return sorted({-(-epochs * (i + 1) // _CHECKS) for i in range(_CHECKS)})


def validation_task(
    kind: type[RankingTask],
    knowledge: Knowledge,
    valid: Graph,
    seed: int,
    facts_between: int,
    selects: bool,
) -> RankingTask:
    """Ranks a fixed sample of the facts, where all would take long beside the training.

    Args:
        kind: the model's.
        knowledge: the model's.
        valid: the facts.
        seed: chooses the sample.
        facts_between: how many are trained on from one validation to the next.
        selects: whether it chooses the epoch to keep. Test facts then stay out of its filter,
            so that they have no say.
    """
    scores = max(_FREE_SCORES, _SCORES_PER_FACT * facts_between)
    affordable = max(scores // (2 * len(knowledge.entities)), _LEAST_VALIDATION_FACTS)
    usual = min(len(valid), MOST_VALIDATION_FACTS) if selects else len(valid)
    if affordable < usual:
        report(
            f"Validation ranks a fixed sample of {affordable:,} of the {len(valid):,} facts, as "
            "all would swamp the training. `evaluate` ranks all."
        )
    ids = valid.ids
    if (count := min(affordable, usual)) < len(ids):
        ids = np.random.default_rng(seed).choice(ids, count, replace=False)
    if selects:
        knowledge = Knowledge(knowledge.graph(knowledge.training))
    return kind(knowledge, valid.with_ids(ids, [valid.ids, *(() if selects else valid.siblings)]))


def choose_text_weight(weight: keras.Variable, task: RankingTask, scoring: Scoring) -> None:
    """Leaves the weight at the value with the best MRR. Among equals, it stays as it is."""
    values = dict.fromkeys([round(float(weight), 6), *_TEXT_WEIGHTS])

    def merit(value: float) -> float:
        weight.assign(value)
        return summarize(task.ranks(scoring))["mrr"]

    weight.assign(max(values, key=merit))
