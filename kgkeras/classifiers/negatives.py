"""The named kinds of negatives for the classifiers."""

from collections.abc import Callable

from kgkeras import sampling
from kgkeras.data import Graph


def _half_naive(kind: type[sampling.NegativeSampler]) -> Callable[[Graph], sampling.MixtureSampler]:
    """No range is applied when ranking, so a classifier must see the other entities too."""
    return lambda graph: sampling.MixtureSampler([sampling.UniformSampler(graph), kind(graph)])


NAMED: dict[str, Callable[[Graph], sampling.NegativeSampler]] = {
    "naive": sampling.UniformSampler,
    "range": _half_naive(sampling.RangeSampler),
    "cooccurrence": _half_naive(sampling.CooccurrenceSampler),
    "hard": lambda graph: sampling.HardNegativeSampler(graph, pool=32),
}
