"""Scoring triples with one fitted classifier for each relation and direction."""

from typing import Any

import numpy as np
from scipy.special import logit

from kgkeras.data.queries import Queries
from kgkeras.evaluation.scoring import Scoring, finite

_ROWS_AT_ONCE = 1 << 15
_SUREST = 1e-6


class Committee(Scoring):
    """A triple's score is its classifier's log-odds, plus `blend` times the model's score.

    Where there is no classifier, it is the model's score alone.

    Args:
        model: the scoring of the model whose vectors these are.
        vectors: one for each entity.
        scale: the mean and the standard deviation by which the model's score is standardised.
        blend: see above.
        classifiers: by directed relation.
    """

    def __init__(
        self,
        model: Scoring,
        vectors: np.ndarray,
        scale: np.ndarray,
        blend: float,
        classifiers: dict[int, Any],
    ) -> None:
        self.model, self.vectors, self.scale, self.blend = model, vectors, scale, blend
        self.classifiers = classifiers

    @property
    def width(self) -> int:
        return 1 + 2 * self.vectors.shape[1]

    def features(self, queries: Queries) -> np.ndarray:
        """Returns the model's score, the anchor's vector and the answer's, side by side."""
        scores = (self.model.scores(queries)[:, None] - self.scale[0]) / self.scale[1]
        return np.hstack([scores, self.vectors[queries.anchors], self.vectors[queries.answers]])

    def scores(self, queries: Queries) -> np.ndarray:
        scores = np.empty(queries.size, np.float32)
        for part in queries.by_relation():
            classifier = self.classifiers.get(int(queries.directed[part[0]]))
            for rows in np.array_split(part, -(-len(part) // _ROWS_AT_ONCE)):
                features = self.features(queries.take(rows))
                scores[rows] = features[:, 0]
                if classifier is not None:
                    scores[rows] = _log_odds(classifier, features) + self.blend * scores[rows]
        return finite(scores)


def _log_odds(classifier: Any, features: np.ndarray) -> np.ndarray:
    if hasattr(classifier, "decision_function"):
        return classifier.decision_function(features)
    return logit(classifier.predict_proba(features)[:, 1].astype(float).clip(_SUREST, 1 - _SUREST))
