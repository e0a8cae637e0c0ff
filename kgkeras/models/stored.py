"""Making a model again from its parts: in `extend`, and from a file."""

import os
from pathlib import Path
from typing import Any, NamedTuple, Self

import keras

from kgkeras import backend, limits
from kgkeras.atomic import replacing
from kgkeras.backend import sharding
from kgkeras.data import Graph, read_descriptions, read_triples
from kgkeras.data.knowledge import Knowledge
from kgkeras.data.texts import Texts
from kgkeras.layers import EmbeddingTable, ScoringLayer
from kgkeras.layers.triple_scorer import TripleScorer
from kgkeras.models import capacity, extension, seal, storage
from kgkeras.models.newcomers import start_from_neighbours
from kgkeras.models.settings import Settings
from kgkeras.models.vectors import VectorModel
from kgkeras.training.row_optimizer import unbuilt_copy

_OBJECTS = {"scorer", "encoder", "initializer", "relation_initializer", "link_loss"}


class SavedSizes(NamedTuple):
    """Stands for the graph while a model loads, as Keras reads the labels last."""

    entities: int
    relations: int

    @classmethod
    def of(cls, graph: Graph) -> Self:
        if not len(graph):
            raise ValueError(f"There are no facts in {graph.name}.")
        return cls(len(graph.entity_vocabulary), len(graph.relation_vocabulary))

    def network(
        self, scorer: ScoringLayer, dim: int, reciprocal: bool, settings: Settings, seed: int
    ) -> TripleScorer:
        """Makes tables of these sizes."""
        limits.check_ids(max(self), "The model")
        shape = self.relations * (2 if reciprocal else 1), scorer.relation_width(dim)
        capacity.check_tables((self.entities, dim), shape, settings.table_dtype)
        first, second = self.initializers(settings, seed)
        storing = settings.unit_norm, settings.table_dtype, True
        entities = EmbeddingTable(
            self.entities, dim, first, *storing, name="entities", dtype="float32"
        )
        relations = EmbeddingTable(*shape, second, name="relations", dtype="float32")
        return TripleScorer(entities, relations, scorer, reciprocal, dtype="float32")

    def initializers(self, settings: Settings, seed: int) -> list[Any]:
        return settings.initializers(seed)


class _SizesInAFile(SavedSizes):
    def initializers(self, settings: Settings, seed: int) -> list[Any]:
        """The file replaces every row, and drawing a large table takes as long as reading it."""
        return ["zeros", "zeros"]


class StoredModel(VectorModel):
    """A subclass takes `SavedSizes` for its graph, along with its own `_arguments`."""

    _HAS_RELATIONS = True
    _withholding = False
    _config_checksum: int | None = None

    def extend(self, triples: Any = None, descriptions: Any = None) -> Self:
        """Returns a model that also knows new entities and relations. Nothing is retrained.

        ```python
        more = model.extend([("Ghent", "part_of", "Belgium")])
        more.fit([("Ghent", "part_of", "Belgium")], freeze_old=True)
        model.extend(descriptions={"Ghent": "a port city in Belgium"}).similar("Ghent")
        ```

        This model stays as it is. The new one gives the old entities the same scores, unless
        one gets its first fact or its first text. A link predictor needs a new `calibrate`.

        Args:
            triples: new training facts, in any form that `read_triples` takes. A new entity's
                vector starts from its neighbours', and a new relation's at random.
            descriptions: for a model with texts, in any form that `read_descriptions` takes.
                Texts that it already has may be among them.
        """
        if triples is None and descriptions is None:
            raise ValueError("Give `triples`, `descriptions` or both.")
        self.knowledge.require_facts("`extend`")
        if descriptions is not None:
            self._required_texts()
        backend.sync(self)
        graph = None if triples is None else read_triples(triples)
        given = {} if descriptions is None else read_descriptions(descriptions)
        knowledge, places = extension.grown(self.knowledge, graph, given)
        arguments, texts = self._arguments(), None
        if self.encoder:
            more = knowledge, places[0], given, self.encoder.prepare
            texts = extension.more_texts(self._required_texts(), *more)
            if self.encoder.learning_rates():
                arguments["encoder"] = extension.cloned(self.encoder)
        arguments["scorer"] = extension.cloned(self.network.scorer)
        sizes = SavedSizes(len(knowledge.entities), len(knowledge.relations))
        model = self._empty(sizes, arguments)
        model._knowledge, model._texts = knowledge, texts
        if self.compiled:
            model.compile(unbuilt_copy(self.optimizer), self.loss)
        extension.carry_over(self, model, *places)
        if graph is not None:
            facts = knowledge.align(graph).ids
            start_from_neighbours(model.network, knowledge, facts, self._HAS_RELATIONS)
        return model

    def save(
        self,
        filepath: Any,
        overwrite: bool = True,
        zipped: Any = None,
        *,
        include_facts: bool = True,
        **kwargs: Any,
    ) -> None:
        """Writes one `.keras` file. If that fails, an earlier file of that name stays whole.

        Args:
            filepath: a name that ends in `.keras`.
            overwrite: whether an earlier file may be replaced.
            zipped: as in Keras, but it cannot be False.
            include_facts: whether the file holds the known facts and the texts. Without them the
                model gives the same scores, but cannot hide known facts or learn more.
            **kwargs: passed to `keras.Model.save`.
        """
        if not str(filepath).endswith(".keras") or zipped is False:
            raise ValueError(f"A model is saved as one .keras file. Received: {filepath}")
        if not overwrite and os.path.exists(filepath):
            raise FileExistsError(f"{filepath} exists, and overwrite is False.")
        with replacing(filepath) as draft:
            folder = draft.with_name("members")
            self._withholding = not include_facts
            try:
                super().save(folder, zipped=False, **kwargs)
            finally:
                self._withholding = False
            seal.write(folder)
            storage.pack(folder, draft)

    def save_weights(self, filepath: Any, *args: Any, **kwargs: Any) -> None:
        if sharding.processes() == 1:
            super().save_weights(filepath, *args, **kwargs)
        else:
            with replacing(filepath) as draft:
                super().save_weights(draft)

    def save_assets(self, folder: str) -> None:
        knowledge, texts = self.knowledge, self._texts
        if self._withholding:
            knowledge = knowledge.without_facts()
            texts = texts and texts.withheld(self._text_store().encoded())
        knowledge.save(Path(folder))
        if texts:
            texts.save(Path(folder))

    def load_assets(self, folder: str | None) -> None:
        if folder is None:
            raise ValueError("The file is damaged: it holds no labels.")
        seal.check(Path(folder), self._config_checksum)
        knowledge = Knowledge.load(Path(folder))
        if (len(knowledge.entities), len(knowledge.relations)) != self._sizes():
            raise ValueError("The file is damaged: its labels do not match its weights.")
        self._knowledge = knowledge
        if self.fusion:
            self._texts = Texts.load(Path(folder), len(knowledge.entities))
            self._store = None

    def get_config(self) -> dict[str, Any]:
        return {
            "format_version": storage.FORMAT_VERSION,
            "name": self.name,
            "trainable": self.trainable,
            "sizes": self._sizes()._asdict(),
            **{k: keras.saving.serialize_keras_object(v) for k, v in self._arguments().items()},
        }

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> Self:
        config, checksum = dict(config), seal.of_config(config)
        storage.check_format(config.pop("format_version", None))
        for name in config.keys() & _OBJECTS:
            config[name] = keras.saving.deserialize_keras_object(config[name], custom_objects)
        model = cls._empty(_SizesInAFile(**config.pop("sizes")), config)
        model._config_checksum = checksum
        return model

    @classmethod
    def _empty(cls, sizes: SavedSizes, arguments: dict[str, Any]) -> Self:
        return cls(sizes, **arguments)  # type: ignore[arg-type]

    def _arguments(self) -> dict[str, Any]:
        """Those that make a model like this one, beside its sizes."""
        return {
            "scorer": self.network.scorer,
            "encoder": self.encoder,
            "dim": self.network.entities.dim,
            "reciprocal": self.network.reciprocal,
            "seed": self.seed,
            **vars(self.settings),
        }

    def _sizes(self) -> SavedSizes:
        network = self.network
        return SavedSizes(network.entities.rows, network.relations.rows // (1 + network.reciprocal))
