"""Making a model again from its parts: in `extend`, and from a file."""

import os
from pathlib import Path
from typing import Any, NamedTuple, Self

import keras

from kgkeras import backend
from kgkeras.data import Graph, read_descriptions
from kgkeras.data.knowledge import Knowledge
from kgkeras.data.texts import Texts
from kgkeras.layers import EmbeddingTable, ScoringLayer
from kgkeras.layers.triple_scorer import TripleScorer
from kgkeras.models import extension, storage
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
        first, second = settings.initializers(seed)
        entities = EmbeddingTable(
            self.entities, dim, first, settings.unit_norm, name="entities", dtype="float32"
        )
        relations = EmbeddingTable(
            self.relations * (2 if reciprocal else 1),
            scorer.relation_width(dim),
            second,
            name="relations",
            dtype="float32",
        )
        return TripleScorer(entities, relations, scorer, reciprocal, dtype="float32")


class StoredModel(VectorModel):
    """A subclass takes `SavedSizes` for its graph, along with its own `_arguments`."""

    def extend(self, *, descriptions: Any) -> Self:
        """Returns a model that also knows new entities by their texts. Nothing is retrained.

        ```python
        more = model.extend(descriptions={"Ghent": "a port city in Belgium"})
        more.similar("Ghent")
        ```

        This model stays as it is. The new one gives the old entities the same scores, unless
        one gets its first text. It can be trained on. A link predictor needs a new `calibrate`.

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
        arguments = self._arguments()
        if encoder.learning_rates():
            arguments["encoder"] = extension.cloned(encoder)
        arguments["scorer"] = extension.cloned(self.network.scorer)
        sizes = SavedSizes(len(knowledge.entities), len(knowledge.relations))
        model = type(self)(sizes, **arguments)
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

    def load_assets(self, folder: str | None) -> None:
        if folder is None:
            raise ValueError("The file is damaged: it holds no labels.")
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
        config = dict(config)
        storage.check_format(config.pop("format_version", None))
        for name in config.keys() & _OBJECTS:
            config[name] = keras.saving.deserialize_keras_object(config[name], custom_objects)
        return cls(SavedSizes(**config.pop("sizes")), **config)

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
