"""Samplers: they turn a graph into batches of facts with negatives."""

from kgkeras.data.queries import Queries
from kgkeras.sampling.adversarial import AdversarialSampler
from kgkeras.sampling.base import NegativeSampler
from kgkeras.sampling.bernoulli import BernoulliSampler
from kgkeras.sampling.cooccurrence import CooccurrenceSampler
from kgkeras.sampling.degree import DegreeSampler
from kgkeras.sampling.hard import HardNegativeSampler
from kgkeras.sampling.in_batch import InBatchSampler
from kgkeras.sampling.known import KnownNegativeSampler
from kgkeras.sampling.local_closed_world import LocalClosedWorldSampler
from kgkeras.sampling.mixture import MixtureSampler
from kgkeras.sampling.range import RangeSampler
from kgkeras.sampling.uniform import UniformSampler

__all__ = [
    "AdversarialSampler",
    "BernoulliSampler",
    "CooccurrenceSampler",
    "DegreeSampler",
    "HardNegativeSampler",
    "InBatchSampler",
    "KnownNegativeSampler",
    "LocalClosedWorldSampler",
    "MixtureSampler",
    "NegativeSampler",
    "Queries",
    "RangeSampler",
    "UniformSampler",
]
