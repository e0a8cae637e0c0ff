"""Optimizers that suit large tables."""

from kgkeras.optimizers.rowwise_adagrad import RowwiseAdagrad

__all__ = ["RowwiseAdagrad"]
