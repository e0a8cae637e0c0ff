"""The base class of the encoders that learn their words from the user's texts."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import ops

from kgkeras.backend import Tensor, take_rows
from kgkeras.backend.text import split_words
from kgkeras.errors import positive_int
from kgkeras.layers.seeding import seed_layers
from kgkeras.layers.text.base import TextEncoder, padded, widened
from kgkeras.layers.text.word_vectors import starting_vectors

_UNKNOWN, _FIRST_WORD = 1, 2
# Random vectors start below one step of training, and given ones well above it.
_SPREAD, _GIVEN_SPREAD = 0.03, 0.5
_WORD_RATE, _LAYER_RATE = 0.1, 0.01


class WordEncoder(TextEncoder):
    """Gives each word a vector. A subclass writes `encode`, and that is a whole encoder:

    ```python
    @keras.saving.register_keras_serializable()
    class Strongest(kg.layers.WordEncoder):
        def encode(self, words, mask):
            return ops.max(ops.where(mask[..., None], words, -1.0), axis=1)
    ```

    The vocabulary is learnt from the texts that the model is built with. Letter case and accents
    are ignored. In Chinese, Japanese and Thai, each character is a word.

    Args:
        word_dim: the width of a word's vector. With `word_vectors`, it is theirs.
        word_vectors: where the vectors start: a word2vec or GloVe file, or the name or folder
            of a pretrained model. By default they start at random.
        max_length: a text is cut after this many words and punctuation marks.
        max_words: the size of the vocabulary. Rarer words share one vector.

    Attributes:
        vocabulary: the words, from the most frequent down.
        words_per_state: with `attention`, how many words in a row each state stands for.
    """

    words_per_state = 1

    def __init__(
        self,
        word_dim: int = 64,
        word_vectors: str | os.PathLike[str] | None = None,
        max_length: int = 64,
        max_words: int = 20_000,
        **kwargs: Any,
    ) -> None:
        super().__init__(max_length, **kwargs)
        self.word_dim = positive_int("word_dim", word_dim)
        self.max_words = positive_int("max_words", max_words)
        self._source = word_vectors
        self.vocabulary: tuple[str, ...] = ()

    def encode(self, words: Tensor, mask: Tensor) -> Tensor:
        """Returns one vector per text, of any width.

        Args:
            words: the words' vectors, shaped (texts, places, word_dim).
            mask: shaped (texts, places). It is false after a text's end, perhaps from the start.
        """
        raise NotImplementedError(f"{type(self).__name__} must define `encode`.")

    def call(self, ids: Tensor, training: bool | None = None) -> Tensor:
        return self.encode(take_rows(self.word_table, ids), ids > 0)

    def words_of(self, texts: Sequence[str]) -> Iterator[list[str]]:
        """Yields the words that are read of each text."""
        return (words[: self.max_length] for words in split_words(self._shortened(texts)))

    def adapt(self, texts: Sequence[str], seed: int = 0) -> np.ndarray:
        counts = Counter(word for words in self.words_of(texts) for word in words)
        self.vocabulary = tuple(sorted(counts, key=lambda w: (-counts[w], w))[: self.max_words])
        rng = np.random.default_rng([seed, 6])
        vectors = starting_vectors(self.vocabulary, self.word_dim, self._source, rng)
        vectors *= _SPREAD if self._source is None else _GIVEN_SPREAD
        self.word_dim = vectors.shape[1]
        seed_layers(self, seed)
        self.build_from_config({"words": len(vectors)})
        self.word_table.assign(np.pad(vectors, [(_FIRST_WORD, 0), (0, 0)]))
        self._try()
        return self.prepare(texts)

    def prepare(self, texts: Sequence[str]) -> np.ndarray:
        ids = {word: i for i, word in enumerate(self.vocabulary, _FIRST_WORD)}
        return padded([[ids.get(w, _UNKNOWN) for w in words] for words in self.words_of(texts)])

    def learning_rates(self) -> list[tuple[keras.Variable, float]]:
        return [(w, _WORD_RATE if w is self.word_table else _LAYER_RATE) for w in self._learned]

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "word_dim": self.word_dim, "max_words": self.max_words}

    def get_build_config(self) -> dict[str, Any] | None:
        return {"words": self.word_table.shape[0] - _FIRST_WORD} if self.adapted else None

    def build_from_config(self, config: dict[str, Any]) -> None:
        shape = (config["words"] + _FIRST_WORD, self.word_dim)
        self.word_table = self.add_weight(shape=shape, initializer="zeros", name="words")
        self(self.blank())
        self.adapted = True

    def save_assets(self, folder: str) -> None:
        Path(folder, "vocabulary.json").write_text(json.dumps(self.vocabulary), "ascii")

    def load_assets(self, folder: str) -> None:
        self.vocabulary = tuple(json.loads(Path(folder, "vocabulary.json").read_text("ascii")))
        if len(self.vocabulary) + _FIRST_WORD != self.word_table.shape[0]:
            raise ValueError("The file is damaged: its vocabulary does not match its weights.")

    @property
    def _learned(self) -> list[keras.Variable]:
        """Frozen weights count, so that an optimizer's saved state always fits."""
        return [w for w in self.weights if "float" in w.dtype]

    def _try(self) -> None:
        """Refuses an `encode` whose vectors would depend on the texts beside a text."""
        name, last = type(self).__name__, self.word_table.shape[0] - 1
        ids = np.array([[last, max(last - 1, 1), 0, 0], [0, 0, 0, 0], [last] * 4], np.int32)

        def read(rows: np.ndarray) -> np.ndarray:
            result = self(rows)
            if self.attention:
                result = ops.sum(ops.where(result[1][..., None], result[0], 0.0), axis=1)
            return np.asarray(result)

        vectors = read(ids)
        if vectors.ndim != 2 or len(vectors) != len(ids):
            raise ValueError(
                f"{name}.encode must return one vector per text, shaped (texts, width). "
                f"Received: {vectors.shape} for {len(ids)} texts"
            )
        if not np.isfinite(vectors).all():
            raise ValueError(f"{name}.encode must give finite numbers, for an empty text too.")
        if not np.allclose(read(widened(ids, 8))[::2], vectors[::2], rtol=1e-2, atol=1e-4):
            raise ValueError(
                f"{name}.encode must give a text one vector, however much padding follows it. "
                "Leave out the places where `mask` is false."
            )
