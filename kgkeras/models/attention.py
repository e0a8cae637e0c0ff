"""The attention that relations pay to the words of a text."""

from typing import Any

import numpy as np
import pandas as pd

from kgkeras.data.knowledge import Knowledge
from kgkeras.data.texts import Texts
from kgkeras.evaluation.labelled import is_backward, label_ids
from kgkeras.evaluation.text_kernels import TextKernels
from kgkeras.layers import WordEncoder


def word_weights(
    kernels: TextKernels,
    encoder: WordEncoder,
    knowledge: Knowledge,
    texts: Texts,
    asked: tuple[Any, Any, str],
) -> pd.DataFrame:
    """Takes an entity, relations and a side. The words of a state share its weight equally."""
    entity, relations, side = asked
    row = int(knowledge.entities.encode([entity])[0])
    words = next(encoder.words_of([texts.texts[row]]))
    if not words:
        raise ValueError(f'"{entity}" has no text to attend to.')
    ids = label_ids(knowledge.relations, relations)
    states = np.arange(len(words)) // encoder.words_per_state
    weights = kernels.attention(row, 2 * ids + is_backward(side))[:, states]
    return pd.DataFrame(
        {
            "relation": knowledge.relations.decode(np.repeat(ids, len(words))),
            "position": np.tile(np.arange(len(words)), len(ids)),
            "word": words * len(ids),
            "weight": (weights / np.bincount(states)[states]).ravel(),
        }
    )
