"""How a link predictor reads its texts."""

from typing import Any

import numpy as np
import pandas as pd
from keras import ops

from kgkeras.backend import Tensor
from kgkeras.evaluation.labelled import is_backward, label_ids
from kgkeras.evaluation.text_kernels import TextKernels
from kgkeras.layers import WordEncoder
from kgkeras.layers.fusion.base import Fusion
from kgkeras.layers.fusion.scorer import score_ids
from kgkeras.models.stored import StoredModel


class DescribedModel(StoredModel):
    """The part of `LinkPredictor` that needs `descriptions`."""

    def attention(self, entity: Any, relation: Any, side: str = "tail") -> pd.DataFrame:
        """Returns the weight that a relation gives each word of an entity's text.

        Args:
            entity: a label.
            relation: a label, or several.
            side: as in `predict`: the relation's attention when it asks for tails, or for heads.

        Returns:
            The columns `relation`, `position`, `word` and `weight`. A relation's weights sum to
            1, and the words that were pooled into one state share its weight equally.
        """
        self.knowledge.require_facts("`attention`")
        encoder, kernels = self.encoder, self._scoring()
        if not (isinstance(encoder, WordEncoder) and encoder.attention):
            raise ValueError(
                "The model has no attention. Build it with kg.models.TCRAN, or with "
                "encoder=kg.layers.DescriptionEncoder(attention=True)."
            )
        assert isinstance(kernels, TextKernels)
        knowledge = self.knowledge
        row = int(knowledge.entities.encode([entity])[0])
        words = next(encoder.words_of([self._required_texts().texts[row]]))
        if not words:
            raise ValueError(f'"{entity}" has no text to attend to.')
        ids = label_ids(knowledge.relations, relation)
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

    def _score_with_texts(self, fusion: Fusion, ids: Tensor) -> Tensor:
        self.knowledge.require_facts("a call of the model as a layer")
        outside = ops.isnan(self.network(ids))  # The tables give NaN for an id that they lack.
        known = self._required_texts(), self.knowledge.training_degrees() > 0
        scores = score_ids(self.network, fusion, *known, ops.where(outside[..., None], 0, ids))
        return ops.where(outside, np.nan, scores)
