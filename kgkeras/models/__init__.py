"""The model, and named recipes that return it compiled."""

from kgkeras.models.link_predictor import LinkPredictor
from kgkeras.models.recipes import TransE, TransEPlus
from kgkeras.models.settings import Settings

__all__ = ["LinkPredictor", "Settings", "TransE", "TransEPlus"]
