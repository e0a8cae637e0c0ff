"""Letting validation facts choose the scorer and the penalty, where short trials are cheap."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from kgkeras.data import Graph
from kgkeras.errors import DataWarning
from kgkeras.layers import ComplExLayer, RotatELayer, TransELayer
from kgkeras.progress import if_slow

_MOST_FACTS = 20_000
_LEAST_VALIDATION_FACTS = 30
_TRIAL_DIM = 128
_STANDARD_ERRORS = 2


def winner(
    build: Callable[..., Any], train: Graph, valid: Graph, given: dict[str, Any]
) -> dict[str, Any]:
    """Returns the arguments of a rival that clearly beats the default model, or none.

    Args:
        build: makes a model from a graph and keyword arguments.
        train: the training facts.
        valid: the validation facts, with the same ids.
        given: the arguments that the user has fixed.
    """
    if len(train) > _MOST_FACTS or len(valid) < _LEAST_VALIDATION_FACTS:
        return {}
    train, valid = train.take(slice(None)), valid.take(slice(None))  # Without the test facts.

    def trial(scorer: type, **changes: Any) -> tuple[Any, np.ndarray]:
        model = build(train, scorer=scorer(), **{"dim": _TRIAL_DIM, **changes, **given})
        sampler = model.default_sampler(train)
        model.fit(sampler, epochs=-(-model.planned_epochs(sampler) // 2), verbose=0)
        with warnings.catch_warnings(action="ignore", category=DataWarning):  # `fit` reports them.
            ranks = model.rank(valid)[["head_rank", "tail_rank"]].to_numpy()
        return model, np.mean(1 / ranks, axis=1)

    model, usual = trial(ComplExLayer)
    rivals: list[dict[str, Any]] = [{"scorer": RotatELayer}, {"scorer": TransELayer}]
    if not {"n3", "l2"} & given.keys():
        rivals.append({"scorer": ComplExLayer, "n3": model.settings.n3 / 4})
    gains = [trial(**rival)[1] - usual for rival in if_slow(rivals, "Trying other scorers")]
    sure = [gain.mean() - _STANDARD_ERRORS * gain.std() / len(gain) ** 0.5 for gain in gains]
    if max(sure) <= 0:
        return {}
    best = rivals[int(np.argmax(sure))]
    return {**best, "scorer": best["scorer"]()}
