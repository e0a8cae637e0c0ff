"""The entities' vectors on a plane."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from kgkeras.errors import LimitError
from kgkeras.models.vectors import VectorModel
from kgkeras.plots.style import BLUE, GREY, columns, new_figure, short, text_style

_USUAL_POINTS, _MOST_POINTS, _MOST_NAMES, _MOST_GROUPS = 1000, 50_000, 120, 9
_WIDTH, _HEIGHT, _FONT = 9.0, 6.5, 7.5


def embedding_map(
    model: VectorModel, labels: Any = None, groups: Mapping[Any, Any] | None = None
) -> Any:
    """Places entities by t-SNE on their cosines, and names as many as there is room for.

    ```python
    kg.plots.embedding_map(model).savefig("map.png")
    ```

    Nearness on the map means something. Long distances and the axes do not.

    Args:
        model: a trained model.
        labels: the entities, with those to name first in front. By default, the 1,000 that
            have the most facts.
        groups: a mapping from an entity to its group, for colours. The nine largest get one.
    """
    if labels is None:
        busiest = np.argsort(-model.knowledge.training_degrees(), kind="stable")[:_USUAL_POINTS]
        labels = model.knowledge.entities.decode(busiest)
    vectors = model.embeddings(labels)
    if len(vectors) > _MOST_POINTS:
        raise LimitError(f"A map has at most {_MOST_POINTS:,} entities. Received: {len(vectors):,}")
    if len(vectors) < 3:
        raise ValueError(f"A map needs 3 entities or more. Received: {len(vectors)}")
    points = _projected(vectors.to_numpy(), model.seed)

    figure, (panel,) = new_figure(_WIDTH, _HEIGHT)
    style, dots = text_style(), {"s": np.clip(12_000 / len(points), 3, 40), "linewidths": 0}
    by_text = {str(k): str(v) for k, v in ({} if groups is None else groups).items()}
    kinds = pd.Series([by_text.get(str(label)) for label in vectors.index], dtype=object)
    largest = kinds.value_counts().index[:_MOST_GROUPS]
    rest = points[~kinds.isin(largest)]
    panel.scatter(*rest.T, color=GREY if len(largest) else BLUE, alpha=0.45, **dots)
    colours = (f"C{i}" for i in range(10) if i != 7)  # That one is grey.
    marks = [panel.scatter(*points[kinds == k].T, color=next(colours), **dots) for k in largest]
    if marks:
        legend = figure.legend(marks, [""] * len(marks), loc="outside right upper", frameon=False)
        for text, kind in zip(legend.get_texts(), largest, strict=True):
            text.set(text=short(kind, 24), **style)
    for name, point in _with_room([short(label, 28) for label in vectors.index], points):
        options = {"textcoords": "offset points", "ha": "center", "fontsize": _FONT}
        paper = {"fc": "white", "ec": "none", "pad": 0.5, "alpha": 0.75}
        panel.annotate(name, point, (0, 4), bbox=paper, **options, **style)
    panel.set_axis_off()
    return figure


def _projected(vectors: np.ndarray, seed: int) -> np.ndarray:
    """Returns points within the unit square."""
    from sklearn.manifold import TSNE  # It is slow to import.

    units = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-20)
    if not np.ptp(units, axis=0).any():
        raise ValueError("All these entities have the same vector.")
    perplexity = np.clip((len(units) - 1) / 3, 1, 30)
    points = TSNE(perplexity=perplexity, max_iter=500, random_state=seed).fit_transform(units)
    return (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-20)


def _with_room(names: list[str], points: np.ndarray) -> list[tuple[str, np.ndarray]]:
    """Passes over a name that would touch an earlier one."""
    inches = points * (0.7 * _WIDTH, 0.85 * _HEIGHT)
    halves = np.array([(0.32 * columns(name) + 0.6, 0.9) for name in names]) * _FONT / 72
    kept: list[int] = []
    for i in range(len(names)):
        touches = (np.abs(inches[kept] - inches[i]) < halves[kept] + halves[i]).all(axis=1)
        if len(kept) < _MOST_NAMES and not touches.any():
            kept.append(i)
    return [(names[i], points[i]) for i in kept]
