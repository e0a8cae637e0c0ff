"""The mean of a text's words."""

import keras

from kgkeras.backend import Tensor
from kgkeras.layers.text.sequences import weighted_mean
from kgkeras.layers.text.words import WordEncoder


@keras.saving.register_keras_serializable("kgkeras")
class BagOfWordsEncoder(WordEncoder):
    """Encodes a text as the mean of its words' vectors. It takes `WordEncoder`'s arguments."""

    def encode(self, words: Tensor, mask: Tensor) -> Tensor:
        return weighted_mean(words, mask)
