"""`compile` and `fit`: Keras's own, fed by a sampler and run on the touched-rows step."""

import contextlib
import zlib
from collections.abc import Iterator
from typing import Any, NoReturn

import keras
import numpy as np

from kgkeras import backend
from kgkeras.backend import Tensor
from kgkeras.backend.memory import reusing_memory
from kgkeras.data import Graph, read_triples
from kgkeras.data.knowledge import Knowledge
from kgkeras.data.texts import Texts
from kgkeras.data.triples import NO_TRIPLES
from kgkeras.errors import NotFiniteError, positive_int
from kgkeras.evaluation.kernels import Kernels
from kgkeras.evaluation.labelled import RankingTask
from kgkeras.evaluation.text_store import TextStore
from kgkeras.layers.text.mapping import TextMapping
from kgkeras.layers.triple_scorer import TripleScorer
from kgkeras.models import capacity, description, schedule
from kgkeras.models.settings import Settings
from kgkeras.sampling import DegreeSampler, NegativeSampler, UniformSampler
from kgkeras.sampling.base import Batch
from kgkeras.sampling.rehearsal import with_old_facts
from kgkeras.training.backup import Backup, KeepBest
from kgkeras.training.callbacks import (
    DIVERGED_ADVICE,
    DivergenceGuard,
    Feeder,
    Stopped,
    aim_monitors,
)
from kgkeras.training.feed import Feed
from kgkeras.training.layout import Layout
from kgkeras.training.optimizer_state import build_on
from kgkeras.training.row_optimizer import check_optimizer
from kgkeras.training.self_negatives import SelfNegatives
from kgkeras.training.step import BatchLoss, Step, optimized_variables
from kgkeras.training.text_feed import TextFeed


class TrainableModel(backend.Trainer):
    """The training half of every model. A subclass writes the methods at the end."""

    _TASK: type[RankingTask]

    loss: Any
    train_function: Any

    def __init__(
        self,
        network: TripleScorer,
        fusion: TextMapping | None,
        knowledge: Knowledge | None,
        texts: Texts | None,
        settings: Settings,
        seed: int,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.network = network
        self.fusion = fusion
        self._texts = texts
        self._store: TextStore | None = None
        self.settings = settings
        self.seed = seed
        self._knowledge = knowledge
        self._kernels = self._answering = self._make_kernels(None)
        self._validation: RankingTask | None = None
        self._step_key: object = None
        self.built = True

    @property
    def knowledge(self) -> Knowledge:
        """The model's labels and known facts."""
        if self._knowledge is None:
            raise ValueError("The model has no labels: the file that it came from is damaged.")
        return self._knowledge

    @property
    def metrics_names(self) -> list[str]:
        return list(self._TASK.modes())

    def compile(
        self, optimizer: Any = None, loss: Any = None, jit_compile: Any = True, **kwargs: Any
    ) -> None:
        """As in Keras, with XLA on. What is left out stays as it is.

        Args:
            optimizer: one of `kg.optimizers`, or any element-wise Keras optimizer.
            loss: one of `kg.losses`, or any Keras loss on logits. That gets a row of scores per
                fact, the true one first.
            jit_compile: whether XLA compiles the step.
            **kwargs: passed to `keras.Model.compile`.
        """
        for name in ("metrics", "weighted_metrics", "loss_weights"):
            if kwargs.get(name) is not None:
                raise ValueError(f"`{name}` does not apply. The metrics are {self.metrics_names}.")
        if optimizer is None:
            optimizer = self.optimizer if self.compiled else self._default_optimizer()
        if loss is None:
            loss = self.loss if self.compiled else self._default_loss()
        optimizer, loss = keras.optimizers.get(optimizer), keras.losses.get(loss)
        check_optimizer(optimizer)
        tables, others = optimized_variables(self.network, self.fusion)
        if not optimizer.built:
            capacity.check_state(optimizer, tables)
            build_on(optimizer, tables, others)
        elif list(map(id, optimizer._trainable_variables)) != list(map(id, tables + others)):
            raise ValueError("This optimizer belongs to another model. Make a new one.")
        jit_compile = bool(jit_compile) and not kwargs.get("run_eagerly")
        super().compile(optimizer, jit_compile=jit_compile, **{**kwargs, "auto_scale_loss": False})
        # The step calls the loss itself. Keras would first try it on made-up targets.
        self.loss = self._compile_config.config["loss"] = loss
        self._step_key = None
        self._adapt_to_loss()

    def compile_from_config(self, config: dict[str, Any]) -> None:
        self.compile(**keras.saving.deserialize_keras_object(config))

    def fit(
        self,
        x: Any,
        *,
        epochs: int | None = None,
        validation_data: Any = None,
        validation_split: float = 0.0,
        batch_size: int | None = None,
        steps_per_epoch: int | None = None,
        callbacks: Any = None,
        freeze_old: bool = False,
        **kwargs: Any,
    ) -> keras.callbacks.History:
        """Trains through Keras's own `fit`.

        Args:
            x: a `NegativeSampler`, or facts in any form that `read_triples` takes. After
                `extend`, each epoch adds a sample of the old facts to those that you give.
            epochs: passes over the facts. The default learning rate falls to zero over them.
                Left out, the model chooses. It then validates ten times, on at most 5,000
                facts, and keeps the best weights, unless you give a `validation_freq` or a
                callback that monitors a metric. With `steps_per_epoch`, the default is 1.
            validation_data: facts to rank after each epoch, for `val_mrr` and the like. On a very
                large graph a sample of them is ranked, and a warning says so.
            validation_split: the share of `x` to hold out for that instead.
            batch_size: for the default sampler.
            steps_per_epoch: by default, one pass.
            callbacks: Keras callbacks.
            freeze_old: whether only the entities and relations of the last `extend` learn.
            **kwargs: `verbose`, `initial_epoch` or `validation_freq`, as in Keras.

        Raises:
            NotFiniteError: the run diverged.
        """
        for name in kwargs.keys() - {"verbose", "initial_epoch", "validation_freq"}:
            if kwargs.pop(name) is not None and name != "shuffle":
                advice = " Give read_triples a `weight` column." * (name == "sample_weight")
                raise ValueError(f"`{name}` does not apply to training on a graph.{advice}")
        self.knowledge.require_facts("`fit`")
        if freeze_old and not any(mask.any() for mask in self.knowledge.newcomers or ()):
            raise ValueError("`freeze_old` needs new entities or relations, from `extend`.")
        if not self.compiled:
            self.compile()
        is_split = bool(validation_split) and validation_data is None
        if isinstance(x, NegativeSampler):
            if batch_size is not None or validation_split:
                raise ValueError("With a sampler, leave out `batch_size` and `validation_split`.")
        elif is_split:
            x, validation_data, _ = read_triples(x).split(validation_split, 0, self.seed)
        valid = validation_data
        if valid is not None:
            valid = self.knowledge.align(read_triples(valid))
        sampler = x if isinstance(x, NegativeSampler) else self._sampler_for(x, batch_size, valid)

        self.knowledge.add_training(sampler.graph)
        feed = self._prepare_step(sampler, freeze_old)
        steps = len(feed.order) if steps_per_epoch is None else steps_per_epoch
        steps = positive_int("steps_per_epoch", steps)
        callbacks = keras.tree.flatten(getattr(callbacks, "callbacks", callbacks) or [])
        planned = epochs is None and steps_per_epoch is None
        if epochs is None:
            epochs = self.planned_epochs(sampler) if planned else 1
        if kwargs.get("verbose", 1) != 0:
            print(self.describe(sampler, epochs))

        feeder, callbacks = Feeder(feed, steps, epochs), list(map(Backup.in_place_of, callbacks))
        backup = next((c for c in callbacks if isinstance(c, Backup)), None)
        if backup and (epoch := backup.resume(self, feeder, self._identity(sampler))) is not None:
            kwargs["initial_epoch"] = epoch
        task, keeper = None, None
        if valid is not None:
            known = self.knowledge.untrained_on(valid) if is_split else self.knowledge
            watched = "validation_freq" in kwargs or any(hasattr(c, "monitor") for c in callbacks)
            between, selects = steps * sampler.batch_size, planned and not watched
            task = schedule.validation_task(self._TASK, known, valid, self.seed, between, selects)
            if selects:
                kwargs["validation_freq"] = schedule.checked_epochs(epochs)
                keeper = KeepBest(kwargs["validation_freq"], backup)
            self.knowledge.add_held_out(valid)
            kwargs["validation_data"] = backend.ticks(1)

        aim_monitors(callbacks, self._TASK.modes())
        callbacks = [DivergenceGuard(), *([keeper] if keeper else []), *callbacks, feeder]
        with self._running(feeder, task, backup, keeper), reusing_memory():
            history = super().fit(
                backend.ticks(steps), epochs=epochs, callbacks=callbacks, shuffle=False, **kwargs
            )
        history.kept_epoch = keeper.epoch if keeper else feeder.epoch + 1
        history.validated_epochs = feeder.validated
        if not self._kernels.weights_are_finite():
            raise NotFiniteError(f"Training diverged: it left NaN weights. {DIVERGED_ADVICE}")
        if task and keeper and self.fusion and self.settings.text_weight is None:
            schedule.choose_text_weight(self.fusion.text_weight, task, self._scoring())
        return history

    def _sampler_for(
        self, facts: Any, batch_size: int | None, valid: Graph | None
    ) -> NegativeSampler:
        graph, rehearsal = self.knowledge.align(read_triples(facts)), None
        if self.knowledge.newcomers and len(graph):
            held_out = np.concatenate([valid.ids if valid else NO_TRIPLES, *graph.siblings])
            graph, rehearsal = with_old_facts(graph, self.knowledge.rehearsed(held_out))
        sampler = self.default_sampler(graph, batch_size)
        sampler.rehearsal = rehearsal
        return sampler

    @contextlib.contextmanager
    def _running(
        self,
        feeder: Feeder,
        task: RankingTask | None,
        backup: Backup | None,
        keeper: KeepBest | None,
    ) -> Iterator[None]:
        self._feeder, self._validation = feeder, task
        try:
            yield
        except Stopped:
            if backup:
                backup.save_if_worthwhile()
            if keeper:
                keeper.on_train_end()
            raise
        finally:
            feeder.batches.close()
            del self._feeder
            self._validation = None
            if keeper:
                keeper.close()

    def describe(self, sampler: NegativeSampler | None = None, epochs: int | None = None) -> str:
        """Returns one line that says how `fit` trains, which prints it unless `verbose=0`.

        Args:
            sampler: by default, the model's own.
            epochs: by default, as many as the model chooses.
        """
        if not self.compiled:
            self.compile()
        if sampler is None:
            sampler = self.default_sampler(self.knowledge.graph(self.knowledge.training))
        epochs = self.planned_epochs(sampler) if epochs is None else epochs
        return description.describe(self._choices(sampler), self.optimizer, epochs)

    def default_sampler(
        self,
        graph: Any,
        batch_size: int | None = None,
        kind: type[NegativeSampler] | None = None,
        **options: Any,
    ) -> NegativeSampler:
        """Returns the sampler that `fit` uses for a graph, or another with the same settings.

        ```python
        model.fit(model.default_sampler(train, kind=kg.sampling.InBatchSampler))
        ```

        Args:
            graph: the training facts.
            batch_size: by default, the model's.
            kind: the class of the sampler.
            **options: more arguments for it.
        """
        settings = self.settings
        if kind is None:
            everything = settings.negatives >= len(self.knowledge.entities)
            kind = UniformSampler
            if settings.degree_power is not None and settings.shared and not everything:
                kind, options = DegreeSampler, {"power": settings.degree_power, **options}
        usual = {name: getattr(settings, name) for name in ("negatives", "shared", "mask_known")}
        usual["batch_size"] = settings.batch_size if batch_size is None else batch_size
        aligned = self.knowledge.align(read_triples(graph))
        return kind(aligned, **{**usual, "seed": self.seed, **options})

    def example_batch(self) -> Batch:
        return self._step.example

    def next_batches(self) -> Iterator[Batch]:
        return self._feeder.take(self.steps_per_execution)

    def train_on_batch(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError("Train with `fit`. For one batch, give it steps_per_epoch=1.")

    def update(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        self._step(batch, self._loss_tracker)
        return self.get_metrics_result()

    def planned_epochs(self, sampler: NegativeSampler) -> int:
        """Returns how long `fit` trains on a sampler when it is not told."""
        negatives = min(sampler.negatives, sampler.num_entities)
        sizes = (self.network.entities.dim, negatives, len(sampler.graph), len(sampler))
        return self.settings.epochs or self._default_epochs(*sizes)

    def _scoring(self) -> Kernels:
        backend.sync(self)
        if self.fusion is None:
            return self._kernels
        self._text_store().refresh(self.knowledge.training_degrees())
        return self._answering

    def _text_store(self) -> TextStore:
        if self._store is None:
            texts = self._required_texts()
            assert self.fusion is not None
            self._store = TextStore(self.network, self.fusion, texts)
            self._answering = self._make_kernels(self._store)
        return self._store

    def _required_texts(self) -> Texts:
        if self._texts is None:
            raise ValueError("The model has no texts. Build it with `descriptions=`.")
        return self._texts

    def _live_kernels(self) -> Kernels:
        """They leave out the texts, which would have to be encoded again at every step."""
        self.expose_weights()
        return self._kernels

    def _prepare_step(self, sampler: NegativeSampler, freeze_old: bool = False) -> Feed:
        """Returns the sampler's feed. Makes a new step, unless the compiled one still fits."""
        settings, self_negatives = self.settings, None
        if settings.self_negative or settings.curriculum:
            self_negatives = SelfNegatives(sampler.graph, settings.curriculum)
        parts = self.knowledge, self.network, self_negatives, settings.dropout
        network, fusion = self.network, self.fusion
        in_runs = network.scorer.by_relation or bool(fusion and "key" in fusion.relation_tables)
        feed = Feed(sampler, *parts, self._live_kernels, in_runs)
        shapes = feed.order.batch_size, feed.order.run, feed.negatives_shape
        if fusion:
            wanted = settings.text_facts or 1, settings.text_negatives or 1
            feed.text = TextFeed(fusion, self._required_texts(), self.knowledge, wanted, shapes)

        feed.newcomers = self.knowledge.newcomers if freeze_old else None
        trainable = [v.trainable for part in optimized_variables(network, fusion) for v in part]
        if not any(trainable):
            raise ValueError("The model is frozen: it has no weights to train.")
        key = (*shapes, feed.text and feed.text.shapes, bool(freeze_old), *trainable)
        if key != self._step_key:
            layout = Layout(feed.negatives_shape[0], in_runs, self.loss)
            of_texts = layout._replace(groups=feed.text.groups) if feed.text else layout
            objectives = self._objectives(layout, of_texts)
            self._step = Step(
                network, fusion, objectives, self.optimizer, feed, settings.mixed_precision
            )
            self._step_key = key
            self.train_function = None
        return feed

    def _identity(self, sampler: NegativeSampler) -> str:
        """Tells one run's backup from another's."""
        facts = zlib.crc32(sampler.order_in_runs(1).facts.data)
        sizes = f"{len(self.knowledge.entities):,} entities, {len(sampler.graph):,} facts"
        parts = sizes, f"checksum {facts}", f"batch {sampler.batch_size}", f"seed {sampler.seed}"
        return ", ".join([*self._choices(sampler), type(self.optimizer).__name__, *parts])

    def _adapt_to_loss(self) -> None:
        """Optional: runs after `compile`."""

    def _objectives(self, layout: Layout, of_texts: Layout) -> list[BatchLoss]:
        raise NotImplementedError

    def _make_kernels(self, store: TextStore | None) -> Kernels:
        """Without a store, they leave out the texts."""
        raise NotImplementedError

    def _default_optimizer(self) -> keras.optimizers.Optimizer:
        raise NotImplementedError

    def _default_loss(self) -> keras.losses.Loss:
        raise NotImplementedError

    def _default_epochs(self, dim: int, negatives: int, facts: int, steps: int) -> int:
        raise NotImplementedError

    def _choices(self, sampler: NegativeSampler) -> list[str]:
        """For `describe`."""
        raise NotImplementedError
