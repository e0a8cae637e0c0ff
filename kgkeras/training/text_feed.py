"""The part of a batch that trains the texts."""

import math
from typing import Any

import numpy as np

from kgkeras.data.knowledge import Knowledge
from kgkeras.data.texts import Texts
from kgkeras.layers.text.base import widened
from kgkeras.layers.text.mapping import TextMapping
from kgkeras.sampling.base import Batch

# Texts are sorted by length and cut into buckets at these shares. A bucket is as wide as this
# quantile of the lengths, which is high enough that a text is seldom cut to fit.
_BUCKETS = {0.0: 1.0, 0.125: 0.94, 0.5: 0.6}
_LEAST_TEXTS_FOR_BUCKETS = 64
_WIDTH_STEP = 4


class TextFeed:
    """Picks the first facts of a shuffled batch and some of its negatives, with their texts.

    Each distinct entity is listed, and so encoded, once. The result is laid out like a batch
    of `Feed`, with `rows` for its entities and `in_batch` for their places in the whole batch.

    Args:
        fusion: the model's.
        texts: the model's.
        knowledge: the model's.
        wanted: about how many of a batch's facts, and of its negatives, to take.
        shapes: the whole batch's size, the length of its runs and the shape of its negatives.

    Attributes:
        groups: the number of stretches of the chosen facts that have their own negatives.
        shapes: tells apart the feeds that need a step of their own.
    """

    def __init__(
        self,
        fusion: TextMapping,
        texts: Texts,
        knowledge: Knowledge,
        wanted: tuple[int, int],
        shapes: tuple[int, int, tuple[int, ...]],
    ) -> None:
        (facts, negatives), (size, run, negatives_shape) = wanted, shapes
        self._texts, self._fusion, self._whole = texts, fusion, size
        self._degrees = knowledge.training_degrees()
        groups, self._drawn = negatives_shape
        block = run if groups == 1 else math.lcm(run, size // groups)
        self._size = min(-(-facts // block) * block, size)
        self.groups = max(groups * self._size // size, 1)
        most = negatives if groups == 1 else max((facts + negatives) // self.groups, 1)
        self._negatives = min(most, self._drawn)
        self._room = min(2 * self._size + self.groups * self._negatives, len(texts))
        self._buckets = self._plan_buckets()
        self.shapes = (self._size, self._negatives, *self._buckets)

    def batch(self, whole: Batch, rng: np.random.Generator) -> dict[str, Any]:
        size, groups, texts = self._size, self.groups, self._texts
        # Evenly spaced, as a sampler may return its negatives sorted or part after part.
        spacing = self._drawn / self._negatives
        columns = ((np.arange(self._negatives) + rng.random()) * spacing).astype(int)
        anchors, answers, drawn = np.split(whole["entity_slots"], [self._whole, 2 * self._whole])
        drawn = drawn.reshape(-1, self._drawn)[:groups, columns]
        distinct, slots = np.unique(
            np.concatenate([anchors[:size], answers[:size], drawn.ravel()]), return_inverse=True
        )
        order = np.argsort(-texts.lengths[whole["entity_rows"][distinct]], kind="stable")
        in_batch = np.full(self._room, distinct[order[0]], np.int32)
        in_batch[: len(order)] = distinct[order]
        rows = whole["entity_rows"][in_batch]

        flags = {"has_text": texts.present[rows], "id": rows}
        if self._fusion.kept_share < 1:
            kept = rng.random(self._room) < self._fusion.kept_share
            flags["has_facts"] = kept | ~flags["has_text"]
        # An entity with no facts is no negative: its text would learn never to be an answer.
        factless = self._degrees[whole["entity_rows"][drawn]] == 0
        batch = {
            "rows": rows,
            "in_batch": in_batch,
            "entity_slots": np.argsort(order).astype(np.int32)[slots],
            "inputs": [widened(texts.inputs[rows[a:b]], width) for a, b, width in self._buckets],
            "flags": {name: values[:, None] for name, values in flags.items()},
            "known": whole["known"][:size, columns] | np.repeat(factless, size // groups, axis=0),
            "log_counts": whole["log_counts"][:groups, columns] - np.float32(math.log(spacing)),
            "weights": whole["weights"][:size],
        }
        if self._fusion.learns_loops:
            batch["self_negative"] = anchors[:size] != answers[:size]
        elif "self_negative" in whole:
            batch["self_negative"] = whole["self_negative"][:size]
        return batch

    def _plan_buckets(self) -> list[tuple[int, int, int]]:
        """Returns each bucket's first row, its end and its width."""
        inputs, lengths = self._texts.inputs, self._texts.lengths
        if inputs.dtype.kind == "f" or self._room < _LEAST_TEXTS_FOR_BUCKETS:
            return [(0, self._room, inputs.shape[1])]
        levels = list(_BUCKETS.values())
        by_facts = np.quantile(lengths, levels, weights=self._degrees, method="inverted_cdf")
        widths = np.maximum(by_facts, np.quantile(lengths, levels)) / _WIDTH_STEP
        widths = np.clip(np.ceil(widths) * _WIDTH_STEP, 1, inputs.shape[1]).astype(int)
        starts = [int(share * self._room) for share in _BUCKETS]
        new = np.flatnonzero(np.diff(widths, prepend=0))
        ends = [*(starts[i] for i in new[1:]), self._room]
        return [(starts[i], end, int(widths[i])) for i, end in zip(new, ends, strict=True)]
