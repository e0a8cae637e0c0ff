"""Pictures of a model. Each function returns a matplotlib figure."""

from kgkeras.plots.attention import attention
from kgkeras.plots.breakdown import metrics_by_degree, metrics_by_relation
from kgkeras.plots.curves import calibration_curve, training_curves
from kgkeras.plots.embedding_map import embedding_map
from kgkeras.plots.neighborhood import neighborhood

__all__ = [
    "attention",
    "calibration_curve",
    "embedding_map",
    "metrics_by_degree",
    "metrics_by_relation",
    "neighborhood",
    "training_curves",
]
