"""The texts that a model keeps beside its weights."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from kgkeras.data.vocabulary import Label, Vocabulary
from kgkeras.errors import report

Prepare = Callable[[list[str]], np.ndarray]


class Texts:
    """A text for each entity, in the order of their ids. An empty one stands for none.

    Attributes:
        inputs: a row for each, as the encoder prepared it.
        present: whether the entity has a text.
        lengths: each row's number of tokens, or zeros if the rows are vectors.
        encoded: what the encoder made of them, where the texts themselves are withheld.
    """

    encoded: dict[str, np.ndarray] | None = None

    def __init__(self, texts: list[str], inputs: np.ndarray) -> None:
        self.texts, self.inputs = texts, inputs
        self.present = np.array([bool(text) for text in texts])
        self.lengths = np.zeros(len(texts), int)
        if inputs.dtype.kind == "i":
            self.lengths = np.count_nonzero(inputs, axis=1)

    def __len__(self) -> int:
        return len(self.texts)

    @classmethod
    def of(cls, texts: list[str], prepare: Prepare) -> "Texts":
        """Prepares each distinct text once."""
        distinct = sorted(set(texts) - {""})
        rows = {text: i for i, text in enumerate(distinct, 1)}
        inputs = np.pad(prepare(distinct), [(1, 0), (0, 0)])
        return cls(texts, inputs[[rows.get(text, 0) for text in texts]])

    def extended(self, texts: list[str], places: np.ndarray, prepare: Prepare) -> "Texts":
        """Returns more texts, among which the present ones stand at `places`."""
        kept = places[self.present]
        fresh = np.array(texts, object)
        fresh[kept] = ""
        new = self.of(list(fresh), prepare).inputs
        inputs = np.pad(new, [(0, 0), (0, max(self.inputs.shape[1] - new.shape[1], 0))])
        inputs[kept, : self.inputs.shape[1]] = self.inputs[self.present]
        return Texts(texts, inputs)

    def withheld(self, encoded: dict[str, np.ndarray]) -> "Texts":
        """Returns texts that are all a question mark, and score as these do."""
        bare = Texts(["?" * bool(text) for text in self.texts], np.zeros_like(self.inputs))
        bare.encoded = encoded
        return bare

    def save(self, folder: Path) -> None:
        (folder / "texts.json").write_text(json.dumps(self.texts), encoding="ascii")
        np.save(folder / "text_inputs.npy", self.inputs, allow_pickle=False)
        if self.encoded:
            np.savez(folder / "text_vectors.npz", **self.encoded)  # type: ignore[arg-type]

    @classmethod
    def load(cls, folder: Path, entities: int) -> "Texts":
        texts = json.loads((folder / "texts.json").read_text(encoding="ascii"))
        inputs = np.load(folder / "text_inputs.npy", allow_pickle=False)
        if not len(texts) == len(inputs) == entities:
            raise ValueError("The file is damaged: its texts do not match its labels.")
        loaded = cls(texts, inputs)
        if (folder / "text_vectors.npz").exists():
            with np.load(folder / "text_vectors.npz", allow_pickle=False) as file:
                loaded.encoded = dict(file)
        return loaded


def by_entity(descriptions: Mapping[Label, str], entities: Vocabulary) -> list[str]:
    """Returns each entity's text, or an empty one, and reports what does not match."""
    ids, labels = entities.find(descriptions), list(descriptions)
    if ids.max(initial=-1) < 0:
        example = entities.describe_unknown(labels[0]) if labels else "There are none."
        raise ValueError(
            f"No label of the descriptions is an entity of the graph. {example} The graph's "
            f'labels look like "{entities.labels[0]}".'
        )
    texts = [""] * len(entities)
    for i, text in zip(ids, descriptions.values(), strict=True):
        if i >= 0:
            texts[i] = text
    if not any(texts):
        raise ValueError(
            f'Every entity\'s text is empty, such as that of "{labels[ids.argmax()]}".'
        )
    if missing := texts.count(""):
        report(
            f"{missing:,} of {len(texts):,} entities have no text, such as "
            f'"{entities.labels[texts.index("")]}". They are known by their facts alone.'
        )
    if strangers := int((ids < 0).sum()):
        report(
            f"{strangers:,} of {len(ids):,} texts are of no entity of the graph, and are left "
            f"out. {entities.describe_unknown(labels[ids.argmin()])} `extend` adds such entities."
        )
    return texts
