"""Data sets that come already split: a folder of files, a benchmark set, or the embedded sample."""

from kgkeras.datasets.loading import load, load_descriptions

__all__ = ["load", "load_descriptions"]
