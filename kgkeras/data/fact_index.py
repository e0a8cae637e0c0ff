"""Looking up which candidates are known answers, at a cost that follows the batch."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

import numpy as np

from kgkeras.data.queries import Queries

_MOST_PAIRS = 1 << 62
_TRIPLES_AT_ONCE = 1 << 19


class AnswerIndex:
    """Distinct answers to queries, sorted by query and then by answer.

    Each is one number: that of its query, times the count of entities, plus the answer.

    Args:
        facts: the queries with their answers, whole or in parts.
        num_entities: the count of entities.
        num_relations: the count of relations.
        asked: if given, only the answers to those queries are kept, which is quicker.
    """

    def __init__(
        self,
        facts: Queries | Iterator[Queries],
        num_entities: int,
        num_relations: int,
        asked: Queries | None = None,
    ) -> None:
        self._entities = num_entities
        self._directed = 2 * num_relations
        parts = [facts] if isinstance(facts, Queries) else facts
        entries: Iterable[tuple[np.ndarray, np.ndarray]] = (
            (self._key(part.anchors, part.directed), part.answers) for part in parts
        )
        if asked is not None:
            sieve = _sieve(self._key(asked.anchors, asked.directed))
            entries = ((keys[kept], x[kept]) for keys, x in entries for kept in [sieve(keys)])
        # Each array ends in a sentinel, so a search never points past its end.
        end = np.array([np.iinfo(np.int64).max])
        self._queries = None
        if self._directed * num_entities**2 >= _MOST_PAIRS:  # Only the queries that occur count.
            entries = list(entries)
            self._queries = np.unique(np.concatenate([*(keys for keys, _ in entries), end]))
        pairs = np.concatenate([*(self._number(k) * num_entities + x for k, x in entries), end])
        pairs.sort()
        repeats = np.flatnonzero(pairs[1:] == pairs[:-1])
        self._pairs = np.delete(pairs, repeats) if len(repeats) else pairs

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
        flat = negatives.ravel()
        offered, counts = self._answered_by(flat)
        asked = self._key(queries.anchors, queries.directed)

        passed = _sieve(asked)(offered)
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

    def _answered_by(self, entities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns the keys of the queries that each answers, joined, and their counts."""
        offsets, answered = self._by_answer
        entries, counts = _spans(offsets[entities], offsets[entities + 1])
        return answered[entries], counts

    @cached_property
    def _by_answer(self) -> tuple[np.ndarray, np.ndarray]:
        keys, answers = self._entries(slice(-1))
        offsets = np.append(0, np.bincount(answers, minlength=self._entities).cumsum())
        return offsets, keys[np.argsort(answers)]

    def _entries(self, places: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]:
        """Returns their queries' keys, and their answers."""
        pairs = self._pairs[places]
        numbers = pairs // self._entities
        keys = numbers if self._queries is None else self._queries[numbers]
        return keys, pairs - numbers * self._entities

    def _number(self, keys: np.ndarray) -> np.ndarray:
        return keys if self._queries is None else np.searchsorted(self._queries, keys)

    def _bounds(self, queries: Queries) -> np.ndarray:
        first = self._first_pair(queries)
        return np.searchsorted(self._pairs, [first, first + self._entities])

    def _key(self, anchors: np.ndarray, directed: np.ndarray) -> np.ndarray:
        return anchors.astype(np.int64) * self._directed + directed

    def _first_pair(self, queries: Queries) -> np.ndarray:
        """Where each query's range of pairs starts; below all pairs if it has no answer."""
        keys = self._key(queries.anchors, queries.directed)
        numbers = self._number(keys)
        if self._queries is not None:
            numbers = np.where(self._queries[numbers] == keys, numbers, -1)
        return numbers * self._entities


class FactIndex(AnswerIndex):
    """Every one of some id triples, which may come in several arrays, in both directions."""

    def __init__(
        self,
        triples: np.ndarray | list[np.ndarray],
        num_entities: int,
        num_relations: int,
        asked: Queries | None = None,
    ) -> None:
        arrays = {id(x): x for x in triples}.values() if isinstance(triples, list) else [triples]
        parts = (
            Queries.both_ways(array[start : start + _TRIPLES_AT_ONCE])
            for array in arrays
            for start in range(0, len(array), _TRIPLES_AT_ONCE)
        )
        super().__init__(parts, num_entities, num_relations, asked)

    def _answered_by(self, entities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The facts that an entity answers are those that it anchors, reversed."""
        entries, counts = _spans(self._offsets[entities], self._offsets[entities + 1])
        keys, others = self._entries(entries)
        directed = keys - np.repeat(entities.astype(np.int64) * self._directed, counts)
        return self._key(others, directed ^ 1), counts

    @cached_property
    def _offsets(self) -> np.ndarray:
        firsts = self._number(np.arange(self._entities + 1) * self._directed)
        return np.searchsorted(self._pairs, firsts * self._entities)


def _sieve(wanted: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Its result gives the positions of the keys that are wanted, and of about 1% of the others."""
    size = 64 << len(wanted).bit_length()
    marks = np.zeros(size, bool)
    marks[wanted & (size - 1)] = True
    return lambda keys: np.flatnonzero(marks[keys & (size - 1)])


def _spans(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns all of `range(start, stop)` joined for every pair, and each range's length."""
    counts = stops - starts
    entries = np.repeat(stops - counts.cumsum(), counts)
    entries += np.arange(len(entries))
    return entries, counts
