"""The base class of all scorers."""

from collections.abc import Sequence

from keras import ops

from kgkeras.backend import Tensor
from kgkeras.layers.checksummed import ChecksummedLayer
from kgkeras.layers.scoring.metrics import METRICS, Metric, rounding


class ScoringLayer(ChecksummedLayer):
    """Scores triples of vectors. Higher is more plausible.

    A scorer is one method. Write `query` and name a `metric` to get the fast kernels:

    ```python
    @keras.saving.register_keras_serializable()
    class Diagonal(kg.layers.ScoringLayer):
        metric = "dot"

        def query(self, head, relation):
            return head * relation
    ```

    Or write `score`, which may be any formula that broadcasts. Every method takes vectors
    shaped (..., dim). As a layer, a scorer is called on `(head, relation, tail)`.

    Attributes:
        metric: how a query is compared with a tail: `"dot"`, `"l1"` or `"l2"`.
    """

    metric: str | None = None

    def query(self, head: Tensor, relation: Tensor) -> Tensor:
        """Returns the vector with which tails are compared."""
        raise NotImplementedError(f"{type(self).__name__} must define `query` or `score`.")

    def score(self, head: Tensor, relation: Tensor, tail: Tensor) -> Tensor:
        """Returns one score per triple, shaped (...)."""
        query = self.query(head, relation)
        return self._named_metric().paired(query, tail)

    def relation_query(self, head: Tensor, tail: Tensor) -> Tensor | None:
        """Optional: the vector with which relations are compared, to score them faster."""
        return None

    def invert(self, relation: Tensor) -> Tensor:
        """Optional: r' such that (t, r', h) scores as (h, r, t), for `reciprocal=False`."""
        raise NotImplementedError(
            f"{type(self).__name__} must define `invert` to be used with reciprocal=False."
        )

    def penalty(self, head: Tensor, relation: Tensor, tail: Tensor) -> Tensor | None:
        """Optional: what to add to the loss of each training fact, shaped (...)."""
        return None

    def call(self, inputs: Sequence[Tensor]) -> Tensor:
        return self.score(*inputs)

    @property
    def has_kernel(self) -> bool:
        """Whether candidates are scored with no (queries, candidates, dim) tensor."""
        return type(self).score is ScoringLayer.score

    def score_tails(self, head: Tensor, relation: Tensor, candidates: Tensor) -> Tensor:
        """Scores (..., q, dim) queries against (..., c, dim) tails, as (..., q, c)."""
        if self.has_kernel and head.shape[-2] != 1:
            return self._named_metric().all_pairs(self.query(head, relation), candidates)
        return self.score(head[..., None, :], relation[..., None, :], candidates[..., None, :, :])

    def score_relations(self, head: Tensor, candidates: Tensor, tail: Tensor) -> Tensor:
        """Scores (q, dim) pairs of entities against (c, dim) relations, as (q, c)."""
        query = self.relation_query(head, tail) if self._relation_query_is_current() else None
        if query is None:
            return self.score(head[:, None], candidates[None], tail[:, None])
        return self._named_metric().all_pairs(query, candidates)

    def slack(self, head: Tensor, relation: Tensor, candidates: Tensor, scores: Tensor) -> Tensor:
        """How far rounding may put `score_tails` from `score`, around the given scores."""
        if self.has_kernel:
            return self._named_metric().slack(self.query(head, relation), candidates, scores)
        return 8 * rounding(head) * (1 + ops.abs(scores))

    def _relation_query_is_current(self) -> bool:
        """False where a subclass changed the formula and inherited the old shortcut."""
        for cls in type(self).__mro__:
            if "relation_query" in vars(cls):
                return True
            if {"query", "score"} & vars(cls).keys():
                break
        return False

    def _named_metric(self) -> Metric:
        if self.metric not in METRICS:
            raise ValueError(
                f"{type(self).__name__} must set `metric` to one of {list(METRICS)} beside "
                f"`query`, or define `score`. Received: metric={self.metric!r}"
            )
        return METRICS[self.metric]
