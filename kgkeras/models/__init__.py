"""The model, and named recipes that return it compiled."""

from kgkeras.models.link_predictor import LinkPredictor
from kgkeras.models.recipes import TransE, TransEPlus
from kgkeras.models.settings import Settings
from kgkeras.models.text_recipes import DKRL, TCRAN, TCRNN

__all__ = ["DKRL", "TCRAN", "TCRNN", "LinkPredictor", "Settings", "TransE", "TransEPlus"]
