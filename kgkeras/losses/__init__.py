"""Keras losses that set each fact's score against those of its negatives."""

from kgkeras.losses.base import MASKED, RankingLoss
from kgkeras.losses.pairwise_hinge import PairwiseHinge
from kgkeras.losses.pointwise_cross_entropy import PointwiseCrossEntropy
from kgkeras.losses.sampled_softmax import SampledSoftmax
from kgkeras.losses.self_adversarial import SelfAdversarial
from kgkeras.losses.symmetric_kl import SymmetricKL

__all__ = [
    "MASKED",
    "PairwiseHinge",
    "PointwiseCrossEntropy",
    "RankingLoss",
    "SampledSoftmax",
    "SelfAdversarial",
    "SymmetricKL",
]
