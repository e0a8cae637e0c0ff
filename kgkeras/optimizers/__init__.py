"""Optimizers that suit tables of vectors."""

from kgkeras.optimizers.adagrad import Adagrad
from kgkeras.optimizers.rowwise_adagrad import RowwiseAdagrad

__all__ = ["Adagrad", "RowwiseAdagrad"]
