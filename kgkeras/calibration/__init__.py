"""From scores to probabilities and yes-or-no answers."""

from kgkeras.calibration.calibration import Calibration

__all__ = ["Calibration"]
