"""Samplers: they turn a graph into batches of facts with negatives."""

from kgkeras.data.queries import Queries
from kgkeras.sampling.base import NegativeSampler
from kgkeras.sampling.uniform import UniformSampler

__all__ = ["NegativeSampler", "Queries", "UniformSampler"]
