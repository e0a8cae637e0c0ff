"""The link-prediction model."""

import dataclasses
import os
from pathlib import Path
from typing import Any, NamedTuple

import keras
import numpy as np
import pandas as pd

from kgkeras.backend import Tensor
from kgkeras.calibration import Calibration
from kgkeras.data import read_triples
from kgkeras.data.knowledge import Knowledge
from kgkeras.data.triples import NO_TRIPLES
from kgkeras.data.vocabulary import Label
from kgkeras.errors import whole_number
from kgkeras.evaluation.labelled import label_ids, vectors_of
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

    def embeddings(self, labels: Any = None, kind: str = "entity") -> pd.DataFrame:
        """Returns vectors, one a row, indexed by label.

        Args:
            labels: one label or several. By default, all.
            kind: `"entity"` or `"relation"`.
        """
        return vectors_of(self._scoring(), self.knowledge, labels, kind)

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
        if self.calibration:
            self.calibration.save(Path(folder))

    def load_assets(self, folder: str | None) -> None:
        if folder is None:
            raise ValueError("The file is damaged: it holds no labels.")
        knowledge = Knowledge.load(Path(folder))
        if (len(knowledge.entities), len(knowledge.relations)) != self._sizes():
            raise ValueError("The file is damaged: its labels do not match its weights.")
        self._knowledge = knowledge
        self.calibration = Calibration.load(Path(folder), knowledge)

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
