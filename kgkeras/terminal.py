"""Text for a terminal, in which a label cannot move the cursor or forge a line."""

import re
from typing import Any

import pandas as pd
from tabulate import tabulate

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def visible(text: str) -> str:
    """Spells out the characters that a terminal would obey."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def as_text(frame: pd.DataFrame) -> str:
    """Lays a table out for a terminal. Labels are never cut, or read as numbers."""

    def cell(value: Any, is_float: bool) -> str:
        return f"{value:.3f}" if is_float else "" if value is None else visible(str(value))

    kinds = [column.dtype.kind for _, column in frame.items()]
    rows = [
        [cell(value, kind == "f") for value, kind in zip(row, kinds, strict=True)]
        for row in frame.itertuples(index=False)
    ]
    sides = ["right" if kind in "iuf" else "left" for kind in kinds] if rows else None
    return tabulate(rows, list(frame), "plain", disable_numparse=True, colalign=sides)
