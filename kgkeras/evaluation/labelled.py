"""Ranks, scores and top answers in the user's own labels."""

from collections.abc import Callable, Sequence
from typing import Any

import keras
import numpy as np
import pandas as pd

from kgkeras.data import Graph, read_triples
from kgkeras.data.columns import ROLES
from kgkeras.data.fact_index import FactIndex
from kgkeras.data.knowledge import Knowledge
from kgkeras.data.queries import Queries
from kgkeras.data.vocabulary import Vocabulary
from kgkeras.errors import positive_int, report
from kgkeras.evaluation.ranking import HITS_AT, rank_triples, summarize
from kgkeras.evaluation.scoring import Scoring
from kgkeras.evaluation.search import best_entities, best_relations


class RankingTask:
    """Facts to rank, checked and indexed once, however often they are ranked."""

    cuts: Sequence[int] = HITS_AT
    cut_name = "hits"

    def __init__(
        self,
        knowledge: Knowledge,
        triples: Any,
        filtered: bool = True,
        candidates: Any = None,
        skip_unknown: bool = False,
    ) -> None:
        graph = knowledge.align(read_triples(triples), skip_unknown)
        if not len(graph):
            raise ValueError(f"There are no facts to rank in {graph.name}.")
        self._candidates = candidate_ids(knowledge.entities, candidates)
        self.graph = self._checked(knowledge, graph)
        self._known = self._filter(knowledge, filtered)

    @classmethod
    def modes(cls) -> dict[str, str]:
        """Each metric in the order of `evaluate`, with the way in which it improves."""
        names = summarize(np.ones(1), cls.cut_name, cls.cuts)
        return {name: "min" if name == "mr" else "max" for name in names}

    def _checked(self, knowledge: Knowledge, graph: Graph) -> Graph:
        """Returns the facts to rank, and reports what could mislead in them."""
        if unseen := knowledge.count_unseen(graph.ids):
            report(
                f"{unseen:,} of the {len(graph):,} facts of {graph.name} have an entity "
                "or relation with no training fact. They are ranked with the rest."
            )
        if 0 < (trained_on := knowledge.count_trained_on(graph.ids)) < len(graph):
            report(
                f"{trained_on:,} of the {len(graph):,} facts of {graph.name} are "
                "training facts too, which flatters the metrics."
            )
        return graph

    def _filter(self, knowledge: Knowledge, filtered: bool) -> FactIndex | None:
        return knowledge.filter_for(self.graph) if filtered else None

    def ranks(self, kernels: Scoring, progress: Callable[[int], None] | None = None) -> np.ndarray:
        """Returns the tail ranks and the head ranks, shaped (2, facts)."""
        return rank_triples(kernels, self.graph.ids, self._candidates, self._known, progress)

    def evaluate(
        self, kernels: Scoring, model: object, callbacks: Any, verbose: Any
    ) -> dict[str, float]:
        """Returns the metrics, and tells Keras's callbacks and progress bar as it goes."""
        if not isinstance(callbacks, keras.callbacks.CallbackList):
            callbacks = keras.callbacks.CallbackList(
                callbacks,
                add_progbar=verbose != 0,
                model=model,
                verbose=verbose,
                epochs=1,
                steps=2 * len(self.graph),
            )
        callbacks.on_test_begin()
        ranks = self.ranks(kernels, lambda done: callbacks.on_test_batch_end(done - 1))
        logs = summarize(ranks, self.cut_name, self.cuts)
        callbacks.on_test_end(logs)
        return logs


def score_triples(kernels: Scoring, knowledge: Knowledge, triples: Any, side: str) -> np.ndarray:
    return kernels.scores(Queries.of(knowledge.encode(triples), is_backward(side)))


def is_backward(side: str) -> bool:
    if side not in ("head", "tail"):
        raise ValueError(f'`side` must be "head" or "tail". Received: {side!r}')
    return side == "head"


def top_answers(
    kernels: Scoring,
    knowledge: Knowledge,
    slots: tuple[Any, Any, Any],
    k: int,
    candidates: Any,
    exclude_known: bool,
) -> pd.DataFrame:
    """Fills the one of (head, relation, tail) that is None."""
    k = positive_int("k", k)
    given = [role for role, labels in zip(ROLES, slots, strict=True) if labels is not None]
    if len(given) != 2:
        raise ValueError(f"Give exactly two of head, relation and tail. Received: {given}")
    open_slot = next(i for i, labels in enumerate(slots) if labels is None)
    vocabularies = knowledge.by_column()
    columns = [
        np.zeros(1, np.int32) if labels is None else label_ids(vocabulary, labels)
        for vocabulary, labels in zip(vocabularies, slots, strict=True)
    ]
    if len({len(column) for column in columns} - {1}) > 1:
        sizes = [len(column) for i, column in enumerate(columns) if i != open_slot]
        raise ValueError(
            f"`{given[0]}` and `{given[1]}` must be lists of one length, or one a single label. "
            f"Received: lengths {sizes}"
        )
    triples = np.stack(np.broadcast_arrays(*columns), axis=1)

    if exclude_known and knowledge.withheld:
        report("The model was saved without its facts, so they are not hidden among the answers.")
    search = best_relations if open_slot == 1 else best_entities
    found = search(
        kernels,
        Queries.of(triples, backward=open_slot == 0),
        k,
        candidate_ids(vocabularies[open_slot], candidates),
        knowledge.training_index() if exclude_known else None,
    )
    triples = triples[found.queries]
    triples[:, open_slot] = found.ids
    return knowledge.graph(triples).frame_with(score=found.scores, rank=found.positions)


def label_ids(vocabulary: Vocabulary, labels: Any) -> np.ndarray:
    """Returns the ids of one label or of several."""
    if isinstance(labels, str) and (ids := vocabulary.find([labels]))[0] >= 0:
        return ids  # Without pandas, which would take a tenth of a `top_k`.
    return vocabulary.encode(list(labels) if pd.api.types.is_list_like(labels) else [labels])


def candidate_ids(vocabulary: Vocabulary, labels: Any) -> np.ndarray:
    if labels is None:
        return np.arange(len(vocabulary), dtype=np.int32)
    ids = np.unique(label_ids(vocabulary, labels))
    if not len(ids):
        raise ValueError("`candidates` is empty. Leave it out to rank among all.")
    return ids
