"""Keras layers: tables of vectors, and scorers that compare them."""

from kgkeras.layers.embedding_table import EmbeddingTable
from kgkeras.layers.scoring.algebra import transform
from kgkeras.layers.scoring.base import ScoringLayer
from kgkeras.layers.scoring.complex import ComplExLayer
from kgkeras.layers.scoring.distmult import DistMultLayer
from kgkeras.layers.scoring.hole import HolELayer
from kgkeras.layers.scoring.pairre import PairRELayer
from kgkeras.layers.scoring.quate import QuatELayer
from kgkeras.layers.scoring.rescal import RESCALLayer
from kgkeras.layers.scoring.rotate import RotatELayer
from kgkeras.layers.scoring.simple import SimplELayer
from kgkeras.layers.scoring.transd import TransDLayer
from kgkeras.layers.scoring.transe import TransELayer
from kgkeras.layers.scoring.transh import TransHLayer
from kgkeras.layers.scoring.transr import TransRLayer

__all__ = [
    "ComplExLayer",
    "DistMultLayer",
    "EmbeddingTable",
    "HolELayer",
    "PairRELayer",
    "QuatELayer",
    "RESCALLayer",
    "RotatELayer",
    "ScoringLayer",
    "SimplELayer",
    "TransDLayer",
    "TransELayer",
    "TransHLayer",
    "TransRLayer",
    "transform",
]
