"""Running a compiled function over many prepared texts, with little padding."""

from collections.abc import Callable, Iterator
from typing import Any

import keras
import numpy as np

from kgkeras.layers.text.base import widened

# Sizes come from a short list, since XLA compiles again for every new shape.
_WIDTHS = np.array([16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512])
_TOKENS_AT_ONCE, _VECTORS_AT_ONCE = 2048, 1024
_FEW = 8
# Below this many texts, compiling for a width takes longer than padding them to the next.
_WORTH_A_WIDTH = 200


def in_batches(
    function: Callable[[np.ndarray], Any], inputs: np.ndarray, progress: bool = False
) -> Iterator[tuple[np.ndarray, Any]]:
    """Yields positions in `inputs`, and the function's arrays for them."""
    bar = keras.utils.Progbar(len(inputs), verbose=int(progress), interval=1, unit_name="text")
    for rows, width, height in _shapes(inputs):
        height = min(_FEW, height) if len(rows) <= _FEW else height
        for start in range(0, len(rows), height):
            part = rows[start : start + height]
            result = function(widened(inputs[np.resize(part, height)], width))
            yield part, _first(result, len(part))
            bar.add(len(part))


def _first(result: Any, count: int) -> Any:
    return keras.tree.map_structure(lambda x: np.asarray(x)[:count], result)


def _shapes(inputs: np.ndarray) -> Iterator[tuple[np.ndarray, int, int]]:
    if inputs.dtype.kind == "f":
        yield np.arange(len(inputs)), inputs.shape[1], _VECTORS_AT_ONCE
        return
    widths = _WIDTHS[np.searchsorted(_WIDTHS, np.count_nonzero(inputs, axis=1))]
    done = 0
    for width in np.unique(widths):
        rows = np.flatnonzero((widths > done) & (widths <= width))
        if len(rows) >= _WORTH_A_WIDTH or width == widths.max():
            done = int(width)
            yield rows, done, _TOKENS_AT_ONCE // done
