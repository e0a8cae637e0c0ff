"""The numbers about a triple from which its probability is worked out."""

import numpy as np

from kgkeras.data.knowledge import Knowledge
from kgkeras.data.queries import Queries
from kgkeras.data.triples import degrees
from kgkeras.evaluation.scoring import Scoring

_YARDSTICKS = 256
_TRIPLES_AT_ONCE = 8192
WITH_CONTEXT = 10


def choose_yardsticks(knowledge: Knowledge, rng: np.random.Generator) -> np.ndarray:
    """Returns random entities, whose scores show what is usual for a query."""
    return rng.permutation(len(knowledge.entities))[:_YARDSTICKS]


def evidence(
    scoring: Scoring, knowledge: Knowledge, triples: np.ndarray, yardsticks: np.ndarray
) -> np.ndarray:
    """Returns a row for each id triple. Its first number is the score that `predict` gives.

    With no yardsticks that is all. Otherwise there is context, since a ranking loss leaves each
    query's scores free to shift. For each of the triple's two queries: its score, the mean and
    the spread of the yardsticks' scores, and the logarithms of its number of known answers and
    of its entity's number of facts.
    """
    if not len(yardsticks):
        return scoring.scores(Queries.of(triples, backward=False))[:, None].astype(float)
    known = knowledge.training_index()
    counts = degrees(knowledge.training, len(knowledge.entities))
    rows = np.empty((len(triples), WITH_CONTEXT))
    for start in range(0, len(triples), _TRIPLES_AT_ONCE):
        part = slice(start, start + _TRIPLES_AT_ONCE)
        queries = Queries.both_ways(triples[part])
        usual = scoring.score_table(queries, yardsticks)
        sizes = np.log1p([known.counts(queries), counts[queries.anchors]])
        columns = [scoring.scores(queries), usual.mean(axis=1), usual.std(axis=1), *sizes]
        rows[part] = np.reshape(columns, (WITH_CONTEXT, -1)).T
    return rows
