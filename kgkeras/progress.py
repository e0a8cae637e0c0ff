"""Progress bars for the stages that are slow only on large graphs."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def if_slow(items: Iterable[Item], title: str, total: int | None = None) -> Iterable[Item]:
    """Shows a bar on standard error once the loop has run for three seconds."""
    return tqdm(items, title, total, leave=False, delay=3, mininterval=1)
