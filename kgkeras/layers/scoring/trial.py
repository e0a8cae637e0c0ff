"""Trying a scorer's methods on made-up vectors, so that a fault shows before training."""

from collections.abc import Callable

import numpy as np
from keras import ops

from kgkeras.backend import Tensor
from kgkeras.errors import positive_int
from kgkeras.layers.scoring.base import ScoringLayer


def build_and_try(scorer: ScoringLayer, dim: int, reciprocal: bool) -> bool:
    """Creates the scorer's weights, and raises an error if it cannot be used at this width.

    Returns:
        Whether the scorer has a penalty of its own.
    """
    name = type(scorer).__name__
    width = positive_int(f"{name}.relation_width", scorer.relation_width(dim))
    if not scorer.built:
        scorer.build([(None, dim), (None, width), (None, dim)])

    def attempt(method: Callable[..., Tensor], *vectors: np.ndarray) -> Tensor:
        try:
            result = method(*map(ops.convert_to_tensor, vectors))
        except NotImplementedError:
            raise
        except Exception as error:  # Each back end has its own errors for shapes.
            raise ValueError(
                f"{name} cannot score entities of width {dim} and relations of width {width}, "
                f"shaped {', '.join(str(v.shape) for v in vectors)}: {error}"
            ) from error
        return None if result is None else np.asarray(result)

    def expect(method: str, result: np.ndarray, shape: tuple[int, ...]) -> None:
        if np.shape(result) != shape:
            raise ValueError(
                f"{name}.{method} must return one score per triple, by reducing the last axis. "
                f"Expected the shape {shape}. Received: {np.shape(result)}"
            )

    rng = np.random.default_rng(0)
    head, relation, tail = (
        rng.normal(0, dim**-0.5, (3, n)).astype(np.float32) for n in (dim, width, dim)
    )
    if scorer.has_kernel:
        query, seen = attempt(scorer.query, head, relation), attempt(scorer.project, tail, relation)
        if np.shape(query) != np.shape(seen):
            raise ValueError(
                f"{name}.query must return one vector per query, as wide as a tail. "
                f"Expected the shape {np.shape(seen)}. Received: {np.shape(query)}"
            )
    scores = attempt(scorer.score, head, relation, tail)
    expect("score", scores, (3,))
    table = attempt(scorer.score, head[:2, None], relation[:2, None], tail[None])
    expect("score", table, (2, 3))
    if not _alike(np.diagonal(table), scores[:2]):
        raise ValueError(
            f"{name} must give a triple one score, whatever else is in the batch. "
            "Work on the last axis alone, with axis=-1, and use nothing random."
        )
    if (penalty := attempt(scorer.penalty, head, relation, tail)) is not None and penalty.ndim:
        expect("penalty", penalty, (3,))
    if not reciprocal:
        inverse = attempt(scorer.invert, relation)
        if not _alike(attempt(scorer.score, tail, inverse, head), scores):
            raise ValueError(
                f"{name}.invert does not fit its score: (t, invert(r), h) must score as "
                "(h, r, t). Define it, or use reciprocal=True."
            )
    return penalty is not None


def _alike(a: np.ndarray, b: np.ndarray) -> bool:
    return np.allclose(a, b, rtol=1e-2, atol=1e-4, equal_nan=True)
