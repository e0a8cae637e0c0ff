"""Keras layers: tables of vectors, encoders of texts, and scorers that compare vectors."""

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
from kgkeras.layers.text.bag_of_words import BagOfWordsEncoder
from kgkeras.layers.text.base import TextEncoder
from kgkeras.layers.text.conv import ConvEncoder
from kgkeras.layers.text.description import DescriptionEncoder
from kgkeras.layers.text.pretrained import PretrainedEncoder
from kgkeras.layers.text.words import WordEncoder

__all__ = [
    "BagOfWordsEncoder",
    "ComplExLayer",
    "ConvEncoder",
    "DescriptionEncoder",
    "DistMultLayer",
    "EmbeddingTable",
    "HolELayer",
    "PairRELayer",
    "PretrainedEncoder",
    "QuatELayer",
    "RESCALLayer",
    "RotatELayer",
    "ScoringLayer",
    "SimplELayer",
    "TextEncoder",
    "TransDLayer",
    "TransELayer",
    "TransHLayer",
    "TransRLayer",
    "WordEncoder",
    "transform",
]
