"""One training step."""

from collections.abc import Callable, Sequence
from typing import Any

import keras

from kgkeras.backend import Tensor
from kgkeras.layers.scoring.metrics import MIXED_PRECISION
from kgkeras.layers.text.mapping import Parts, TextMapping
from kgkeras.layers.triple_scorer import TripleScorer
from kgkeras.optimizers import Adagrad
from kgkeras.training.feed import Feed
from kgkeras.training.row_optimizer import RowOptimizer

# Takes a batch and its rows of each table, with the network's under the name `facts`.
BatchLoss = Callable[[dict[str, Any], Parts, Parts], Tensor]


def optimized_variables(
    network: TripleScorer, fusion: TextMapping | None
) -> tuple[list[keras.Variable], list[keras.Variable]]:
    """Returns the tables and the other variables that an optimizer is built on.

    Frozen weights count, so its saved state always fits.
    """
    own = [*fusion.entity_tables.values(), *fusion.relation_tables.values()] if fusion else []
    tables = [table.embeddings for table in (network.entities, network.relations, *own)]
    return tables, [*network.scorer.weights, *(fusion.encoding_weights if fusion else ())]


def per_table(fusion: TextMapping | None, entities: Any, relations: Any, own: Any) -> list[Any]:
    """Lists a value for each table, by its kind. `own` is for the fusion's tables of entities."""
    if fusion is None:
        return [entities, relations]
    more = [own] * len(fusion.entity_tables) + [relations] * len(fusion.relation_tables)
    return [entities, relations, *more]


class Step:
    """Updates a network, and its fusion if it has one, from batches shaped as those of `feed`."""

    def __init__(
        self,
        network: TripleScorer,
        fusion: TextMapping | None,
        objectives: Sequence[BatchLoss],
        optimizer: keras.optimizers.Optimizer,
        feed: Feed,
        mixed_precision: bool,
    ) -> None:
        self._fusion, self._objectives, self._optimizer = fusion, objectives, optimizer
        self._mixed_precision = mixed_precision
        tables, others = optimized_variables(network, fusion)
        self.example = feed.batch()
        heights = [ids.shape[0] for ids in self._by_table(self.example, "rows")]
        state = [*network.scorer.variables, *(fusion.variables if fusion else ())]
        self._state = [v for v in state if not any(v is table for table in tables)]
        self._rows = RowOptimizer(optimizer, tables, heights, others)

    def __call__(self, batch: dict[str, Any], tracker: keras.metrics.Mean) -> None:
        if isinstance(self._optimizer, Adagrad):
            self._optimizer.progress.assign(batch["progress"])
        frozen = self._by_table(batch, "frozen") if "entity_frozen" in batch else None
        token = MIXED_PRECISION.set(self._mixed_precision)
        try:
            loss = self._rows.minimize(
                lambda *rows: self._loss(batch, *rows),
                self._by_table(batch, "rows"),
                self._state,
                frozen,
            )
        finally:
            MIXED_PRECISION.reset(token)
        tracker.update_state(loss / batch["filled"], sample_weight=batch["filled"])

    def _by_table(self, batch: dict[str, Any], name: str) -> list[Tensor]:
        own = batch["text"][name] if self._fusion else None
        return per_table(self._fusion, batch[f"entity_{name}"], batch[f"relation_{name}"], own)

    def _loss(
        self, batch: dict[str, Any], entities: Tensor, relations: Tensor, *more: Tensor
    ) -> Tensor:
        entity_parts, relation_parts, rows = {"facts": entities}, {"facts": relations}, iter(more)
        if self._fusion:
            entity_parts |= {name: next(rows) for name in self._fusion.entity_tables}
            relation_parts |= {name: next(rows) for name in self._fusion.relation_tables}
        return sum(loss(batch, entity_parts, relation_parts) for loss in self._objectives)
