"""Keras layers: tables of vectors, and scorers that compare them."""

from kgkeras.layers.embedding_table import EmbeddingTable
from kgkeras.layers.scoring.base import ScoringLayer
from kgkeras.layers.scoring.complex import ComplExLayer
from kgkeras.layers.scoring.transe import TransELayer

__all__ = ["ComplExLayer", "EmbeddingTable", "ScoringLayer", "TransELayer"]
