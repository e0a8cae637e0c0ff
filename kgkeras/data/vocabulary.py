"""The map between users' labels and row numbers."""

import bisect
import difflib
import itertools
import operator
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from kgkeras import limits
from kgkeras.data import spelling
from kgkeras.errors import LimitError, UnknownLabelError

Label = str | int | float

# difflib is slow, so a suggestion looks only this far from where the label would sort.
_SUGGESTION_REACH = 10_000


def as_label(value: Any) -> Label:
    """Returns a plain Python label for a cell of an array or a DataFrame."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and value.is_integer():
        # pandas and NumPy turn a column of ids into floats on the least occasion.
        if abs(value) >= 2**53:
            raise ValueError(f"The label {value!r} is a float too large to be an exact id.")
        return int(value)
    if isinstance(value, bytes):
        return value.decode()
    if not isinstance(value, Label):
        raise ValueError(f"A label must be text or a number. Received: {value!r}")
    return value


def distinct_labels(column: Any) -> tuple[np.ndarray, list[Label]]:
    """Returns each cell's position among the column's distinct labels, and those labels."""
    if isinstance(column, list):
        column = pd.Series(column, dtype=object)
    # Arrow sorts quicker than `Vocabulary` would.
    in_arrow = isinstance(getattr(column, "dtype", None), pd.ArrowDtype)
    codes, values = pd.factorize(column, sort=in_arrow, use_na_sentinel=False)
    labels = (values.to_numpy(object) if in_arrow else values).tolist()
    return codes, [v if type(v) is str else as_label(v) for v in labels]


class Vocabulary:
    """Numbers labels in the order of their text, so ids never depend on row order.

    A label is known by its text: `5` from an array and `"5"` from a file are one entity.

    Args:
        labels: the labels, in any order, with or without repeats.
        kind: `"entity"` or `"relation"`, for messages.
    """

    def __init__(self, labels: Iterable[Label], kind: str) -> None:
        labels = list(labels)
        self.kind, self._texts = kind, list(map(str, labels))
        limits.check_ids(len(labels), f"The {kind} list")
        if len(longest := max(self._texts, key=len, default="")) > limits.LONGEST_LABEL:
            raise LimitError(
                f'The {kind} "{longest[:60]}..." has {len(longest):,} characters, and the limit '
                f"for a label is {limits.LONGEST_LABEL:,}."
            )
        if not all(map(operator.lt, self._texts, itertools.islice(self._texts, 1, None))):
            by_text = dict(zip(self._texts, labels, strict=True))
            self._texts = sorted(by_text)
            labels = [by_text[text] for text in self._texts]
        self._labels = np.array(labels, dtype=object)

    def __len__(self) -> int:
        return len(self._texts)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Vocabulary) and (self is other or self._texts == other._texts)

    @cached_property
    def labels(self) -> list[Label]:
        return list(self._labels)

    def decode(self, ids: np.ndarray) -> pd.Index:
        """Returns the labels of `ids`."""
        labels = pd.Index(self._labels[ids], dtype=object)
        return labels if "mixed" in labels.inferred_type else labels.infer_objects()

    def find(self, labels: Iterable[Label]) -> np.ndarray:
        """Returns each label's id, or -1 where it is unknown."""
        texts, wanted = self._texts, list(map(str, labels))
        if wanted == texts:
            return np.arange(len(texts), dtype=np.int32)
        # A dict would be quicker, but take more memory than the labels themselves.
        places = ((bisect.bisect(texts, text) - 1, text) for text in wanted)
        return np.array([i if i >= 0 and texts[i] == text else -1 for i, text in places], np.int32)

    def encode(self, column: Any, place: str = "") -> np.ndarray:
        """Returns the id of every cell. An unknown label is an error, said to be in `place`."""
        codes, labels = distinct_labels(column)
        ids = self.find(labels)
        if (ids < 0).any():
            row = int(np.argmax(ids[codes] < 0)) + 1
            where = f" in {place}, row {row}" if place else ""
            raise UnknownLabelError(self.describe_unknown(labels[codes[row - 1]], where))
        return ids[codes]

    def twins(self, fold: Callable[[str], str]) -> list[tuple[str, str]]:
        return spelling.twins(self._texts, fold)

    def describe_unknown(self, label: Label, where: str = "") -> str:
        """Names an unknown label and, if there is one, a known label that is much like it."""
        text = str(label)
        message = f'Unknown {self.kind} "{text}"{where}.'
        folded = text.strip().casefold()
        near = [known for known in self._texts if known.casefold() == folded]
        if not near:  # It may be the end of an IRI.
            ends = tuple(mark + text for mark in "/#:")
            near = [known for known in self._texts if known.endswith(ends)]
        if not near:
            at = bisect.bisect(self._texts, text)
            around = self._texts[max(at - _SUGGESTION_REACH, 0) : at + _SUGGESTION_REACH]
            near = difflib.get_close_matches(text, around, n=1)
        if not near:
            return message
        why = f" The two {spelling.UNSEEN}." * (spelling.as_seen(near[0]) == spelling.as_seen(text))
        return f'{message} Did you mean "{near[0]}"?{why}'
