"""Which columns of a table hold the head, the relation and the tail."""

import re
from collections.abc import Sequence
from numbers import Integral
from typing import Any

Columns = Sequence[str | int]

ROLES = ("head", "relation", "tail")

# For each role, header names in order of trust: `relation` wins over a `type` column.
_NAMES = (
    "head subject subj h s source src from start entity1 node1 e1 lhs".split(),
    "relation predicate relationship rel pred r p property edge link type label".split(),
    "tail object obj t o target dst destination to end entity2 node2 e2 rhs".split(),
)
_SUFFIXES = ("", "s", "entity", "node", "id", "name", "label", "type")


def named_roles(names: Sequence[Any]) -> list[int | None]:
    """Returns, for each role, the position of the column whose name says so, or None."""
    plain = [re.sub(r"[\W_]", "", str(name)).casefold() for name in names]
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
    place: str, used: Sequence[int], names: Sequence[Any], columns: Columns | None
) -> list[int]:
    """Returns the positions of the head, relation and tail columns.

    Args:
        place: the table, for messages.
        used: the positions of the columns that hold anything.
        names: the header, or nothing.
        columns: the user's own choice.
    """
    found = f"columns {list(names)}" if len(names) else f"{len(used)} columns and no header"
    if columns is not None:
        chosen = [int(c) if isinstance(c, Integral) else find_name(str(c), names) for c in columns]
        for column, position in zip(columns, chosen, strict=True):
            if position not in used:
                raise ValueError(f"{place}: there is no column {column!r}. Found {found}.")
        return [position for position in chosen if position is not None]

    roles = named_roles(names)
    if None in roles and len(used) != 3:
        raise ValueError(
            f"{place}: expected 3 columns (head, relation, tail), found {found}. Say which to "
            "use by name or position, as in columns=(0, 1, 2)."
        )
    for position in roles:
        if position is not None and list(names).count(names[position]) > 1:
            raise ValueError(
                f"{place}: two columns are named {names[position]!r}. Choose by position, "
                "as in columns=(0, 1, 2)."
            )
    unnamed = (position for position in used if position not in roles)
    return [next(unnamed) if position is None else position for position in roles]
