"""The link-prediction model."""

import dataclasses
import os
from pathlib import Path
from typing import Any, NamedTuple

import keras
import numpy as np
import pandas as pd

from kgkeras import backend
from kgkeras.backend import Tensor
from kgkeras.data import read_triples
from kgkeras.data.knowledge import Knowledge
from kgkeras.data.triples import NO_TRIPLES
from kgkeras.data.vocabulary import Label
from kgkeras.errors import whole_number
from kgkeras.evaluation.kernels import Kernels
from kgkeras.evaluation.labelled import (
    RankingTask,
    label_ids,
    score_triples,
    top_answers,
    vectors_of,
)
from kgkeras.evaluation.ranking import MODES
from kgkeras.layers import ComplExLayer, EmbeddingTable, ScoringLayer
from kgkeras.layers.scoring.trial import build_and_try
from kgkeras.layers.triple_scorer import TripleScorer
from kgkeras.models import contest, defaults, storage
from kgkeras.models.settings import Settings
from kgkeras.models.trainable import TrainableModel


class _SavedSizes(NamedTuple):
    """Stands for the graph while a model loads, as Keras reads the labels last."""

    entities: int
    relations: int


@keras.saving.register_keras_serializable("kgkeras")
class LinkPredictor(TrainableModel):
    """Learns a vector per entity and relation, and predicts missing links. It comes compiled.

    ```python
    train, valid, test = kg.datasets.load("sample")
    model = kg.models.LinkPredictor(train)
    model.fit(train, validation_data=valid)
    model.evaluate(test, return_dict=True)
    model.top_k(head="Paris", relation="part_of", exclude_known=False)
    ```

    Whatever you leave out is chosen from the graph's statistics. `describe` says what.

    Args:
        graph: the training facts, in any form that `read_triples` takes.
        scorer: a `ScoringLayer`. The default is ComplEx.
        dim: the number of real numbers in an entity's vector.
        reciprocal: whether head queries get relation vectors of their own.
        seed: chooses the first weights and the default sampler's batches.
        validation_data: facts like those that you want to predict. They inform the defaults,
            and are not trained on. On a small graph, with no `scorer`, they judge four short
            trial runs, which take some seconds each.
        **kwargs: the fields of `Settings`, and the arguments of `keras.Model`.
    """

    def __init__(
        self,
        graph: Any,
        scorer: ScoringLayer | None = None,
        dim: int | None = None,
        reciprocal: bool = True,
        seed: int = 0,
        validation_data: Any = None,
        **kwargs: Any,
    ) -> None:
        if not isinstance(scorer, ScoringLayer | None):
            raise TypeError(
                f"`scorer` must be a layer such as kg.layers.TransELayer(). Received: {scorer!r}"
            )
        seed = whole_number("seed", seed)
        names = {field.name for field in dataclasses.fields(Settings)}
        chosen = {name: kwargs.pop(name) for name in names & kwargs.keys()}
        if isinstance(graph, _SavedSizes):
            assert scorer is not None
            assert dim is not None
            build_and_try(scorer, dim, bool(reciprocal))
            knowledge, sizes, settings = None, graph, Settings(**chosen)
        else:
            graph = read_triples(graph)
            if not len(graph):
                raise ValueError(f"There are no facts in {graph.name}.")
            knowledge = Knowledge(graph)
            sizes = _SavedSizes(len(knowledge.entities), len(knowledge.relations))
            valid = graph.with_ids(NO_TRIPLES)
            if validation_data is not None:
                valid = knowledge.align(read_triples(validation_data))
            if scorer is None:
                given = {"reciprocal": reciprocal, "seed": seed, **chosen}
                given |= {} if dim is None else {"dim": dim}
                chosen |= contest.winner(LinkPredictor, graph, valid, given)
                scorer = chosen.pop("scorer", None) or ComplExLayer()
            dim, settings, loss = defaults.complete(
                graph, valid, scorer, dim, bool(reciprocal), chosen
            )

        first, second = settings.initializers(seed)
        entities = EmbeddingTable(
            sizes.entities, dim, first, settings.unit_norm, name="entities", dtype="float32"
        )
        relations = EmbeddingTable(
            sizes.relations * (2 if reciprocal else 1),
            scorer.relation_width(dim),
            second,
            name="relations",
            dtype="float32",
        )
        network = TripleScorer(entities, relations, scorer, bool(reciprocal), dtype="float32")
        super().__init__(network, knowledge, settings, seed, **kwargs)
        if knowledge is not None:
            self._softmax_l2 = None if "l2" in chosen else settings.l2
            self.compile(loss=loss)

    @property
    def entities(self) -> list[Label]:
        """The entities' labels, in the order of the rows of `entity_table`."""
        return self.knowledge.entities.labels

    @property
    def relations(self) -> list[Label]:
        """The relations' labels."""
        return self.knowledge.relations.labels

    @property
    def entity_table(self) -> EmbeddingTable:
        """The layer that holds the entities' vectors, to use in a model of your own."""
        return self.network.entities

    @property
    def scorer(self) -> ScoringLayer:
        return self.network.scorer

    @property
    def metrics_names(self) -> list[str]:
        return list(MODES)

    def entity_ids(self, labels: Any) -> np.ndarray:
        """Returns the rows of `entity_table` for some labels."""
        return label_ids(self.knowledge.entities, labels)

    def call(self, ids: Tensor) -> Tensor:
        """Scores (..., 3) positions in `entities`, `relations` and `entities`."""
        return self.network(ids)

    def evaluate(
        self,
        x: Any,
        *,
        return_dict: bool = False,
        verbose: Any = "auto",
        callbacks: Any = None,
        filtered: bool = True,
        candidates: Any = None,
        skip_unknown: bool = False,
        **kwargs: Any,
    ) -> Any:
        """Returns `mrr`, `mr`, `hits_at_1`, `hits_at_3` and `hits_at_10` over both sides.

        Args:
            x: the facts to rank.
            return_dict: whether to return a dict, or a list in that order.
            verbose: as in Keras.
            callbacks: as in Keras.
            filtered: as in `rank`.
            candidates: as in `rank`.
            skip_unknown: as in `rank`.
            **kwargs: `batch_size` is accepted and has no effect.
        """
        if self._validation and kwargs.get("_use_cached_eval_dataset"):  # Called by `fit`.
            task = self._validation
        elif unknown := kwargs.keys() - {"batch_size"}:
            raise TypeError(f"`evaluate` has no argument {sorted(unknown)}.")
        else:
            task = RankingTask(self.knowledge, x, filtered, candidates, skip_unknown)
        logs = task.evaluate(self._current_kernels(), self, callbacks, verbose)
        return logs if return_dict else list(logs.values())

    def rank(
        self,
        triples: Any,
        filtered: bool = True,
        candidates: Any = None,
        skip_unknown: bool = False,
    ) -> pd.DataFrame:
        """Returns each distinct fact with its `head_rank` and `tail_rank`. 1 is the best.

        A tie gets the mean of the best and the worst rank.

        Args:
            triples: the facts to rank.
            filtered: whether rivals that make a known fact, of any split, are left out.
            candidates: the labels of the rivals. The true answer competes whether or not it
                is among them.
            skip_unknown: whether facts with a label that the model lacks are skipped, with a
                warning that counts them. By default they are an error.
        """
        task = RankingTask(self.knowledge, triples, filtered, candidates, skip_unknown)
        tail_ranks, head_ranks = task.ranks(self._current_kernels())
        return task.graph.to_frame().assign(head_rank=head_ranks, tail_rank=tail_ranks)

    def predict(
        self, x: Any, batch_size: int | None = None, verbose: Any = 0, side: str = "tail"
    ) -> np.ndarray:
        """Returns one score per row of triples, in order. Higher is more plausible.

        Args:
            x: triples in any form that `read_triples` takes.
            batch_size: accepted as in Keras, with no effect.
            verbose: the same.
            side: with reciprocal relations a triple has two scores. `"tail"` gives the one by
                which tails are ranked, and `"head"` the one by which heads are.
        """
        return score_triples(self._current_kernels(), self.knowledge, x, side)

    def top_k(
        self,
        head: Any = None,
        relation: Any = None,
        tail: Any = None,
        k: int = 10,
        candidates: Any = None,
        exclude_known: bool = True,
    ) -> pd.DataFrame:
        """Fills the slot that is left out with its k best answers.

        Args:
            head: a label, or a list of labels for a batch of queries.
            relation: the same.
            tail: the same.
            k: the most answers for each query.
            candidates: the labels to choose from. By default, all.
            exclude_known: whether training facts are hidden.

        Returns:
            The columns `head`, `relation`, `tail`, `score` and `rank`, query by query.
        """
        slots = (head, relation, tail)
        kernels = self._current_kernels()
        return top_answers(kernels, self.knowledge, slots, k, candidates, exclude_known)

    def embeddings(self, labels: Any = None, kind: str = "entity") -> pd.DataFrame:
        """Returns vectors, one a row, indexed by label.

        Args:
            labels: one label or several. By default, all.
            kind: `"entity"` or `"relation"`.
        """
        return vectors_of(self._current_kernels(), self.knowledge, labels, kind)

    def save(
        self, filepath: Any, overwrite: bool = True, zipped: Any = None, **kwargs: Any
    ) -> None:
        """Writes one `.keras` file. If that fails, an earlier file of that name stays whole."""
        if not str(filepath).endswith(".keras") or zipped is False:
            raise ValueError(f"A model is saved as one .keras file. Received: {filepath}")
        if not overwrite and os.path.exists(filepath):
            raise FileExistsError(f"{filepath} exists, and overwrite is False.")
        with storage.replacing(filepath) as draft:
            super().save(draft, **kwargs)

    def save_assets(self, folder: str) -> None:
        self.knowledge.save(Path(folder))

    def load_assets(self, folder: str | None) -> None:
        if folder is None:
            raise ValueError("The file is damaged: it holds no labels.")
        knowledge = Knowledge.load(Path(folder))
        if (len(knowledge.entities), len(knowledge.relations)) != self._sizes():
            raise ValueError("The file is damaged: its labels do not match its weights.")
        self._knowledge = knowledge

    def get_config(self) -> dict[str, Any]:
        return {
            "format_version": storage.FORMAT_VERSION,
            "name": self.name,
            "trainable": self.trainable,
            "sizes": self._sizes()._asdict(),
            "scorer": keras.saving.serialize_keras_object(self.scorer),
            "dim": self.entity_table.dim,
            "reciprocal": self.network.reciprocal,
            "seed": self.seed,
            **self.settings.get_config(),
        }

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> "LinkPredictor":
        config = dict(config)
        storage.check_format(config.pop("format_version", None))
        for name in config.keys() & {"scorer", "initializer", "relation_initializer"}:
            config[name] = keras.saving.deserialize_keras_object(config[name], custom_objects)
        return cls(_SavedSizes(**config.pop("sizes")), **config)

    def _sizes(self) -> _SavedSizes:
        network = self.network
        return _SavedSizes(
            network.entities.rows, network.relations.rows // (1 + network.reciprocal)
        )

    def _current_kernels(self) -> Kernels:
        backend.sync(self)
        return self._kernels
