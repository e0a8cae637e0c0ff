"""The labels and facts that a model keeps beside its weights."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from kgkeras.data.fact_index import FactIndex
from kgkeras.data.graph import Graph
from kgkeras.data.queries import Queries
from kgkeras.data.read import read_columns, source_name
from kgkeras.data.triples import NO_TRIPLES, degrees, difference, union
from kgkeras.data.vocabulary import Vocabulary
from kgkeras.errors import UnknownLabelError, report

Masks = tuple[np.ndarray, np.ndarray]
_MASKS = ("newcomers", "withheld")


class Knowledge:
    """A model's labels, the facts that it was trained on, and those that were held out.

    Other graphs are matched to it by label, so ids cannot shift between files.

    Attributes:
        newcomers: masks of the entities and relations that had no training fact before the
            last `extend`.
        withheld: in a model that was saved without its facts, masks of the entities and
            relations that they mentioned.
    """

    def __init__(self, graph: Graph) -> None:
        self.entities = graph.entity_vocabulary
        self.relations = graph.relation_vocabulary
        self.training = graph.ids
        self.held_out = union(NO_TRIPLES, *graph.siblings)
        self.newcomers: Masks | None = None
        self.withheld: Masks | None = None
        self._training_index: FactIndex | None = None
        self._degrees: np.ndarray | None = None

    def graph(self, ids: np.ndarray) -> Graph:
        return Graph(ids, self.entities, self.relations)

    def encode(self, triples: Any) -> np.ndarray:
        """Returns the ids of every row of any source of triples, repeats included."""
        if isinstance(triples, Graph):
            return self.align(triples).ids
        name = source_name(triples)
        columns = zip(self.by_column(), read_columns(triples), strict=True)
        return np.stack([known.encode(column, name) for known, column in columns], axis=1)

    def align(self, graph: Graph, skip_unknown: bool = False) -> Graph:
        """Returns the graph with the model's ids."""
        if self.shares_ids(graph):
            return graph
        entities, relations = self.id_maps(graph)

        def convert(ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            new = np.stack([entities[ids[:, 0]], relations[ids[:, 1]], entities[ids[:, 2]]], 1)
            return new, new.min(axis=1) >= 0

        ids, known = convert(graph.ids)
        if not known.all():
            row, column = np.argwhere(ids < 0)[0]
            label = (graph.relations if column == 1 else graph.entities)[graph.ids[row, column]]
            example = self.by_column()[column].describe_unknown(label, f" in {graph.name}")
            count = f"{len(graph) - known.sum():,} of {len(graph):,} facts"
            if not skip_unknown:
                extent = f" The model lacks a label of {count}." if len(graph) > 1 else ""
                raise UnknownLabelError(example + extent)
            report(f"Skipped {count} for labels that the model lacks. {example}")
        siblings = [new[kept] for new, kept in map(convert, graph.siblings)]
        weights = None if graph.weights is None else graph.weights[known]
        return Graph(ids[known], self.entities, self.relations, siblings, graph.name, weights)

    def shares_ids(self, graph: Graph) -> bool:
        return graph.entity_vocabulary is self.entities and (
            graph.relation_vocabulary is self.relations
        )

    def require_same_labels(self, graph: Graph) -> None:
        """Refuses the graph of a sampler that would number the labels in another way."""
        theirs = graph.entity_vocabulary, graph.relation_vocabulary
        if (self.entities, self.relations) != theirs:
            raise ValueError(
                "The sampler's graph must have just the model's entities and relations. Make it "
                "from the graph that the model was built on."
            )

    def id_maps(self, graph: Graph) -> tuple[np.ndarray, np.ndarray]:
        """Returns the model's id for each of a graph's entities and relations, or -1."""
        return self.entities.find(graph.entities), self.relations.find(graph.relations)

    def add_training(self, graph: Graph) -> None:
        ids = self.align(graph).ids
        if ids is not self.training and len(new := difference(ids, self.training)):
            self.training = np.concatenate([self.training, new])
            self._training_index = self._degrees = None

    def untrained_on(self, graph: Graph) -> "Knowledge":
        """Returns a copy in which an aligned graph's facts are no training facts."""
        rest = difference(self.training, graph.ids)
        return Knowledge(Graph(rest, self.entities, self.relations, [self.held_out]))

    def add_held_out(self, graph: Graph) -> None:
        self.held_out = union(self.held_out, self.align(graph).ids)

    def without_facts(self) -> "Knowledge":
        bare = Knowledge(self.graph(NO_TRIPLES))
        bare.withheld = self.mentioned()
        return bare

    def require_facts(self, purpose: str, advice: str = "Use a model that has them.") -> None:
        if self.withheld:
            raise ValueError(
                f"The model was saved without its facts and texts, which {purpose} needs. {advice}"
            )

    def mentioned(self) -> Masks:
        """Marks the entities and the relations that have a training fact."""
        if self.withheld:
            return self.withheld
        entities, relations = (np.zeros(len(labels), bool) for labels in self.by_column()[:2])
        for seen, column in zip((entities, relations, entities), self.training.T, strict=True):
            seen[column] = True
        return entities, relations

    def rehearsed(self, held_out: np.ndarray) -> np.ndarray:
        """Returns the training facts that have nothing of the last `extend`, less some others."""
        assert self.newcomers is not None
        ids, (entities, relations) = self.training, self.newcomers
        is_new = entities[ids[:, ::2]].any(axis=1) | relations[ids[:, 1]]
        return difference(ids[~is_new], held_out)

    def training_index(self) -> FactIndex:
        if self._training_index is None:
            self._training_index = self.index(self.training)
        return self._training_index

    def training_degrees(self) -> np.ndarray:
        if self._degrees is None:
            self._degrees = degrees(self.training, len(self.entities))
            self._degrees += self.withheld[0] if self.withheld else 0
        return self._degrees

    def index(
        self, triples: np.ndarray | list[np.ndarray], asked: Queries | None = None
    ) -> FactIndex:
        return FactIndex(triples, len(self.entities), len(self.relations), asked)

    def filter_for(self, graph: Graph) -> FactIndex:
        """Indexes every known fact that could be a rival when an aligned graph is ranked."""
        if not any(map(len, graph.siblings)):
            advice = "Pass a split that knows its training split, or filtered=False."
            self.require_facts("filtered ranking", advice)
        known = [self.training, self.held_out, graph.ids, *graph.siblings]
        return self.index(known, Queries.both_ways(graph.ids))

    def count_unseen(self, ids: np.ndarray) -> int:
        """Counts the triples with an entity or relation that no training fact mentions."""
        entities, relations = self.mentioned()
        return int((~(entities[ids[:, ::2]].all(axis=1) & relations[ids[:, 1]])).sum())

    def trained_on(self, ids: np.ndarray) -> np.ndarray:
        """Marks the triples that are training facts."""
        queries = Queries.of(ids, backward=False)
        return self.index(self.training, queries).contains(queries)

    def count_trained_on(self, ids: np.ndarray) -> int:
        return int(self.trained_on(ids).sum())

    def save(self, folder: Path) -> None:
        labels = {"entities": self.entities.labels, "relations": self.relations.labels}
        (folder / "labels.json").write_text(json.dumps(labels), encoding="ascii")
        np.save(folder / "training.npy", self.training, allow_pickle=False)
        np.save(folder / "held_out.npy", self.held_out, allow_pickle=False)
        for name in _MASKS:
            if masks := getattr(self, name):
                np.save(folder / f"{name}.npy", np.concatenate(masks), allow_pickle=False)

    @classmethod
    def load(cls, folder: Path) -> "Knowledge":
        labels = json.loads((folder / "labels.json").read_text(encoding="ascii"))
        entities = Vocabulary(labels["entities"], "entity")
        relations = Vocabulary(labels["relations"], "relation")
        if (entities.labels, relations.labels) != (labels["entities"], labels["relations"]):
            raise ValueError("labels.json has repeated or reordered labels.")
        sizes = (len(entities), len(relations), len(entities))

        def facts(name: str) -> np.ndarray:
            ids = np.load(folder / name, allow_pickle=False)
            if ids.dtype != np.int32 or ids.shape[1:] != (3,) or ((ids < 0) | (ids >= sizes)).any():
                raise ValueError(f"{name} holds facts that do not match labels.json.")
            return ids

        loaded = cls(Graph(facts("training.npy"), entities, relations, [facts("held_out.npy")]))
        for name in _MASKS:
            if (folder / f"{name}.npy").exists():
                marks = np.load(folder / f"{name}.npy", allow_pickle=False)
                if marks.dtype != bool or marks.shape != (len(entities) + len(relations),):
                    raise ValueError(f"{name}.npy does not match labels.json.")
                setattr(loaded, name, (marks[: len(entities)], marks[len(entities) :]))
        return loaded

    def by_column(self) -> tuple[Vocabulary, Vocabulary, Vocabulary]:
        return self.entities, self.relations, self.entities
