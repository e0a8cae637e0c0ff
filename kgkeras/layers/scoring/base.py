"""The base class of all scorers."""

from collections.abc import Sequence
from typing import Any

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
        metric: how a query is compared with a tail: `"dot"`, `"l1"`, `"l2"`, or `"moduli"` for
            the L1 distance of complex vectors.
        by_relation: whether facts come in runs of one relation, with that relation's vector
            given once. Set it if a relation's vector is large. Defining `project` sets it.
    """

    metric: str | None = None
    by_relation = False

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "project" in vars(cls):
            cls.by_relation = True

    def query(self, head: Tensor, relation: Tensor) -> Tensor:
        """Returns the vector with which tails are compared."""
        raise NotImplementedError(f"{type(self).__name__} must define `query` or `score`.")

    def score(self, head: Tensor, relation: Tensor, tail: Tensor) -> Tensor:
        """Returns one score per triple, shaped (...)."""
        return self._compare(self.query(head, relation), relation, tail)

    def project(self, entity: Tensor, relation: Tensor) -> Tensor:
        """Optional: a tail as the relation sees it, before it is compared with the query."""
        return entity

    def relation_width(self, dim: int) -> int:
        """Optional: the width of a relation's vector, given that of an entity's."""
        return dim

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

    def squares(self, head: Tensor, relation: Tensor, tail: Tensor) -> list[Tensor]:
        """Optional: the squared magnitudes on which a model's `n3` and `l2` penalties act."""
        return [head * head, relation * relation, tail * tail]

    def call(self, inputs: Sequence[Tensor]) -> Tensor:
        return self.score(*inputs)

    @property
    def has_kernel(self) -> bool:
        """Whether candidates are scored with no (queries, candidates, dim) tensor."""
        return type(self).score is ScoringLayer.score

    def score_tails(self, head: Tensor, relation: Tensor, candidates: Tensor) -> Tensor:
        """Scores (..., q, dim) queries against (..., c, dim) tails, as (..., q, c).

        The queries have a relation each, or share one that is shaped (..., 1, width).
        """
        return self.score_prepared_tails(self.prepare_heads(head, relation), relation, candidates)

    def prepare_heads(self, head: Tensor, relation: Tensor) -> Tensor:
        """The part of a score that needs no tail. A step works it out, and its gradient, once."""
        return self.query(head, relation) if self.has_kernel else head

    def score_prepared(self, prepared: Tensor, relation: Tensor, tail: Tensor) -> Tensor:
        """As `score`, after `prepare_heads`."""
        return (self._compare if self.has_kernel else self.score)(prepared, relation, tail)

    def score_prepared_tails(self, prepared: Tensor, relation: Tensor, tails: Tensor) -> Tensor:
        """As `score_tails`, after `prepare_heads`."""
        shared = relation.shape[-2] == 1 or type(self).project is ScoringLayer.project
        # For a single query, the only kernel worth using is one matrix times a vector.
        pays = prepared.shape[-2] != 1 or (self.metric == "dot" and len(prepared.shape) == 2)
        if self.has_kernel and shared and pays:
            return self._named_metric().all_pairs(prepared, self.project(tails, relation))
        spread = prepared[..., None, :], relation[..., None, :], tails[..., None, :, :]
        return self.score_prepared(*spread)

    def score_relations(self, head: Tensor, candidates: Tensor, tail: Tensor) -> Tensor:
        """Scores (q, dim) pairs of entities against (c, dim) relations, as (q, c)."""
        query = self.relation_query(head, tail) if self.has_relation_kernel else None
        if query is None:
            return self.score(head[:, None], candidates[None], tail[:, None])
        return self._named_metric().all_pairs(query, candidates)

    def slack(self, head: Tensor, relation: Tensor, candidates: Tensor, scores: Tensor) -> Tensor:
        """How far rounding may put `score_tails` from `score`, around the given scores."""
        if not self.has_kernel:
            return 8 * rounding(head) * (1 + ops.abs(scores))
        query, tails = self.query(head, relation), self.project(candidates, relation)
        slack = self._named_metric().slack(query, tails, scores)
        if self.by_relation:  # A projection can be far shorter than what it is made from.
            longest = ops.max(ops.sum(ops.abs(candidates), axis=-1))
            slack += 2**-22 * (longest + ops.sum(ops.abs(head), axis=-1, keepdims=True))
        return slack

    @property
    def has_relation_kernel(self) -> bool:
        """Whether `relation_query` is defined, and not for a formula that a subclass changed."""
        for cls in type(self).__mro__:
            if "relation_query" in vars(cls):
                return cls is not ScoringLayer
            if {"query", "score", "project"} & vars(cls).keys():
                break
        return False

    def _compare(self, query: Tensor, relation: Tensor, tail: Tensor) -> Tensor:
        return self._named_metric().paired(query, self.project(tail, relation))

    def _named_metric(self) -> Metric:
        if self.metric not in METRICS:
            raise ValueError(
                f"{type(self).__name__} must set `metric` to one of {list(METRICS)} beside "
                f"`query`, or define `score`. Received: metric={self.metric!r}"
            )
        return METRICS[self.metric]
