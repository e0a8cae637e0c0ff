"""The models, and named recipes that return one compiled."""

from kgkeras.models.dual_tower import DualTower
from kgkeras.models.link_predictor import LinkPredictor
from kgkeras.models.recipes import TransE, TransEPlus
from kgkeras.models.settings import Settings
from kgkeras.models.text_recipes import DKRL, TCRAN, TCRNN

__all__ = [
    "DKRL",
    "TCRAN",
    "TCRNN",
    "DualTower",
    "LinkPredictor",
    "Settings",
    "TransE",
    "TransEPlus",
]
