"""One classifier for each relation and direction, after KGBoost (Wang et al., 2022)."""

import copy
import os
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingClassifier

from kgkeras.classifiers import storage
from kgkeras.classifiers.committee import Committee
from kgkeras.classifiers.negatives import NAMED
from kgkeras.data import read_triples
from kgkeras.data.knowledge import Knowledge
from kgkeras.data.queries import Queries
from kgkeras.data.triples import first_rows
from kgkeras.errors import non_negative, positive_int, whole_number
from kgkeras.evaluation.probe import Probe
from kgkeras.models import LinkPredictor
from kgkeras.models.predictor import Predictor
from kgkeras.sampling import NegativeSampler, UniformSampler

LEAST_FACTS = 20
_MOST_FACTS = 50_000
_SETTINGS = ("classifier", "negatives", "per_fact", "rounds", "components", "blend", "seed")


class PerRelationClassifier(Predictor):
    """Decides each relation's links with a scikit-learn classifier on a model's frozen vectors.

    ```python
    trees = kg.classifiers.PerRelationClassifier(model, negatives="range").fit(train)
    trees.evaluate(test, return_dict=True)
    ```

    A classifier sees the model's score for a triple and the vectors of its two entities. A
    relation with fewer than 20 facts, or with no negative, keeps the model's own ranking.

    Args:
        model: a trained `LinkPredictor`. It is not changed.
        classifier: has `decision_function` or `predict_proba`, and is cloned for each relation
            and direction. By default, `HistGradientBoostingClassifier`.
        negatives: `"naive"`, `"range"`, `"cooccurrence"`, `"hard"`, or a sampler of the
            training facts. Half of the range and co-occurrence negatives are naive.
        per_fact: the number of negatives for each fact and direction.
        rounds: for hard negatives. The first round's are naive. Each later round keeps them,
            adds those that the last classifier liked best, and fits again.
        components: how many principal components of a vector are used. None gives it whole.
        blend: the weight of the model's standardised score, which is added to the log-odds.
        seed: chooses the negatives, and is the `random_state` of a classifier that has none.
    """

    def __init__(
        self,
        model: LinkPredictor,
        classifier: Any = None,
        negatives: str | NegativeSampler = "range",
        *,
        per_fact: int = 8,
        rounds: int = 3,
        components: int | None = 16,
        blend: float = 1.0,
        seed: int = 0,
    ) -> None:
        if not isinstance(model, LinkPredictor):
            raise TypeError(f"`model` must be a trained LinkPredictor. Received: {model!r}")
        ranks = hasattr(classifier, "decision_function") or hasattr(classifier, "predict_proba")
        if classifier is not None and (not ranks or isinstance(classifier, type)):
            raise TypeError(
                "`classifier` must be a scikit-learn classifier with `decision_function` or "
                f"`predict_proba`, such as LogisticRegression(). Received: {classifier!r}"
            )
        if isinstance(negatives, NegativeSampler):
            model.knowledge.require_same_labels(negatives.graph)
        elif (negatives := str(negatives).lower().replace("-", "")) not in NAMED:
            raise ValueError(
                f"`negatives` must be a sampler or one of {list(NAMED)}. Received: {negatives!r}"
            )
        self.model, self.classifier, self.negatives = model, classifier, negatives
        self.per_fact = positive_int("per_fact", per_fact)
        self.rounds = whole_number("rounds", rounds, least=2)
        self.components = None if components is None else positive_int("components", components)
        self.blend = non_negative("blend", blend)
        self.seed = whole_number("seed", seed)
        self._fitted: tuple[Committee, Probe, Knowledge] | None = None

    @property
    def knowledge(self) -> Knowledge:
        return self._fitted[2] if self._fitted else self.model.knowledge

    def fit(self, triples: Any = None) -> Self:
        """Fits the classifiers, each on at most 50,000 facts, and returns this object.

        Args:
            triples: true facts, whose weights are not used. By default, the model's own.
        """
        knowledge = copy.copy(self.model.knowledge)
        graph = knowledge.graph(knowledge.training)
        if triples is not None:
            graph = knowledge.align(read_triples(triples))
            knowledge.add_training(graph)
        if not len(graph):
            raise ValueError(f"There are no facts to fit on in {graph.name}.")
        graph = graph.take(first_rows(graph.ids))  # So the rows' order has no effect.

        known = knowledge.graph(knowledge.training)
        naive, sampler = UniformSampler(known), self.negatives
        sampler = NAMED[sampler](known) if isinstance(sampler, str) else sampler
        facts, rng = Queries.both_ways(graph.ids), np.random.default_rng([self.seed, 6])
        committee = self._empty_committee(facts, naive, rng)
        samplers = [naive, *[sampler] * (self.rounds - 1)] if sampler.adaptive else [sampler]
        count = -(-self.per_fact // len(samplers))
        for rows in facts.by_relation():
            if len(rows) < LEAST_FACTS:
                continue
            true = facts.take(rng.permutation(rows)[:_MOST_FACTS])
            features = committee.features(true)
            for source in samplers:
                false = source.corrupt(true, count, rng, committee)
                false = false.take(~naive.fact_index.contains(false))
                features = np.vstack([features, committee.features(false)])
                if len(features) - true.size >= LEAST_FACTS:
                    truth = np.arange(len(features)) < true.size
                    fitted = self._new_classifier(committee.width).fit(features, truth * 1)
                    committee.classifiers[int(true.directed[0])] = fitted
        self._fitted = committee, Probe.of(committee.model, graph.ids), knowledge
        return self

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes one file, with the model in it and no pickle. As safe as the model's `save`."""
        committee = self._scoring()
        assert self._fitted is not None
        settings = {name: getattr(self, name) for name in _SETTINGS}
        if not isinstance(self.negatives, str):
            del settings["negatives"]
        parts = committee.vectors, committee.scale, committee.blend, committee.classifiers
        state = {"settings": settings, "committee": parts, "probe": tuple(self._fitted[1])}
        storage.write(path, self.model, {**state, "training": self.knowledge.training})

    @classmethod
    def load(cls, path: str | os.PathLike[str], trusted: Sequence[str] = (), **kwargs: Any) -> Self:
        """Reads what `save` wrote.

        Args:
            path: the file.
            trusted: names of types that skops does not vouch for. The error lists any that the
                file needs. The default classifier needs none.
            **kwargs: passed to `load_model`.
        """
        model, state = storage.read(path, trusted, **kwargs)
        loaded, knowledge = cls(model, **state["settings"]), copy.copy(model.knowledge)
        knowledge.add_training(knowledge.graph(state["training"]))
        committee = Committee(model._scoring(), *state["committee"])
        loaded._fitted = committee, Probe(*state["probe"]), knowledge
        return loaded

    def _scoring(self) -> Committee:
        if self._fitted is None:
            raise ValueError("The classifiers are not fitted. Call `fit` first.")
        committee, probe, _ = self._fitted
        if not probe.holds(self.model._scoring()):
            raise ValueError("The model's weights changed after `fit`. Call `fit` again.")
        return committee

    def _empty_committee(
        self, facts: Queries, naive: NegativeSampler, rng: np.random.Generator
    ) -> Committee:
        scoring, vectors = self.model._scoring(), self.model.embeddings().to_numpy()
        if self.components and self.components < min(vectors.shape):
            some = vectors[:: -(-len(vectors) // _MOST_FACTS)]
            vectors = PCA(self.components, random_state=0).fit(some).transform(vectors)
        true = facts.take(rng.permutation(facts.size)[:_MOST_FACTS])
        scores = scoring.scores(Queries.join([true, naive.corrupt(true, 1, rng)]))
        scale = np.array([scores.mean(), scores.std() or 1], np.float32)
        return Committee(scoring, vectors, scale, self.blend, {})

    def _new_classifier(self, width: int) -> Any:
        if self.classifier is None:
            return HistGradientBoostingClassifier(
                max_iter=50,
                max_bins=63,
                l2_regularization=1.0,
                monotonic_cst=[1] + [0] * (width - 1),
                early_stopping=False,
                random_state=self.seed,
            )
        classifier = clone(self.classifier)
        unseeded = (
            name
            for name, value in classifier.get_params().items()
            if name.endswith("random_state") and value is None
        )
        return classifier.set_params(**dict.fromkeys(unseeded, self.seed))
