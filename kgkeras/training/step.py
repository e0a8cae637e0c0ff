"""One training step."""

from collections.abc import Callable, Sequence
from typing import Any

import keras

from kgkeras.backend import Tensor
from kgkeras.layers import EmbeddingTable
from kgkeras.layers.text.mapping import Parts, TextMapping
from kgkeras.layers.triple_scorer import TripleScorer
from kgkeras.optimizers import Adagrad
from kgkeras.training.feed import Feed
from kgkeras.training.row_optimizer import RowOptimizer

# Takes a batch and its rows of each table, with the network's under the name `facts`.
BatchLoss = Callable[[dict[str, Any], Parts, Parts], Tensor]


def optimized_variables(network: TripleScorer, fusion: TextMapping | None) -> list[keras.Variable]:
    """What an optimizer is built on. Frozen weights count, so its saved state always fits."""
    tables = [table.embeddings for table in _tables(network, fusion)]
    return [*tables, *network.scorer.weights, *(fusion.encoding_weights if fusion else ())]


def _tables(network: TripleScorer, fusion: TextMapping | None) -> list[EmbeddingTable]:
    own = [*fusion.entity_tables.values(), *fusion.relation_tables.values()] if fusion else []
    return [network.entities, network.relations, *own]


class Step:
    """Updates a network, and its fusion if it has one, from batches shaped as those of `feed`."""

    def __init__(
        self,
        network: TripleScorer,
        fusion: TextMapping | None,
        objectives: Sequence[BatchLoss],
        optimizer: keras.optimizers.Optimizer,
        feed: Feed,
    ) -> None:
        self._fusion, self._objectives, self._optimizer = fusion, objectives, optimizer
        variables = optimized_variables(network, fusion)
        self.example = feed.batch()
        heights = [ids.shape[0] for ids in self._row_ids(self.example)]
        tables, others = variables[: len(heights)], variables[len(heights) :]
        state = [*network.scorer.variables, *(fusion.variables if fusion else ())]
        self._state = [v for v in state if not any(v is table for table in tables)]
        self._rows = RowOptimizer(optimizer, tables, heights, others)

    def __call__(self, batch: dict[str, Any], tracker: keras.metrics.Mean) -> None:
        if isinstance(self._optimizer, Adagrad):
            self._optimizer.progress.assign(batch["progress"])
        loss = self._rows.minimize(
            lambda *rows: self._loss(batch, *rows), self._row_ids(batch), self._state
        )
        tracker.update_state(loss / batch["filled"], sample_weight=batch["filled"])

    def _row_ids(self, batch: dict[str, Any]) -> list[Tensor]:
        """For each of `_tables`."""
        ids = [batch["entity_rows"], batch["relation_rows"]]
        if self._fusion:
            ids += [batch["text"]["rows"]] * len(self._fusion.entity_tables)
            ids += [batch["relation_rows"]] * len(self._fusion.relation_tables)
        return ids

    def _loss(
        self, batch: dict[str, Any], entities: Tensor, relations: Tensor, *more: Tensor
    ) -> Tensor:
        entity_parts, relation_parts, rows = {"facts": entities}, {"facts": relations}, iter(more)
        if self._fusion:
            entity_parts |= {name: next(rows) for name in self._fusion.entity_tables}
            relation_parts |= {name: next(rows) for name in self._fusion.relation_tables}
        return sum(loss(batch, entity_parts, relation_parts) for loss in self._objectives)
