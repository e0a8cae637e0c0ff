"""A second model that learns to propose negatives, after KBGAN (Cai and Wang, 2018)."""

from typing import Any

import numpy as np
from scipy.special import softmax

from kgkeras.data.queries import Queries
from kgkeras.errors import non_negative, positive_int
from kgkeras.sampling.hard import HardNegativeSampler


class AdversarialSampler(HardNegativeSampler):
    """Lets a small DistMult generator choose from each pool, and trains it as the model trains.

    ```python
    model.fit(kg.sampling.AdversarialSampler(train), epochs=20)
    ```

    The generator draws by the softmax of its own scores. Its reward is the model's score for
    the negative, and it follows the policy gradient of the expected reward. It lives in the
    sampler, so a run that resumes in another process starts with a new one.

    Args:
        graph: the training facts.
        negatives: the number of negatives that a batch shares.
        batch_size: the number of facts in a batch.
        seed: chooses the order, the pools and the generator's first weights.
        dim: the width of the generator's vectors.
        learning_rate: that of the generator.
        **kwargs: the other arguments of `HardNegativeSampler`.
    """

    def __init__(
        self,
        graph: Any,
        negatives: int = 256,
        batch_size: int = 1024,
        seed: int = 0,
        dim: int = 16,
        learning_rate: float = 0.3,
        **kwargs: Any,
    ) -> None:
        super().__init__(graph, negatives, batch_size, seed, **kwargs)
        self.learning_rate = non_negative("learning_rate", learning_rate)
        # The entities' rows, then those of the directed relations.
        shape = self.num_entities + 2 * len(self.graph.relations), positive_int("dim", dim)
        self.generator = np.random.default_rng([self.seed, 4]).normal(0, 0.3, shape).astype("f4")
        self._squares = np.full(len(self.generator), 1e-12, np.float32)

    def choose(
        self,
        askers: Queries,
        candidates: np.ndarray,
        scores: np.ndarray,
        known: np.ndarray,
        rng: np.random.Generator,
    ) -> np.ndarray:
        rows = askers.anchors, self.num_entities + askers.directed, candidates
        anchors, relations, others = (self.generator[ids] for ids in rows)
        queries = anchors * relations
        chances = softmax(np.where(known, np.float32(-1e30), queries @ others.mT), axis=-1)

        ascent = chances * (scores - (chances * scores).sum(axis=-1, keepdims=True))
        pull = ascent @ others
        gradients = pull * relations, pull * anchors, ascent.mT @ queries
        self._climb(np.hstack(rows).ravel(), np.hstack(gradients).reshape(-1, others.shape[-1]))

        draws = rng.random((*askers.anchors.shape, 1), np.float32)
        return (chances.cumsum(axis=-1)[..., :-1] <= draws).sum(axis=-1)

    def _climb(self, rows: np.ndarray, gradients: np.ndarray) -> None:
        """Takes an Adagrad step, so that the scale of the model's scores does not matter."""
        np.add.at(self._squares, rows, np.square(gradients).mean(axis=1))
        steps = gradients * (self.learning_rate / np.sqrt(self._squares[rows]))[:, None]
        cells = rows[:, None].astype(np.int64) * steps.shape[1] + np.arange(steps.shape[1])
        np.add.at(self.generator.ravel(), cells.ravel(), steps.ravel())
