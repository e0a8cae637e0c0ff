"""The link-prediction model."""

import dataclasses
from pathlib import Path
from typing import Any

import keras
import numpy as np
import pandas as pd

from kgkeras.backend import Tensor, sharding
from kgkeras.calibration import Calibration
from kgkeras.data import read_triples
from kgkeras.data.columns import ROLES
from kgkeras.data.knowledge import Knowledge
from kgkeras.data.triples import NO_TRIPLES
from kgkeras.data.vocabulary import Label
from kgkeras.errors import whole_number
from kgkeras.evaluation.discovery import discover
from kgkeras.evaluation.kernels import Kernels
from kgkeras.evaluation.labelled import RankingTask, label_ids
from kgkeras.evaluation.text_kernels import TextKernels
from kgkeras.evaluation.text_store import TextStore
from kgkeras.layers import ComplExLayer, EmbeddingTable, ScoringLayer, TextEncoder
from kgkeras.layers.fusion.base import Fusion
from kgkeras.layers.scoring.trial import build_and_try
from kgkeras.losses import SampledSoftmax
from kgkeras.models import contest, defaults, description, text_defaults
from kgkeras.models.calibrated import CalibratedPredictor
from kgkeras.models.described import DescribedModel
from kgkeras.models.settings import SETTINGS, TEXT_SETTINGS, Settings
from kgkeras.models.stored import SavedSizes
from kgkeras.sampling import NegativeSampler
from kgkeras.training.layout import Layout
from kgkeras.training.objective import Objective
from kgkeras.training.step import BatchLoss
from kgkeras.training.text_objective import TextObjective


@keras.saving.register_keras_serializable("kgkeras")
class LinkPredictor(CalibratedPredictor, DescribedModel):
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

    _TASK, _SLOTS = RankingTask, ROLES
    fusion: Fusion | None
    # The L2 weight that the model chose for itself, which suits a softmax and no other loss.
    _softmax_l2: float | None = None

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
        if descriptions is not None or encoder is not None:
            sharding.refuse("A model with texts")
        seed = whole_number("seed", seed)
        chosen = {name: kwargs.pop(name) for name in SETTINGS & kwargs.keys()}
        if isinstance(graph, SavedSizes):
            assert scorer is not None
            assert dim is not None
            build_and_try(scorer, dim, bool(reciprocal))
            knowledge, texts, sizes, settings = None, None, graph, Settings(**chosen)
        else:
            graph = read_triples(graph)
            sizes, knowledge = SavedSizes.of(graph), Knowledge(graph)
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

        network = sizes.network(scorer, dim, bool(reciprocal), settings, seed)
        fusion = text_defaults.fusion_for(network, encoder, settings, seed) if encoder else None
        super().__init__(network, fusion, knowledge, texts, settings, seed, **kwargs)
        if knowledge is not None:
            self._softmax_l2 = None if "l2" in chosen else settings.l2
            if fusion:
                fusion.text_weight.assign(text_defaults.text_weight(settings, graph, valid))
            self.compile(loss=loss)

    @property
    def relations(self) -> list[Label]:
        """The relations' labels."""
        return self.knowledge.relations.labels

    @property
    def relation_table(self) -> EmbeddingTable:
        """The layer that holds the relations' vectors, to use with `entity_table` and `scorer`."""
        return self.network.relations

    @property
    def scorer(self) -> ScoringLayer:
        return self.network.scorer

    def relation_ids(self, labels: Any) -> np.ndarray:
        """Returns the rows of `relation_table` that lead from head to tail, for some labels."""
        return self.network.relation_rows(2 * label_ids(self.knowledge.relations, labels))

    def discover(
        self, k: int = 100, relations: Any = None, exclude_held_out: bool = False
    ) -> pd.DataFrame:
        """Returns the k triples that are most likely to be missing facts, the likeliest first.

        ```python
        model.discover(20, relations="part_of")
        ```

        Scores of different queries cannot be compared, so triples are ordered by `promise`. It is
        high where a triple is among the best new answers to both of its queries, and those
        queries already have many answers.

        Args:
            k: the most rows.
            relations: a label or several. By default, all.
            exclude_held_out: whether the validation and test facts that the model knows of are
                hidden, as training facts are. Otherwise the column `held_out` marks them.

        Returns:
            The columns `head`, `relation`, `tail`, `score` (as in `predict`), `promise`, `rank`
            and `held_out`, and `probability` if the model is calibrated.
        """
        knowledge = self.knowledge
        knowledge.require_facts("`discover`")
        learnt = knowledge.mentioned()[0] | (self._texts.present if self._texts else False)
        facts = discover(self._scoring(), knowledge, learnt, k, relations, exclude_held_out)
        if self.calibration:
            facts["probability"] = self.predict_proba(facts[list(ROLES)])
        return facts

    def call(self, ids: Tensor) -> Tensor:
        """Scores (..., 3) positions in `entities`, `relations` and `entities`."""
        return self._score_with_texts(self.fusion, ids) if self.fusion else self.network(ids)

    def save_assets(self, folder: str) -> None:
        super().save_assets(folder)
        calibration = self.calibration
        if calibration and self._withholding:
            is_current = calibration.probe.holds(scoring := self._scoring())
            calibration = calibration.without_facts(scoring, self.knowledge) if is_current else None
        if calibration:
            calibration.save(Path(folder))

    def load_assets(self, folder: str | None) -> None:
        super().load_assets(folder)
        self.calibration = Calibration.load(Path(str(folder)), self.knowledge)

    def _objectives(self, layout: Layout, of_texts: Layout) -> list[BatchLoss]:
        settings = self.settings
        links = Objective(self.network, layout, settings.relation_weight, settings.n3, settings.l2)
        return (
            [links, TextObjective(self.network, self.fusion, of_texts)] if self.fusion else [links]
        )

    def _make_kernels(self, store: TextStore | None) -> Kernels:
        if store and self.fusion:
            return TextKernels(self.network, self.fusion, store)
        return Kernels(self.network)

    def _default_optimizer(self) -> keras.optimizers.Optimizer:
        return defaults.optimizer_for(self.scorer, self.entity_table.dim, self.entity_table.rows)

    def _default_loss(self) -> keras.losses.Loss:
        return defaults.loss_for(self.scorer)

    def _default_epochs(self, dim: int, negatives: int, facts: int, steps: int) -> int:
        return defaults.epochs_for(self.scorer, dim, negatives, facts, steps)

    def _choices(self, sampler: NegativeSampler) -> list[str]:
        return description.of_links(self.network, self.fusion, self.settings, self.loss, sampler)

    def _adapt_to_loss(self) -> None:
        if self._softmax_l2:
            l2 = self._softmax_l2 if isinstance(self.loss, SampledSoftmax) else 0.0
            self.settings = dataclasses.replace(self.settings, l2=l2)
