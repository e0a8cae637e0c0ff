"""The relation-free model of similarity."""

from typing import Any

import keras
import numpy as np
from keras import ops

from kgkeras.backend import Tensor, sharding
from kgkeras.data import Graph, read_triples
from kgkeras.data.columns import ROLES
from kgkeras.data.knowledge import Knowledge
from kgkeras.data.queries import Queries
from kgkeras.data.read import read_columns, source_name
from kgkeras.errors import non_negative, whole_number
from kgkeras.evaluation.kernels import Kernels
from kgkeras.evaluation.pair_task import RECALL_AT, PairTask
from kgkeras.evaluation.text_store import TextStore
from kgkeras.evaluation.tower_kernels import TowerKernels
from kgkeras.layers import DistMultLayer, TextEncoder
from kgkeras.layers.fusion.towers import Towers
from kgkeras.layers.scoring.algebra import unit
from kgkeras.layers.scoring.trial import build_and_try
from kgkeras.models import defaults, description, text_defaults, tower_defaults, tower_start
from kgkeras.models.link_predictor import LinkPredictor
from kgkeras.models.predictor import validation_of_fit
from kgkeras.models.settings import SETTINGS, TEXT_SETTINGS, Settings
from kgkeras.models.stored import SavedSizes, StoredModel
from kgkeras.sampling import NegativeSampler
from kgkeras.training.feed import Feed
from kgkeras.training.layout import Layout
from kgkeras.training.objective import Objective
from kgkeras.training.row_optimizer import unbuilt_copy
from kgkeras.training.step import BatchLoss
from kgkeras.training.tower_objective import StructureObjective, TextTowerObjective


@keras.saving.register_keras_serializable("kgkeras")
class DualTower(StoredModel):
    """Learns one vector per entity, whose cosine with another tells how related the two are.

    ```python
    train, valid, test = kg.datasets.load("sample")
    model = kg.models.DualTower(train, kg.datasets.load_descriptions("sample"))
    model.fit(train, validation_data=valid)
    model.evaluate(test, return_dict=True)
    model.similar("Paris")
    ```

    One tower is a table of vectors, and the other encodes the texts. Each learns to find an
    entity's neighbours, by any relation and in either direction. `SymmetricKL` aligns them.
    The first `fit` starts the table from the texts' vectors, spread along the links.

    Args:
        graph: the training facts, in any form that `read_triples` takes.
        descriptions: the texts, in any form that `read_descriptions` takes. Without them there
            is only the first tower.
        dim: the width of a vector.
        encoder: a `TextEncoder`. The default is that of `LinkPredictor`.
        kl: the weight of `SymmetricKL` in the loss.
        seed: chooses the first weights and the default sampler's batches.
        start_from: a trained model, whose vectors are copied into the first tower.
        beside: a `LinkPredictor` without texts, whose own table is then the first tower. `fit`
            trains both models, with the predictor's loss added and its sampler's settings.
        **kwargs: the fields of `Settings` that are about the sampler, the texts and the epochs,
            and the arguments of `keras.Model`.
    """

    _TASK, _SLOTS = PairTask, ("entity", "neighbor")
    _HAS_RELATIONS = False

    def __init__(
        self,
        graph: Any,
        descriptions: Any = None,
        dim: int | None = None,
        encoder: TextEncoder | None = None,
        kl: float = tower_defaults.KL,
        seed: int = 0,
        *,
        start_from: StoredModel | None = None,
        beside: LinkPredictor | None = None,
        **kwargs: Any,
    ) -> None:
        sharding.refuse("A DualTower")
        seed, kl = whole_number("seed", seed), non_negative("kl", kl)
        chosen = {name: kwargs.pop(name) for name in SETTINGS & kwargs.keys()}
        if isinstance(graph, SavedSizes):
            assert dim is not None
            scorer, reciprocal, link_loss = map(kwargs.pop, ("scorer", "reciprocal", "link_loss"))
            build_and_try(scorer, dim, reciprocal)
            knowledge, texts, settings = None, None, Settings(**chosen)
            network = graph.network(scorer, dim, reciprocal, settings, seed)
        else:
            graph = read_triples(graph)
            sizes = SavedSizes.of(graph)
            dim = tower_defaults.width(dim, start_from, beside)
            knowledge = beside.knowledge if beside else Knowledge(graph)
            knowledge.add_training(graph)
            settings = tower_defaults.settings(beside, chosen)
            of_texts = {name: chosen[name] for name in TEXT_SETTINGS & chosen.keys()}
            texts, encoder = text_defaults.prepare(knowledge, descriptions, encoder, of_texts, seed)
            if encoder:
                settings = tower_defaults.with_texts(settings, encoder)
            link_loss = beside.loss if beside else None
            if beside:
                network = beside.network
            else:
                build_and_try(scorer := DistMultLayer(), dim, False)
                network = sizes.network(scorer, dim, False, settings, seed)

        rate = tower_defaults.rate(network, link_loss is not None)
        towers = Towers(network, encoder, rate, seed) if encoder else None
        super().__init__(network, towers, knowledge, texts, settings, seed, **kwargs)
        self.kl, self._link_loss = kl, link_loss
        self.started = keras.Variable(0.0, trainable=False, name="started")
        if knowledge is not None:
            if towers:
                given, usual = settings.text_weight, tower_defaults.text_weight(graph, bool(beside))
                towers.text_weight.assign(usual if given is None else given)
            if start_from:
                self._start_at(tower_start.copied(start_from, self.entity_table, knowledge))
            self.started.assign(float(bool(start_from or beside)))
            self.compile(unbuilt_copy(beside.optimizer) if beside else None)

    def call(self, ids: Tensor) -> Tensor:
        """Returns the vectors of positions in `entities`. Gradients reach both towers."""
        structure = self.entity_table(ids)
        if self.fusion is None:
            return unit(structure)
        self.knowledge.require_facts("a call of the model as a layer")
        outside = ops.isnan(structure)  # The table gives NaN for an id that it lacks.
        rows = ops.reshape(ops.where(outside[..., 0], 0, ops.cast(ids, "int32")), (-1,))
        known = self._required_texts(), self.knowledge.training_degrees() > 0
        vectors = self.fusion.view(
            "both", self.fusion.live_entities(self.network, *known, rows), {}
        )
        return ops.where(outside, float("nan"), ops.reshape(vectors, ops.shape(structure)))

    def evaluate(
        self,
        x: Any,
        *,
        k: Any = RECALL_AT,
        return_dict: bool = False,
        verbose: Any = "auto",
        callbacks: Any = None,
        filtered: bool = True,
        candidates: Any = None,
        skip_unknown: bool = False,
        **kwargs: Any,
    ) -> Any:
        """Returns `mrr`, `mr` and `recall_at_k` of held-out neighbours, ranked from both ends.

        A pair counts once, whatever its relations. Loops are left out, and so are pairs that a
        training fact links.

        Args:
            x: held-out facts.
            k: the length of a list of neighbours, or several. Recall is the share of the
                held-out neighbours that rank within it.
            return_dict: whether to return a dict, or a list in that order.
            verbose: as in Keras.
            callbacks: as in Keras.
            filtered: whether an entity's other known neighbours, of any split, are no rivals.
            candidates: the labels of the rivals. By default, all.
            skip_unknown: whether pairs with an entity that the model lacks are skipped.
            **kwargs: `batch_size` is accepted and has no effect.
        """
        task = validation_of_fit(self._validation, kwargs) or PairTask(
            self.knowledge, x, filtered, candidates, skip_unknown, k=k
        )
        logs = task.evaluate(self._scoring(), self, callbacks, verbose)
        return logs if return_dict else list(logs.values())

    def predict(self, x: Any, batch_size: int | None = None, verbose: Any = 0) -> np.ndarray:
        """Returns the cosine of each row's head and tail, in order. Relations are not read.

        Args:
            x: triples in any form that `read_triples` takes.
            batch_size: accepted as in Keras, with no effect.
            verbose: the same.
        """
        heads, _, tails = read_columns(x.to_frame()[list(ROLES)] if isinstance(x, Graph) else x)
        heads, tails = (self.knowledge.entities.encode(c, source_name(x)) for c in (heads, tails))
        return self._scoring().scores(Queries.of(np.stack([heads, 0 * heads, tails], 1), False))

    def _prepare_step(self, sampler: NegativeSampler, freeze_old: bool = False) -> Feed:
        """The table starts here, from the sampler's facts alone, so that no held-out one leaks."""
        feed = super()._prepare_step(sampler, freeze_old)
        if self.entity_table.trainable and not self.started.numpy():
            vectors = self.embeddings(view="text" if self.fusion else None).to_numpy()
            self._start_at(tower_start.spread(vectors, self.knowledge.align(sampler.graph)))
        return feed

    def _start_at(self, units: np.ndarray) -> None:
        units *= tower_defaults.FIRST_SIZE * units.shape[1] ** 0.5
        self.entity_table.embeddings.assign(units)
        self.started.assign(1.0)

    def _arguments(self) -> dict[str, Any]:
        return {**super()._arguments(), "kl": self.kl, "link_loss": self._link_loss}

    def _objectives(self, layout: Layout, of_texts: Layout) -> list[BatchLoss]:
        objectives: list[BatchLoss] = []
        settings, structure = self.settings, StructureObjective(layout, 1.0, 0.0)
        if self._link_loss is not None:
            penalties = settings.relation_weight, settings.n3, settings.l2
            objectives.append(
                Objective(self.network, layout._replace(loss=self._link_loss), *penalties)
            )
            structure = StructureObjective(layout, *tower_defaults.beside_links(self.network))
        objectives.append(structure)
        if self.fusion:
            objectives.append(TextTowerObjective(self.fusion, of_texts, structure, self.kl))
        return objectives

    def _make_kernels(self, store: TextStore | None) -> Kernels:
        return TowerKernels(self.network, store)

    def _default_optimizer(self) -> keras.optimizers.Optimizer:
        return tower_defaults.optimizer(self.network, self._link_loss is not None)

    def _default_loss(self) -> keras.losses.Loss:
        return tower_defaults.loss(self.fusion is not None)

    def _default_epochs(self, dim: int, negatives: int, facts: int, steps: int) -> int:
        if self._link_loss is None:
            return tower_defaults.epochs(facts / self.entity_table.rows, steps)
        return defaults.epochs_for(self.network.scorer, dim, negatives, facts, steps)

    def _choices(self, sampler: NegativeSampler) -> list[str]:
        scorer = type(self.network.scorer).__name__.removesuffix("Layer")
        return [
            "Dual tower" + f" beside {scorer}" * (self._link_loss is not None),
            f"width {self.entity_table.dim}",
            *description.of_texts(self.fusion, f"with KL {self.kl:g}"),
            *description.of_loss(self.loss, sampler),
        ]
