"""Labels that are different texts, but look like one. They are never merged, only pointed out."""

import unicodedata
from collections.abc import Callable, Sequence

UNSEEN = "differ only in their blanks, or in how their accents are encoded"
_ZERO_WIDTH = dict.fromkeys((0x200B, 0x2060, 0xFEFF))


def as_seen(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_ZERO_WIDTH)
    return " ".join(text.split())


def twins(texts: Sequence[str], fold: Callable[[str], str]) -> list[tuple[str, str]]:
    """Returns pairs of the distinct texts that `fold` makes equal."""
    changed = [(folded, text) for text in texts if (folded := fold(text)) != text]
    if not changed:
        return []
    first = {text: text for text in {folded for folded, _ in changed}.intersection(texts)}
    pairs = ((first.setdefault(folded, text), text) for folded, text in changed)
    return [(one, other) for one, other in pairs if one != other]
