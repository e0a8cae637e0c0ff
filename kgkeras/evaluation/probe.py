"""Noticing that a model's weights changed after something was fitted to its scores."""

from typing import NamedTuple

import numpy as np

from kgkeras.data.queries import Queries
from kgkeras.evaluation.scoring import Scoring

_TRIPLES = 128


class Probe(NamedTuple):
    """Some id triples and the scores that they had. Any way of changing the weights shows."""

    triples: np.ndarray
    scores: np.ndarray

    @classmethod
    def of(cls, scoring: Scoring, triples: np.ndarray) -> "Probe":
        triples = triples[:: -(-len(triples) // _TRIPLES)]
        return cls(triples, scoring.scores(Queries.both_ways(triples)))

    def holds(self, scoring: Scoring) -> bool:
        """Allows for the rounding of another back end or processor."""
        changes = scoring.scores(Queries.both_ways(self.triples)) - self.scores
        return bool(np.abs(changes).max() <= 1e-4 * np.abs(self.scores).max())
