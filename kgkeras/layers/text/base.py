"""The interface of all text encoders."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np

from kgkeras.errors import positive_int
from kgkeras.layers.checksummed import ChecksummedLayer

MOST_TOKENS = 512
# A text is cut at this many characters per token, before it is tokenised at all.
_CHARACTERS_PER_TOKEN = 64


class TextEncoder(ChecksummedLayer):
    """Turns texts into vectors, in two stages.

    `prepare` runs once per text, outside training, and returns a row of numbers. The layer is
    called on such rows, under XLA. To write an encoder, subclass `WordEncoder`.

    Args:
        max_length: a text is cut after this many tokens. At most 512.

    Attributes:
        attention: whether the layer returns `(states, mask)`, shaped (texts, states, width) and
            (texts, states), for a relation to attend over. Otherwise it returns (texts, width).
        adapted: whether `adapt` has run.
    """

    attention = False

    def __init__(self, max_length: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.max_length = positive_int("max_length", max_length)
        if self.max_length > MOST_TOKENS:
            raise ValueError(f"`max_length` can be {MOST_TOKENS} at most. Received: {max_length}")
        self.adapted = False

    def adapt(self, texts: Sequence[str], seed: int = 0) -> np.ndarray:
        """Learns what it needs from some texts, makes the weights, and returns `prepare(texts)`."""
        raise NotImplementedError

    def prepare(self, texts: Sequence[str]) -> np.ndarray:
        """Returns a row for each text: floats, or token ids from 1 up that are padded with 0."""
        raise NotImplementedError

    def blank(self) -> np.ndarray:
        """Returns two prepared rows that hold nothing, to find shapes with."""
        return np.zeros((2, 4), np.int32)

    def learning_rates(self) -> list[tuple[keras.Variable, float]]:
        """Returns the weights that training changes, each with the Adagrad rate that suits it."""
        raise NotImplementedError

    def penalty(self) -> Any:
        """Returns the sum of the layers' own losses, if any weight is trained."""
        return sum(self.losses) if self.learning_rates() else 0.0

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "max_length": self.max_length}

    def _shortened(self, texts: Sequence[str]) -> list[str]:
        if isinstance(texts, str):
            raise TypeError(f"Expected a list of texts. Received: {texts[:60]!r}")
        return [text[: self.max_length * _CHARACTERS_PER_TOKEN] for text in texts]


def padded(rows: Sequence[Sequence[int]]) -> np.ndarray:
    """Returns lists of token ids as a matrix that is as wide as the longest."""
    lengths = np.fromiter(map(len, rows), int, len(rows))
    ids = np.zeros((len(rows), lengths.max(initial=1)), np.int32)
    ids[np.arange(ids.shape[1]) < lengths[:, None]] = [i for row in rows for i in row]
    return ids


def widened(rows: np.ndarray, width: int) -> np.ndarray:
    """Cuts or pads the second axis."""
    missing = [(0, 0), (0, max(width - rows.shape[1], 0)), *[(0, 0)] * (rows.ndim - 2)]
    return np.pad(rows[:, :width], missing)
