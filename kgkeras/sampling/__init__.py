"""Samplers: they turn a graph into batches of facts with negatives."""

from kgkeras.data.queries import Queries
from kgkeras.sampling.base import NegativeSampler
from kgkeras.sampling.degree import DegreeSampler
from kgkeras.sampling.uniform import UniformSampler

__all__ = ["DegreeSampler", "NegativeSampler", "Queries", "UniformSampler"]
