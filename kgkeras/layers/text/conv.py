"""The two-layer CNN of DKRL (Xie et al., 2016)."""

from typing import Any

import keras

from kgkeras.backend import Tensor
from kgkeras.errors import positive_int
from kgkeras.layers.text.sequences import max_pool, weighted_mean, windows
from kgkeras.layers.text.words import WordEncoder


@keras.saving.register_keras_serializable("kgkeras")
class ConvEncoder(WordEncoder):
    """Encodes a text by a convolution, max pooling, a second convolution and the mean.

    Args:
        filters: the width of both convolutions.
        window: how many places a convolution sees.
        pool: how many words are pooled into one place.
        **kwargs: the arguments of `WordEncoder`.
    """

    def __init__(self, filters: int = 64, window: int = 2, pool: int = 4, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.filters = positive_int("filters", filters)
        self.window = positive_int("window", window)
        self.pool = positive_int("pool", pool)
        self.first = keras.layers.Dense(self.filters, "tanh")
        self.second = keras.layers.Dense(self.filters, "tanh")

    def encode(self, words: Tensor, mask: Tensor) -> Tensor:
        phrases, mask = max_pool(self.first(windows(words, mask, self.window)), mask, self.pool)
        return weighted_mean(self.second(windows(phrases, mask, self.window)), mask)

    def get_config(self) -> dict[str, Any]:
        own = {"filters": self.filters, "window": self.window, "pool": self.pool}
        return {**super().get_config(), **own}
