"""Which columns of a table hold the head, the relation and the tail."""

import re
from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

Columns = Sequence[str | int]

ROLES = ("head", "relation", "tail")

# For each role, header names in order of trust: `relation` wins over a `type` column.
_NAMES = (
    "head subject subj h s source src from start entity1 node1 e1 lhs".split(),
    "relation predicate relationship rel pred r p property edge link type label".split(),
    "tail object obj t o target dst destination to end entity2 node2 e2 rhs".split(),
)
_SUFFIXES = ("", "s", "entity", "node", "id", "name", "label", "type")


class Extra(NamedTuple):
    """A fourth column to read.

    Attributes:
        column: its name or position. None stands for the one that is left, or is named `label`.
        parse: turns its cells into values, or raises a `ValueFault`.
    """

    column: str | int | None
    parse: Callable[[pd.Series], np.ndarray]


class MissingColumnError(ValueError):
    """A table lacks a column that was asked for."""


def plain_name(name: Any) -> str:
    return re.sub(r"[\W_]", "", str(name)).casefold()


def named_roles(names: Sequence[Any]) -> list[int | None]:
    """Returns, for each role, the position of the column whose name says so, or None."""
    plain = list(map(plain_name, names))
    return [
        next(
            (
                plain.index(word + suffix)
                for word in words
                for suffix in (_SUFFIXES if len(word) > 2 else ("",))
                if word + suffix in plain
            ),
            None,
        )
        for words in _NAMES
    ]


def find_name(name: str, names: Sequence[Any]) -> int | None:
    """Returns the position of a column, by its exact name or else in any letter case."""
    for fold in (str, lambda text: str(text).strip().casefold()):
        folded = [fold(other) for other in names]
        if fold(name) in folded:
            return folded.index(fold(name))
    return None


def check_columns(columns: Columns | None) -> None:
    if columns is not None and (isinstance(columns, str) or len(set(columns)) != 3):
        raise ValueError(
            "`columns` must be three different names or positions: head, relation, tail. "
            f"Received: {columns!r}"
        )


def choose_columns(
    place: str,
    used: Sequence[int],
    names: Sequence[Any],
    columns: Columns | None,
    extra: Extra | None = None,
    first: Sequence[str] = (),
) -> list[int]:
    """Returns the positions of the head, relation and tail columns, and of the extra one.

    Args:
        place: the table, for messages.
        used: the positions of the columns that hold anything.
        names: the header, or nothing.
        columns: the user's own choice.
        extra: a fourth column.
        first: the first row, for messages.
    """
    found = f"columns {list(names)}" if len(names) else f"{len(used)} columns and no header"
    if first and not len(names):
        found += f", as in {[cell[:30] for cell in first[:10]]}"

    def locate(column: str | int) -> int:
        position = int(column) if isinstance(column, Integral) else find_name(str(column), names)
        if position is None or position not in used:
            raise MissingColumnError(f"{place}: there is no column {column!r}. Found {found}.")
        return position

    if extra is None:
        return list(map(locate, columns)) if columns else _by_role(place, used, names, found)
    if extra.column is None:
        claimed = list(map(locate, columns)) if columns else named_roles(names)
        left = [position for position in used if position not in claimed]
        if len(used) > 4:
            left = [position for position in left if position == find_name("label", names)]
        if len(used) < 4 or not left:
            raise ValueError(
                f"{place}: expected 4 columns ({', '.join(ROLES)}, label), found {found}. Say "
                "which holds the labels, as in label=3."
            )
        fourth = left[-1]
    else:
        fourth = locate(extra.column)
    if columns:
        triple = list(map(locate, columns))
    else:
        others = ["" if i == fourth else name for i, name in enumerate(names)]
        triple = _by_role(place, [i for i in used if i != fourth], others, found)
    if fourth in triple:
        raise ValueError(f"{place}: column {extra.column!r} is one of the triple's own three.")
    return [*triple, fourth]


def _by_role(place: str, used: Sequence[int], names: Sequence[Any], found: str) -> list[int]:
    roles = named_roles(names)
    if None in roles and len(used) != 3:
        raise ValueError(
            f"{place}: expected 3 columns (head, relation, tail), found {found}. Say which to "
            "use, in that order, by name or position, as in columns=(0, 1, 2)."
        )
    for position in roles:
        if position is not None and list(names).count(names[position]) > 1:
            raise ValueError(
                f"{place}: two columns are named {names[position]!r}. Choose by position, "
                "as in columns=(0, 1, 2)."
            )
    unnamed = (position for position in used if position not in roles)
    return [next(unnamed) if position is None else position for position in roles]
