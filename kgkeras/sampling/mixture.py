"""Several samplers as one."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np

from kgkeras.data.queries import Queries
from kgkeras.data.triples import union
from kgkeras.errors import non_negative
from kgkeras.sampling.base import Judge, NegativeSampler


class MixtureSampler(NegativeSampler):
    """Shares out a batch's negatives among other samplers, by weight.

    ```python
    parts = [kg.sampling.UniformSampler(train), kg.sampling.RangeSampler(train)]
    model.fit(kg.sampling.MixtureSampler(parts, weights=[3, 1]), epochs=20)
    ```

    Each part with a weight above 0 draws at least one negative. The first part that chooses
    the side to replace, as `BernoulliSampler` does, chooses it for all.

    Args:
        samplers: samplers of one graph.
        weights: one for each. By default they are equal.
        **kwargs: the arguments of `NegativeSampler`. By default, those of the first part.
    """

    def __init__(
        self,
        samplers: Sequence[NegativeSampler],
        weights: Sequence[float] | None = None,
        **kwargs: Any,
    ) -> None:
        if (
            not isinstance(samplers, list | tuple)
            or not samplers
            or not all(isinstance(part, NegativeSampler) for part in samplers)
        ):
            raise TypeError(f"`samplers` must be a list of samplers. Received: {samplers!r}")
        weights = [1.0] * len(samplers) if weights is None else list(weights)
        if len(weights) != len(samplers) or not sum(non_negative("weights", w) for w in weights):
            raise ValueError(
                f"`weights` must be {len(samplers)} numbers, not all 0. Received: {weights}"
            )
        first = samplers[0]
        if not all(_same_graph(first, part) for part in samplers[1:]):
            raise ValueError("The samplers of a mixture must all be made from the same graph.")
        names = ("negatives", "batch_size", "seed", "mask_known")
        super().__init__(first.graph, **{name: getattr(first, name) for name in names} | kwargs)
        self.samplers = [part for part, weight in zip(samplers, weights, strict=True) if weight]
        self.weights = np.array([weight for weight in weights if weight]) / sum(weights)
        self.adaptive = any(part.adaptive for part in self.samplers)
        for part in self.samplers:
            if part.adaptive:
                part.fact_index = self.fact_index
        self._share_out()

    def sample(self, queries: Queries, rng: np.random.Generator) -> np.ndarray:
        drawn = [np.atleast_2d(part.sample(queries, rng)) for part in self._parts]
        groups = math.lcm(*map(len, drawn))
        return np.hstack(
            [
                ids.take(range(part.negatives), axis=1, mode="wrap").repeat(groups // len(ids), 0)
                for part, ids in zip(self._parts, drawn, strict=True)
            ]
        )

    def allowed_negatives(self, queries: Queries, negatives: np.ndarray) -> np.ndarray:
        return np.hstack(
            [
                np.broadcast_to(
                    part.allowed_negatives(queries, ids), (queries.size, part.negatives)
                )
                for part, ids in self._columns(negatives)
            ]
        )

    def expected_counts(self, negatives: np.ndarray) -> np.ndarray:
        """Makes each part count by its weight. One that gives no counts is taken as uniform."""
        uniform = self.negatives / self.num_entities
        counts = []
        for (part, ids), weight in zip(self._columns(negatives), self.weights, strict=True):
            own = part.expected_counts(ids)
            counts.append(own * uniform if (own == 1).all() else own / weight)
        return np.hstack(counts)

    def head_chances(self) -> np.ndarray | None:
        return next((c for part in self._parts if (c := part.head_chances()) is not None), None)

    def consult(self, judge: Judge | None) -> None:
        super().consult(judge)
        for part in self._parts:
            part.consult(judge)

    def resized(self, negatives: int, shared: bool) -> Self:
        twin = super().resized(negatives, shared)
        twin._share_out()
        return twin

    def _share_out(self) -> None:
        counts = np.diff(np.round(self.weights.cumsum() * self.negatives), prepend=0).clip(1)
        self._parts = [
            part.resized(int(count), self.shared and part.shared)
            for part, count in zip(self.samplers, counts, strict=True)
        ]

    def _columns(self, negatives: np.ndarray) -> Iterator[tuple[NegativeSampler, np.ndarray]]:
        ends = np.cumsum([part.negatives for part in self._parts])
        return zip(self._parts, np.split(negatives, ends[:-1], axis=1), strict=True)


def _same_graph(first: NegativeSampler, other: NegativeSampler) -> bool:
    a, b = first.graph, other.graph
    labels = a.entity_vocabulary == b.entity_vocabulary
    labels &= a.relation_vocabulary == b.relation_vocabulary
    return a is b or (labels and np.array_equal(union(a.ids), union(b.ids)))
