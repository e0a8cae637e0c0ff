"""A fourth column: each fact's weight, or whether it is true."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from kgkeras.data.columns import plain_name

_TRUTH = {
    **dict.fromkeys("1 +1 1.0 1,0 true t yes y positive pos".split(), 1),
    **dict.fromkeys("0 -1 0.0 0,0 -1.0 -1,0 false f no n negative neg".split(), 0),
}
_MARK_NAMES = "label truth true istrue correct iscorrect valid isvalid positive target y".split()
_GREATEST_WEIGHT = 1e12


class ValueFault(Exception):
    """A cell that cannot be read. The reader that catches it knows the place."""

    def __init__(self, row: int, cause: str) -> None:
        super().__init__(cause)
        self.row = row


def parse_weights(column: pd.Series) -> np.ndarray:
    """Reads numbers, with a decimal point or a decimal comma, and percentages."""
    if not pd.api.types.is_numeric_dtype(column):
        texts = column.astype(str).str.normalize("NFKC").str.strip()
        by_point, by_comma = _numbers(texts, ".", ","), _numbers(texts, ",", ".")
        if by_point.notna().all() and by_comma.notna().all():
            _refuse(texts.str.contains(","), "the weight's comma could mark decimals or thousands")
        column = by_point if by_point.count() >= by_comma.count() else by_comma
    weights = column.to_numpy(float, na_value=np.nan)
    fits = (weights >= 0) & (weights <= _GREATEST_WEIGHT)
    _refuse(~fits, f"the weight must be a number from 0 to {_GREATEST_WEIGHT:g}")
    return weights.astype(np.float32)


def parse_truth(column: pd.Series) -> np.ndarray:
    truth = column.astype(str).str.strip().str.lower().map(_TRUTH)
    _refuse(truth.isna(), "the label must be 1, 0, -1, true, false, yes or no")
    return truth.to_numpy(bool)


def refuse_marks(
    place: str, names: Sequence[Any], taken: Sequence[int], column: Callable[[int], pd.Series]
) -> None:
    """Stops where one of a table's other columns says that some of its rows are false."""
    for position, name in enumerate(names):
        if position not in taken and plain_name(name) in _MARK_NAMES:
            marks = column(position).dropna()
            try:
                truth = parse_truth(marks[marks.astype(str) != ""])
            except ValueFault:
                continue
            if 0 < truth.sum() < len(truth):
                raise marked_false(place, (~truth).sum())


def marked_false(place: str, count: int) -> ValueError:
    return ValueError(
        f"{place}: a column seems to mark {count:,} triples as false. Read it with "
        "kg.read_labelled, or else name the three columns of the facts with `columns`."
    )


def _numbers(texts: pd.Series, point: str, thousands: str) -> pd.Series:
    """Returns NaN where a text is no number in that spelling."""
    group = f"[{thousands} ']"
    whole = rf"[-+]?(\d*|[1-9]\d{{0,2}}({group}\d{{3}})+)"
    texts = texts.where(texts.str.fullmatch(rf"{whole}([{point}]\d*)?([eE][-+]?\d+)? ?%?"), "")
    digits = texts.str.replace(f"{group}|%", "", regex=True).str.replace(point, ".")
    return pd.to_numeric(digits, errors="coerce") / np.where(texts.str.endswith("%"), 100, 1)


def _refuse(wrong: np.ndarray | pd.Series, cause: str) -> None:
    if wrong.any():
        raise ValueFault(int(wrong.argmax()), cause)
