"""Facts on the host: reading, labels, splits and indexes. Nothing here imports Keras."""

from kgkeras.data.descriptions import read_descriptions
from kgkeras.data.graph import Graph, Splits
from kgkeras.data.read import read_labelled, read_triples

__all__ = ["Graph", "Splits", "read_descriptions", "read_labelled", "read_triples"]
