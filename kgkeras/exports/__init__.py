"""Vectors and scores in the formats of other programs."""

from kgkeras.exports.formats import FOLDERS, SAVED_MODEL, format_for
from kgkeras.exports.saved_model import write_scorer
from kgkeras.exports.vectors import Vectors, write_vectors

__all__ = ["FOLDERS", "SAVED_MODEL", "Vectors", "format_for", "write_scorer", "write_vectors"]
