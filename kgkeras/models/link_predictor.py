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
from kgkeras.calibration import Calibration
from kgkeras.data import read_descriptions, read_triples
from kgkeras.data.knowledge import Knowledge
from kgkeras.data.texts import Texts
from kgkeras.data.triples import NO_TRIPLES
from kgkeras.data.vocabulary import Label
from kgkeras.errors import whole_number
from kgkeras.evaluation.labelled import label_ids, vectors_of
from kgkeras.evaluation.ranking import MODES
from kgkeras.layers import ComplExLayer, EmbeddingTable, ScoringLayer, TextEncoder
from kgkeras.layers.scoring.trial import build_and_try
from kgkeras.layers.triple_scorer import TripleScorer
from kgkeras.models import contest, defaults, extension, storage, text_defaults
from kgkeras.models.described import DescribedModel
from kgkeras.models.settings import TEXT_SETTINGS, Settings
from kgkeras.training.row_optimizer import unbuilt_copy


class _SavedSizes(NamedTuple):
    """Stands for the graph while a model loads, as Keras reads the labels last."""

    entities: int
    relations: int


@keras.saving.register_keras_serializable("kgkeras")
class LinkPredictor(DescribedModel):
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
        descriptions: a text for each entity, or for some, in any form that `read_descriptions`
            takes. With them, `extend` can add entities that have only a text.
        encoder: a `TextEncoder`. The default is a frozen MiniLM, which is downloaded once.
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
        *,
        descriptions: Any = None,
        encoder: TextEncoder | None = None,
        **kwargs: Any,
    ) -> None:
        if not isinstance(scorer, ScoringLayer | None):
            raise TypeError(
                f"`scorer` must be a layer such as kg.layers.TransELayer(). Received: {scorer!r}"
            )
        if not isinstance(encoder, TextEncoder | None):
            raise TypeError(
                "`encoder` must be a layer such as kg.layers.DescriptionEncoder(), or a subclass "
                f"of kg.layers.WordEncoder. Received: {encoder!r}"
            )
        seed = whole_number("seed", seed)
        names = {field.name for field in dataclasses.fields(Settings)}
        chosen = {name: kwargs.pop(name) for name in names & kwargs.keys()}
        if isinstance(graph, _SavedSizes):
            assert scorer is not None
            assert dim is not None
            build_and_try(scorer, dim, bool(reciprocal))
            knowledge, texts, sizes, settings = None, None, graph, Settings(**chosen)
        else:
            graph = read_triples(graph)
            if not len(graph):
                raise ValueError(f"There are no facts in {graph.name}.")
            knowledge = Knowledge(graph)
            sizes = _SavedSizes(len(knowledge.entities), len(knowledge.relations))
            valid = graph.with_ids(NO_TRIPLES)
            if validation_data is not None:
                valid = knowledge.align(read_triples(validation_data))
            of_texts = {name: chosen.pop(name) for name in TEXT_SETTINGS & chosen.keys()}
            texts, encoder = text_defaults.prepare(knowledge, descriptions, encoder, of_texts, seed)
            if scorer is None:
                given = {"reciprocal": reciprocal, "seed": seed, **chosen}
                given |= {} if dim is None else {"dim": dim}
                chosen |= contest.winner(LinkPredictor, graph, valid, given)
                scorer = chosen.pop("scorer", None) or ComplExLayer()
            dim, settings, loss = defaults.complete(
                graph, valid, scorer, dim, bool(reciprocal), chosen | of_texts
            )
            if encoder:
                settings = text_defaults.complete(settings, scorer, encoder, graph)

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
        fusion = text_defaults.fusion_for(network, encoder, settings, seed) if encoder else None
        super().__init__(network, fusion, knowledge, texts, settings, seed, **kwargs)
        if knowledge is not None:
            self._softmax_l2 = None if "l2" in chosen else settings.l2
            if fusion:
                fusion.text_weight.assign(text_defaults.text_weight(settings, graph, valid))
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
        return self._score_with_texts(self.fusion, ids) if self.fusion else self.network(ids)

    def embeddings(
        self, labels: Any = None, kind: str = "entity", view: str | None = None
    ) -> pd.DataFrame:
        """Returns vectors, one a row, indexed by label.

        Args:
            labels: one label or several. By default, all.
            kind: `"entity"` or `"relation"`.
            view: in a model with texts, `"facts"` or `"text"`. The default is the view in which
                entities with and without facts can be compared.
        """
        return vectors_of(self._scoring(), self.knowledge, labels, kind, view)

    def extend(self, *, descriptions: Any) -> "LinkPredictor":
        """Returns a model that also knows new entities by their texts. Nothing is retrained.

        ```python
        more = model.extend(descriptions={"Ghent": "a port city in Belgium"})
        more.top_k(head="Ghent", relation="part_of")
        ```

        This model stays as it is. The new one gives the old entities the same scores, unless
        one gets its first text. It can be trained on, and needs its own `calibrate`.

        Args:
            descriptions: in any form that `read_descriptions` takes. Texts that the model
                already has may be among them.
        """
        texts, encoder = self._required_texts(), self.encoder
        assert encoder is not None
        backend.sync(self)
        knowledge, texts, places = extension.with_descriptions(
            self.knowledge, texts, read_descriptions(descriptions), encoder.prepare
        )
        model = type(self)(
            _SavedSizes(len(knowledge.entities), len(knowledge.relations)),
            extension.cloned(self.scorer),
            self.entity_table.dim,
            self.network.reciprocal,
            self.seed,
            encoder=extension.cloned(encoder) if encoder.learning_rates() else encoder,
            **vars(self.settings),
        )
        model._knowledge, model._texts = knowledge, texts
        extension.carry_over(self.weights, model.weights, places)
        if self.compiled:
            model.compile(unbuilt_copy(self.optimizer), self.loss)
            extension.carry_over(self.optimizer.variables, model.optimizer.variables, places)
        return model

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
        if self._texts:
            self._texts.save(Path(folder))
        if self.calibration:
            self.calibration.save(Path(folder))

    def load_assets(self, folder: str | None) -> None:
        if folder is None:
            raise ValueError("The file is damaged: it holds no labels.")
        knowledge = Knowledge.load(Path(folder))
        if (len(knowledge.entities), len(knowledge.relations)) != self._sizes():
            raise ValueError("The file is damaged: its labels do not match its weights.")
        self._knowledge = knowledge
        if self.fusion:
            self._texts = Texts.load(Path(folder), len(knowledge.entities))
            self._text_kernels = None
        self.calibration = Calibration.load(Path(folder), knowledge)

    def get_config(self) -> dict[str, Any]:
        return {
            "format_version": storage.FORMAT_VERSION,
            "name": self.name,
            "trainable": self.trainable,
            "sizes": self._sizes()._asdict(),
            "scorer": keras.saving.serialize_keras_object(self.scorer),
            "encoder": keras.saving.serialize_keras_object(self.encoder),
            "dim": self.entity_table.dim,
            "reciprocal": self.network.reciprocal,
            "seed": self.seed,
            **self.settings.get_config(),
        }

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> "LinkPredictor":
        config = dict(config)
        storage.check_format(config.pop("format_version", None))
        for name in config.keys() & {"scorer", "encoder", "initializer", "relation_initializer"}:
            config[name] = keras.saving.deserialize_keras_object(config[name], custom_objects)
        return cls(_SavedSizes(**config.pop("sizes")), **config)

    def _sizes(self) -> _SavedSizes:
        network = self.network
        return _SavedSizes(
            network.entities.rows, network.relations.rows // (1 + network.reciprocal)
        )
