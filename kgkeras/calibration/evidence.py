"""The numbers about a triple from which its probability is worked out."""

import numpy as np

from kgkeras.data.knowledge import Knowledge
from kgkeras.data.queries import Queries
from kgkeras.evaluation.scoring import Scoring

_MOST_RIVALS = 4096
_TRIPLES_AT_ONCE = 256
WITH_CONTEXT = 16


def choose_rivals(knowledge: Knowledge, rng: np.random.Generator) -> np.ndarray:
    """Returns the entities with which an answer is compared: all, or a sample of a large graph."""
    return np.sort(rng.permutation(len(knowledge.entities))[:_MOST_RIVALS])


def evidence(
    scoring: Scoring, knowledge: Knowledge, triples: np.ndarray, rivals: np.ndarray
) -> np.ndarray:
    """Returns a row for each id triple. Its first number is the score that `predict` gives.

    With no rivals that is all. Otherwise there is context, since a ranking loss leaves each
    query's scores free to shift. For each of the triple's two queries it holds:

    - the score;
    - the logarithm of the softmax's denominator, with and without the known answers;
    - the answer's share of each of those;
    - the logarithms of its rank among the rest, of the number of known answers, and of the
      anchor's number of facts.
    """
    if not len(rivals):
        return scoring.scores(Queries.of(triples, backward=False))[:, None].astype(float)
    index, counts = knowledge.training_index(), knowledge.training_degrees()
    rows = np.empty((len(triples), WITH_CONTEXT))
    for start in range(0, len(triples), _TRIPLES_AT_ONCE):
        part = slice(start, start + _TRIPLES_AT_ONCE)
        queries = Queries.both_ways(triples[part])
        own, others = scoring.scores(queries), scoring.score_table(queries, rivals)
        others[queries.answers[:, None] == rivals] = -np.inf
        everyone = _log_total(own, others)
        others[index.known_among(queries, rivals)] = -np.inf
        # A soft count, so that rounding in a close call cannot move a probability.
        beaten_by = (1 + np.tanh(2 * (others - own[:, None]))).sum(axis=1) / 2
        sizes = np.log1p([beaten_by, index.counts(queries), counts[queries.anchors]])
        totals = np.stack([everyone, _log_total(own, others)])
        columns = [own, *totals, *np.exp(own - totals), *sizes]
        rows[part] = np.reshape(columns, (WITH_CONTEXT, -1)).T
    return rows


def _log_total(own: np.ndarray, others: np.ndarray) -> np.ndarray:
    top = np.maximum(own, others.max(axis=1))
    return top + np.log(np.exp(own - top) + np.exp(others - top[:, None]).sum(axis=1))
