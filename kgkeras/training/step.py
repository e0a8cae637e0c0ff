"""One training step."""

import functools

import keras

from kgkeras.backend import Tensor
from kgkeras.layers.triple_scorer import TripleScorer
from kgkeras.optimizers import Adagrad
from kgkeras.training.feed import Feed
from kgkeras.training.objective import Objective
from kgkeras.training.row_optimizer import RowOptimizer


def optimized_variables(network: TripleScorer) -> list[keras.Variable]:
    """What an optimizer is built on. Frozen weights count, so its saved state always fits."""
    return [network.entities.embeddings, network.relations.embeddings, *network.scorer.weights]


class Step:
    """Updates a network from batches shaped as those of `feed`."""

    def __init__(
        self, objective: Objective, optimizer: keras.optimizers.Optimizer, feed: Feed
    ) -> None:
        self._objective = objective
        self._optimizer = optimizer
        variables = optimized_variables(objective.network)
        self.example = feed.batch()
        heights = [self.example[name].shape[0] for name in ("entity_rows", "relation_rows")]
        self._rows = RowOptimizer(optimizer, variables[:2], heights, variables[2:])

    def __call__(self, batch: dict[str, Tensor], tracker: keras.metrics.Mean) -> None:
        if isinstance(self._optimizer, Adagrad):
            self._optimizer.progress.assign(batch["progress"])
        loss = self._rows.minimize(
            functools.partial(self._objective, batch),
            [batch["entity_rows"], batch["relation_rows"]],
            self._objective.network.scorer.variables,
        )
        tracker.update_state(loss / batch["filled"], sample_weight=batch["filled"])
