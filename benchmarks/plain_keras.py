"""T-CRNN as one would first write it in Keras: each triple brings its own texts and negatives."""

import time
from typing import Any

import keras
import numpy as np
from keras import ops

import kgkeras as kg
from kgkeras.layers.text.base import widened

_BATCH_SIZES, _STEPS = (32, 128), 4


class PerTriple(keras.Model):
    def __init__(self, graph: kg.Graph, encoder: kg.layers.TextEncoder, dim: int) -> None:
        super().__init__()
        self.encoder, self.mapping = encoder, keras.layers.Dense(dim)
        self.entities = keras.layers.Embedding(len(graph.entities), dim)
        self.relations = keras.layers.Embedding(len(graph.relations), dim)

    def call(self, inputs: Any) -> Any:
        """A row of entities is the head, the tail, then the negatives."""
        entities, relations, words = inputs
        texts = self.mapping(self.encoder(ops.reshape(words, (-1, words.shape[-1]))))
        own = self.entities(entities)
        views, relation = (
            (own, ops.reshape(texts, ops.shape(own))),
            self.relations(relations)[:, None],
        )
        return -sum(
            ops.norm(heads[:, :1] + relation - tails[:, 1:], axis=-1)
            for heads in views
            for tails in views
        )


def rate(
    graph: kg.Graph, texts: dict[Any, str], encoder: kg.layers.TextEncoder, dim: int, negatives: int
) -> float:
    """Returns facts a second under XLA, at the better batch size, with the texts tokenised."""
    words = encoder.adapt([texts[label] for label in graph.entities])
    words = widened(words, encoder.max_length)
    model, rng = PerTriple(graph, encoder, dim), np.random.default_rng(0)
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile(keras.optimizers.Adagrad(), loss, jit_compile=True)

    def step(size: int) -> float:
        facts = rng.choice(graph.ids, size)
        drawn = rng.integers(len(words), size=(size, negatives), dtype=np.int32)
        entities = np.hstack([facts[:, ::2], drawn])
        inputs, start = (entities, facts[:, 1], words[entities]), time.perf_counter()
        model.train_on_batch(inputs, np.zeros(size, np.int32))
        return size / (time.perf_counter() - start)

    return max(max(step(size) for _ in range(_STEPS)) for size in _BATCH_SIZES)
