"""Rows that have been parsed, or that the user gave as an object."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Table(NamedTuple):
    """A DataFrame, an array, a mapping or an iterable, with its origin for messages.

    Attributes:
        lines: each row's line in its file, if it has one.
        may_be_empty: whether no rows are a valid reading, which has been reported.
    """

    content: Any
    name: str
    lines: Sequence[int] | None = None
    may_be_empty: bool = False

    def at(self, row: int) -> str:
        return f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"

    def error(self, row: int, cause: str, cells: Any) -> ValueError:
        return ValueError(f"{self.name}, {self.at(row)}: {cause}: {repr(cells)[:200]}.")
