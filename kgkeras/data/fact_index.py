"""Looking up which candidates are known answers, at a cost that follows the batch."""

from functools import cached_property

import numpy as np
import pandas as pd

from kgkeras.data.queries import Queries


class AnswerIndex:
    """Distinct answers to queries, sorted by query and then by answer.

    With `asked`, only the answers to those queries are kept, which is quicker.
    """

    def __init__(
        self, facts: Queries, num_entities: int, num_relations: int, asked: Queries | None = None
    ) -> None:
        self._entities = num_entities
        self._directed = 2 * num_relations
        keys, answers = self._key(facts.anchors, facts.directed), facts.answers
        if asked is not None:
            kept = _may_be_in(keys, self._key(asked.anchors, asked.directed))
            keys, answers = keys[kept], answers[kept]
        numbers, keys = pd.factorize(keys, sort=True)
        # Each array ends in a sentinel, so a search never points past its end.
        end = np.iinfo(np.int64).max
        self._queries = np.append(keys, end)
        pairs = np.sort(numbers * num_entities + answers)
        self._pairs = np.append(pairs[np.diff(pairs, prepend=-1) > 0], end)

    def contains(self, queries: Queries) -> np.ndarray:
        """Returns, for each query, whether its answer makes a known fact."""
        pairs = self._first_pair(queries) + queries.answers
        return self._pairs[np.searchsorted(self._pairs, pairs)] == pairs

    def counts(self, queries: Queries) -> np.ndarray:
        """Returns each query's number of answers."""
        starts, stops = self._bounds(queries)
        return stops - starts

    def draw(self, queries: Queries, rng: np.random.Generator) -> np.ndarray:
        """Returns a random answer to each query, or -1 where it has none."""
        starts, stops = self._bounds(queries)
        picks = starts + (rng.random(starts.shape) * (stops - starts)).astype(int)
        return np.where(stops > starts, self._pairs[picks] % self._entities, -1)

    def known_among(self, queries: Queries, candidates: np.ndarray) -> np.ndarray:
        """Marks the known answers among sorted, distinct candidates: (queries, candidates).

        The cost follows the number of answers that the queries have.
        """
        first = self._first_pair(queries)
        low, high = int(candidates[0]), int(candidates[-1]) + 1
        entries, counts = _spans(*np.searchsorted(self._pairs, [first + low, first + high]))
        columns = self._pairs[entries] - np.repeat(first + low, counts)
        rows = np.repeat(np.arange(queries.size) * len(candidates), counts)
        if high - low > len(candidates):
            answers = columns + low
            columns = np.searchsorted(candidates, answers)
            listed = candidates[columns] == answers
            rows, columns = rows[listed], columns[listed]
        known = np.zeros((queries.size, len(candidates)), bool)
        known.ravel()[rows + columns] = True
        return known

    def known_negatives(self, queries: Queries, negatives: np.ndarray) -> np.ndarray:
        """Marks the known answers among (groups, k) negatives: (queries, k).

        The queries are cut into equal groups, and each group has its own row of negatives.
        The cost follows the negatives' degrees. Those of random entities are small, while
        a query such as (?, gender, female) has a great many answers.
        """
        groups, k = negatives.shape
        if groups == queries.size:
            each = queries.take(np.arange(groups)[:, None])
            return self.contains(each._replace(answers=negatives))
        offsets, answered = self._by_answer
        flat = negatives.ravel()
        entries, counts = _spans(offsets[flat], offsets[flat + 1])
        offered = answered[entries]
        asked = self._key(queries.anchors, queries.directed)

        passed = _may_be_in(offered, asked)
        offered, columns = offered[passed], np.repeat(np.arange(len(flat)), counts)[passed]
        if groups > 1:
            group, columns = np.divmod(columns, k)
            offered = offered * groups + group
            asked = asked * groups + np.arange(queries.size) // (queries.size // groups)

        asked, rows = np.unique(asked, return_inverse=True)
        found = np.searchsorted(asked[:-1], offered)
        known = np.zeros((len(asked), k), bool)
        known.ravel()[(found * k + columns)[asked[found] == offered]] = True
        return known.take(rows, axis=0)

    @cached_property
    def _by_answer(self) -> tuple[np.ndarray, np.ndarray]:
        """A CSR map from an entity to the keys of the queries that it answers."""
        numbers, answers = np.divmod(self._pairs[:-1], self._entities)
        offsets = np.append(0, np.bincount(answers, minlength=self._entities).cumsum())
        return offsets, self._queries[numbers[np.argsort(answers)]]

    def _bounds(self, queries: Queries) -> np.ndarray:
        first = self._first_pair(queries)
        return np.searchsorted(self._pairs, [first, first + self._entities])

    def _key(self, anchors: np.ndarray, directed: np.ndarray) -> np.ndarray:
        return anchors.astype(np.int64) * self._directed + directed

    def _first_pair(self, queries: Queries) -> np.ndarray:
        """Where each query's range of pairs starts; below all pairs if it has no answer."""
        keys = self._key(queries.anchors, queries.directed)
        numbers = np.searchsorted(self._queries, keys)
        return np.where(self._queries[numbers] == keys, numbers, -1) * self._entities


class FactIndex(AnswerIndex):
    """Every one of some id triples, in both directions."""

    def __init__(
        self,
        triples: np.ndarray,
        num_entities: int,
        num_relations: int,
        asked: Queries | None = None,
    ) -> None:
        super().__init__(Queries.both_ways(triples), num_entities, num_relations, asked)

    @cached_property
    def _by_answer(self) -> tuple[np.ndarray, np.ndarray]:
        """Needs no sort: the facts that an entity answers are those that it anchors, reversed."""
        numbers, others = np.divmod(self._pairs[:-1], self._entities)
        entities, directed = np.divmod(self._queries[numbers], self._directed)
        offsets = np.searchsorted(entities, np.arange(self._entities + 1))
        return offsets, self._key(others, directed ^ 1)


def _may_be_in(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Returns the positions of the keys that are wanted, and of about 1% of the others."""
    size = 64 << len(wanted).bit_length()
    sieve = np.zeros(size, bool)
    sieve[wanted & (size - 1)] = True
    return np.flatnonzero(sieve[keys & (size - 1)])


def _spans(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns all of `range(start, stop)` joined for every pair, and each range's length."""
    counts = stops - starts
    entries = np.repeat(stops - counts.cumsum(), counts)
    entries += np.arange(len(entries))
    return entries, counts
