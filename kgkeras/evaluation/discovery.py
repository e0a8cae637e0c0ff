"""The likeliest missing facts of a whole graph.

For each of a triple's two queries, take (1 + its known answers) / the triple's rank among its
new ones. The triple's promise is the geometric mean of the two. It is at most the greater, so
the best triples are among the first few answers of the queries that have many.
"""

import bisect
from typing import Any

import numpy as np
import pandas as pd

from kgkeras.data.fact_index import FactIndex
from kgkeras.data.knowledge import Knowledge
from kgkeras.data.queries import Queries
from kgkeras.data.triples import NO_TRIPLES, new_rows, union
from kgkeras.errors import positive_int
from kgkeras.evaluation.labelled import label_ids
from kgkeras.evaluation.ranking import rank_triples
from kgkeras.evaluation.scoring import Scoring
from kgkeras.evaluation.search import best_entities
from kgkeras.progress import if_slow

_SHORTLIST, _SHORTLIST_PER_FACT = 20_000, 4
_MOST_SCORES = 1 << 30
_RANKED_AT_ONCE = 8192


def discover(
    scoring: Scoring,
    knowledge: Knowledge,
    learnt: np.ndarray,
    k: int,
    relations: Any,
    exclude_held_out: bool,
) -> pd.DataFrame:
    """`learnt` marks the entities that may be answers."""
    k, facts = positive_int("k", k), knowledge.training
    if exclude_held_out:
        facts = union(facts, knowledge.held_out)
    if relations is not None:
        facts = facts[np.isin(facts[:, 1], label_ids(knowledge.relations, relations))]
    known, answers = knowledge.index(facts), np.flatnonzero(learnt).astype(np.int32)
    asking = facts[learnt[facts[:, ::2]].all(axis=1) & knowledge.mentioned()[1][facts[:, 1]]]
    size = max(min(_SHORTLIST, _MOST_SCORES // len(answers)), _SHORTLIST_PER_FACT * k)
    triples = _shortlist(scoring, asking, known, answers, size)
    has_loops = np.isin(triples[:, 1], facts[facts[:, 0] == facts[:, 2], 1])
    triples = triples[(triples[:, 0] != triples[:, 2]) | has_loops]

    promise = np.empty(len(triples))
    for start in if_slow(range(0, len(triples), _RANKED_AT_ONCE), "Ranking"):
        part = triples[start : start + _RANKED_AT_ONCE]
        counts = known.counts(Queries.both_ways(part)).reshape(2, -1)
        ratios = (1 + counts) / rank_triples(scoring, part, answers, known)
        promise[start : start + len(part)] = np.sqrt(ratios.prod(axis=0))
    scores = scoring.scores(Queries.of(triples, backward=False))
    best = np.lexsort((-scores, -promise))[:k]
    places = np.arange(len(best))
    held_out = ~np.isin(places, new_rows(triples[best], knowledge.held_out))
    return knowledge.graph(triples[best]).frame_with(
        score=scores[best], promise=promise[best], rank=places + 1, held_out=held_out
    )


def _shortlist(
    scoring: Scoring, facts: np.ndarray, known: FactIndex, answers: np.ndarray, size: int
) -> np.ndarray:
    """Returns about `size` new triples, of each query in proportion to 1 + its known answers."""
    queries = Queries.both_ways(facts)
    keys = queries.anchors.astype(np.int64) << 32 | queries.directed
    _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    busiest = np.argsort(-counts, kind="stable")[:size]
    queries, counts = queries.take(firsts[busiest]), counts[busiest]

    unit = 1 + int(counts.max(initial=0))

    def depths(step: int) -> np.ndarray:
        return np.minimum((1 + counts) * (step / unit), len(answers)).astype(int)

    depth = depths(bisect.bisect(range(unit * len(answers)), size, key=lambda s: depths(s).sum()))
    groups = np.ceil(np.log2(np.maximum(depth, 1)) / 2)  # Like depths are searched together.
    found = [NO_TRIPLES]
    for group in np.unique(groups[depth > 0]):
        rows = np.flatnonzero((groups == group) & (depth > 0))
        best = best_entities(scoring, queries.take(rows), int(depth[rows].max()), answers, known)
        best = best.take(best.positions <= depth[rows][best.queries])
        found.append(queries.take(rows[best.queries])._replace(answers=best.ids).triples)
    return union(*found)
