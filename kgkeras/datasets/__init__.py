"""Data sets that come already split: a folder of files, or the embedded sample."""

from kgkeras.datasets.loading import load

__all__ = ["load"]
