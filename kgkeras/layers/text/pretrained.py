"""A pretrained transformer as an encoder."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import ops

from kgkeras import backend
from kgkeras.backend import Tensor
from kgkeras.errors import import_extra, whole_number
from kgkeras.layers.scoring.algebra import unit
from kgkeras.layers.text import hub
from kgkeras.layers.text.base import TextEncoder, padded
from kgkeras.layers.text.batches import in_batches
from kgkeras.layers.text.sequences import weighted_mean

_SUMMARIES = 3
_WIDEST = 512
_TEXTS_TO_FIT = {False: 50_000, True: 4_000}  # By whether the model is fine-tuned.
_TEXTS_AT_ONCE = 8192
_TOKENS_WORTH_A_BAR = 150_000
_RATE = 3e-4


@keras.saving.register_keras_serializable("kgkeras")
class PretrainedEncoder(TextEncoder):
    """Encodes a text with a BERT, DistilBERT, RoBERTa or XLM-RoBERTa model and its tokenizer.

    ```python
    encoder = kg.layers.PretrainedEncoder("sentence-transformers/all-MiniLM-L6-v2")
    encoder.embed(["a city in France"])
    ```

    A model gets three summaries of a text: the mean state of the last layer, that of the middle
    layer, and the middle layer's first few tokens, where a name usually stands. `adapt` reduces
    them to their 512 principal components.

    Args:
        name_or_folder: a model's name at Hugging Face, or a folder with its files. A name
            with no owner is looked up under `sentence-transformers/`, unless it is a BERT's.
        fine_tune: how many of the top layers are trained, or True for all. With none, each
            text is encoded once in all. `trainable=True` means `fine_tune=True`.
        max_length: a text is cut after this many tokens.
    """

    def __init__(
        self,
        name_or_folder: str | os.PathLike[str],
        fine_tune: bool | int | None = None,
        max_length: int = 128,
        **kwargs: Any,
    ) -> None:
        saved = kwargs.pop("transformer", None)
        if fine_tune is None:
            fine_tune = kwargs.pop("trainable", False)
        super().__init__(max_length, **kwargs)
        if saved is None:
            folder = hub.fetch(name_or_folder)
            backbone, saved = hub.load_backbone(folder), hub.describe(folder)
            saved["backbone"] = backbone.get_config()
            self._tokenizer = hub.load_tokenizer(folder)
        else:
            backbone = hub.empty_backbone(saved["type"], saved["backbone"])
        hub.match_reference(backbone, saved)
        self._description = saved
        self.source = Path(name_or_folder).name
        self.max_length = min(self.max_length, backbone.max_sequence_length)
        self._positions = backbone.max_sequence_length

        layers = backbone.transformer_layers
        if isinstance(fine_tune, bool):
            fine_tune = fine_tune * len(layers)
        self.fine_tune = whole_number("fine_tune", fine_tune)
        if self.fine_tune > len(layers):
            raise ValueError(f"The model has {len(layers)} layers. Received: {fine_tune=}")
        outputs = [layers[(len(layers) - 1) // 2].output, layers[-1].output]
        self.transformer = keras.Model(backbone.input, outputs, name="transformer")
        for layer in self.transformer.layers:
            layer.trainable = self.trainable and layer in layers[len(layers) - self.fine_tune :]
        self._tuned = [
            w.path for top in layers[len(layers) - self.fine_tune :] for w in top.weights
        ]

        width = _SUMMARIES * backbone.hidden_dim
        fixed = {"initializer": "zeros", "trainable": False}
        self.centre = self.add_weight(shape=(width,), name="centre", **fixed)
        self.axes = self.add_weight(shape=(width, min(width, _WIDEST)), name="axes", **fixed)
        self._compiled = backend.compile_function(self._summarize, self.transformer.variables)
        self.built = True

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Returns the vectors that the model's makers define, one a row.

        That is the last layer's mean or first state, at length 1 if the model says so.
        """
        return self._run(self._tokenize(texts), lambda out: out["vector"])

    def call(self, inputs: Tensor, training: bool | None = None) -> Tensor:
        if not self.fine_tune:
            return ops.cast(inputs, "float32")
        return ops.matmul(self._summarize(inputs)["summaries"] - self.centre, self.axes)

    def adapt(self, texts: Sequence[str], seed: int = 0) -> np.ndarray:
        ids = self._tokenize(texts)
        chosen = np.arange(len(ids)) % -(-len(ids) // _TEXTS_TO_FIT[bool(self.fine_tune)]) == 0
        summaries = self._run(ids[chosen], lambda out: out["summaries"])
        self.centre.assign(summaries.mean(axis=0))
        self.axes.assign(_principal_axes(summaries - summaries.mean(axis=0), self.axes.shape[1]))
        self.adapted = True
        if self.fine_tune:
            return ids
        inputs = np.empty((len(ids), self.axes.shape[1]), np.float16)
        inputs[chosen] = self._reduce({"summaries": summaries})
        inputs[~chosen] = self._run(ids[~chosen], self._reduce)
        return inputs

    def prepare(self, texts: Sequence[str]) -> np.ndarray:
        ids = self._tokenize(texts)
        return ids if self.fine_tune else self._run(ids, self._reduce)

    def blank(self) -> np.ndarray:
        return super().blank() if self.fine_tune else np.zeros((2, self.axes.shape[1]), np.float16)

    def learning_rates(self) -> list[tuple[keras.Variable, float]]:
        return [(w, _RATE) for w in self.transformer.weights if w.path in self._tuned]

    def get_config(self) -> dict[str, Any]:
        own = {"name_or_folder": self.source, "fine_tune": self.fine_tune}
        return {**super().get_config(), **own, "transformer": self._description}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "PretrainedEncoder":
        if not config.get("transformer"):  # A file must not cause a download.
            raise ValueError("The file is damaged: it does not describe its pretrained model.")
        return cls(**config)

    def get_build_config(self) -> dict[str, Any]:
        return {"adapted": self.adapted}

    def build_from_config(self, config: dict[str, Any]) -> None:
        self.adapted = config["adapted"]

    def save_assets(self, folder: str) -> None:
        self._tokenizer.save(os.path.join(folder, "tokenizer.json"), pretty=False)

    def load_assets(self, folder: str) -> None:
        reader = import_extra("tokenizers", "text").Tokenizer
        self._tokenizer = reader.from_file(os.path.join(folder, "tokenizer.json"))

    def _tokenize(self, texts: Sequence[str]) -> np.ndarray:
        """The model's ids plus 1, as 0 is padding here and may be a token there."""
        texts = self._shortened(texts)
        self._tokenizer.enable_truncation(self.max_length)
        parts = (texts[i : i + _TEXTS_AT_ONCE] for i in range(0, len(texts), _TEXTS_AT_ONCE))
        coded = (row for part in parts for row in self._tokenizer.encode_batch_fast(part))
        return padded([np.add(row.ids, 1) for row in coded])

    def _summarize(self, ids: Tensor) -> dict[str, Tensor]:
        ids = ids[:, : self._positions]
        mask = ops.cast(ids > 0, "int32")
        inputs = {"token_ids": ids - mask, "padding_mask": mask, "segment_ids": 0 * ids}
        inputs = {name: inputs[name] for name in self.transformer.input}
        middle, last = self.transformer(inputs, training=False)
        opening = np.float32(0.5) ** np.arange(ids.shape[1], dtype=np.float32)
        opening[0] = 0  # The first token is a marker.
        summaries = [
            weighted_mean(last, mask),
            weighted_mean(middle, mask),
            weighted_mean(middle, ops.cast(mask, "float32") * opening),
        ]
        vector = last[:, 0] if self._description["first_token"] else summaries[0]
        return {
            "summaries": ops.concatenate(summaries, axis=-1),
            "vector": unit(vector) if self._description["normalize"] else vector,
        }

    def _reduce(self, outputs: dict[str, np.ndarray]) -> np.ndarray:
        centred = outputs["summaries"] - np.asarray(self.centre)
        return (centred @ np.asarray(self.axes)).astype(np.float16)

    def _run(self, ids: np.ndarray, pick: Callable[[Any], np.ndarray]) -> np.ndarray:
        hidden = self.axes.shape[0] // _SUMMARIES
        none = {"summaries": _SUMMARIES * hidden, "vector": hidden}
        example = pick({name: np.zeros((0, n), np.float32) for name, n in none.items()})
        result = np.empty((len(ids), example.shape[1]), example.dtype)
        progress = bool(np.count_nonzero(ids) >= _TOKENS_WORTH_A_BAR)
        for rows, outputs in in_batches(self._compiled, ids, progress):
            result[rows] = pick(outputs)
        return result


def _principal_axes(centred: np.ndarray, count: int) -> np.ndarray:
    """Gives each summary the same spread first."""
    squares = np.einsum("ij,ij->j", centred, centred).reshape(_SUMMARIES, -1) / len(centred)
    scales = np.repeat((squares.sum(axis=1) + 1e-6) ** -0.5, squares.shape[1])
    _, axes = np.linalg.eigh((centred.T @ centred).astype(float) * np.outer(scales, scales))
    return (scales[:, None] * axes[:, ::-1][:, :count]).astype(np.float32)
