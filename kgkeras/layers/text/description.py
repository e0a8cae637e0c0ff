"""The encoder of T-CRNN and T-CRAN."""

from typing import Any

import keras

from kgkeras.backend import Tensor
from kgkeras.errors import positive_int
from kgkeras.layers.text.sequences import max_pool, weighted_mean, windows
from kgkeras.layers.text.words import WordEncoder

# Up to this many steps, the RNN is written out step by step, which XLA runs faster than a loop.
_MOST_UNROLLED = 32


@keras.saving.register_keras_serializable("kgkeras")
class DescriptionEncoder(WordEncoder):
    """Encodes a text by a convolution, max pooling and a GRU.

    ```python
    encoder = kg.layers.DescriptionEncoder(attention=True)
    model = kg.models.LinkPredictor(train, descriptions=texts, encoder=encoder)
    ```

    Args:
        attention: whether each relation weighs the GRU's states in its own way, as in T-CRAN.
            Otherwise the text's vector is their mean, as in T-CRNN.
        units: the width of the convolution and of the GRU.
        window: how many words the convolution sees.
        pool: how many words are pooled into one step of the GRU.
        max_length: a text is cut after this many words. Under attention, the time to rank
            grows with it.
        **kwargs: the other arguments of `WordEncoder`.
    """

    def __init__(
        self,
        attention: bool = False,
        units: int = 64,
        window: int = 2,
        pool: int = 3,
        max_length: int = 36,
        **kwargs: Any,
    ) -> None:
        super().__init__(max_length=max_length, **kwargs)
        self.attention = bool(attention)
        self.units = positive_int("units", units)
        self.window = positive_int("window", window)
        self.words_per_state = positive_int("pool", pool)
        self.convolution = keras.layers.Dense(self.units, "tanh")
        unroll = self.max_length <= _MOST_UNROLLED * self.words_per_state
        self.rnn = keras.layers.GRU(
            self.units, return_sequences=True, unroll=unroll, use_cudnn=False
        )

    def encode(self, words: Tensor, mask: Tensor) -> Tensor:
        phrases = self.convolution(windows(words, mask, self.window))
        phrases, mask = max_pool(phrases, mask, self.words_per_state)
        states = self.rnn(phrases)  # Padding comes last, so it cannot reach a state that counts.
        return (states, mask) if self.attention else weighted_mean(states, mask)

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "attention": self.attention,
            "units": self.units,
            "window": self.window,
            "pool": self.words_per_state,
        }
