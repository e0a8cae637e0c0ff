"""What a classifier sees of a triple."""

import numpy as np
from sklearn.decomposition import PCA

from kgkeras.data.queries import Queries
from kgkeras.evaluation.scoring import Scoring

_MOST_VECTORS_TO_FIT = 50_000


class Features:
    """The model's score for a query's answer, then the two entities' vectors.

    Args:
        scoring: the model's.
        vectors: one for each entity.
    """

    def __init__(self, scoring: Scoring, vectors: np.ndarray) -> None:
        self.scoring, self.vectors = scoring, vectors
        self.width = 1 + 2 * vectors.shape[1]

    def __call__(self, queries: Queries) -> np.ndarray:
        scores = self.scoring.scores(queries)[:, None]
        return np.hstack([scores, self.vectors[queries.anchors], self.vectors[queries.answers]])


def shortened(vectors: np.ndarray, components: int | None) -> np.ndarray:
    """Returns the vectors' first principal components. A tree's time grows with their number."""
    if components is None or components >= min(vectors.shape):
        return vectors
    some = vectors[:: -(-len(vectors) // _MOST_VECTORS_TO_FIT)]
    return PCA(components, random_state=0).fit(some).transform(vectors).astype(np.float32)
