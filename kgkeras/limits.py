"""How much input is accepted. docs/limits.md states the same numbers."""

from kgkeras.errors import LimitError

LONGEST_LABEL = 131_072
LONGEST_LINE = 1 << 24
MOST_IDS = 1_000_000_000
_FREE_BYTES, _MOST_EXPANSION = 64 << 20, 200


def check_ids(count: int, place: str) -> None:
    if count > MOST_IDS:
        raise LimitError(f"{place} has {count:,} ids, and the limit is {MOST_IDS:,}.")


def check_expansion(packed: int, unpacked: int, place: object) -> None:
    """Takes the sizes of a compressed file, or of as much as has been read of it."""
    if unpacked > _FREE_BYTES + _MOST_EXPANSION * packed:
        raise LimitError(
            f"{place} expands from {packed:,} bytes to {unpacked:,} or more, and the limit is "
            f"{_MOST_EXPANSION} times its size. If you trust it, save it without compression."
        )
