"""Ranking held-out neighbours, whatever the relation that links them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kgkeras.data import Graph, read_triples
from kgkeras.data.fact_index import FactIndex
from kgkeras.data.knowledge import Knowledge
from kgkeras.data.pairs import as_pairs
from kgkeras.data.queries import Queries
from kgkeras.data.triples import difference
from kgkeras.errors import positive_int, report
from kgkeras.evaluation.labelled import RankingTask

RECALL_AT = (1, 10, 50)


class PairTask(RankingTask):
    """Each pair that no training fact links is ranked from both ends."""

    cuts: Sequence[int] = RECALL_AT
    cut_name = "recall"

    def __init__(
        self, knowledge: Knowledge, triples: Any, *options: Any, k: Any = RECALL_AT
    ) -> None:
        knowledge.require_facts("`evaluate`")
        self.cuts = [positive_int("k", n) for n in np.ravel(k).tolist()]
        known = knowledge.graph(knowledge.training)
        known.siblings = (knowledge.held_out,)
        super().__init__(Knowledge(as_pairs(known)), as_pairs(read_triples(triples)), *options)

    def _checked(self, knowledge: Knowledge, graph: Graph) -> Graph:
        new = difference(graph.ids, knowledge.training)
        if not len(new):
            report(f"Training facts link all pairs of {graph.name}, which flatters the metrics.")
            return graph
        if linked := len(graph) - len(new):
            report(
                f"{linked:,} of the {len(graph):,} pairs of {graph.name} are left out, as a "
                "training fact links them."
            )
        return super()._checked(knowledge, graph.with_ids(new, graph.siblings))

    def _filter(self, knowledge: Knowledge, filtered: bool) -> FactIndex:
        """An entity is never its own rival."""
        ids = self.graph.ids
        known = [ids[:, [0, 1, 0]], ids[:, [2, 1, 2]]]
        if filtered:
            known += [knowledge.training, knowledge.held_out, ids, *self.graph.siblings]
        both = np.concatenate([*known, *(part[:, ::-1] for part in known)])
        return knowledge.index(both, Queries.both_ways(ids))
