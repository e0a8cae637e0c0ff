"""Pictures of a model. Each function returns a matplotlib figure."""

from kgkeras.plots.attention import attention

__all__ = ["attention"]
