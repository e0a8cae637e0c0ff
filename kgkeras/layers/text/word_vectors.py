"""The vectors from which words start: a word2vec file's, or a pretrained model's."""

import itertools
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

import numpy as np

from kgkeras.data.files.opening import ending, open_bytes
from kgkeras.errors import report
from kgkeras.layers.text import hub

_FILE_NAME = re.compile(r"\.(txt|vec|bin|gz|w2v)$", re.IGNORECASE)


def starting_vectors(
    words: Sequence[str], dim: int, source: str | os.PathLike[str] | None, rng: np.random.Generator
) -> np.ndarray:
    """Returns a vector per word, with numbers of about size 1. It is random if none is found."""
    found: dict[str, np.ndarray] = {}
    if source is not None:
        path = Path(source).expanduser()
        is_file = path.is_file() or _FILE_NAME.search(path.name)
        found = _from_file(path, set(words)) if is_file else _from_model(source, words)
        if not found:
            raise ValueError(
                f"{source} has a vector for no word of the texts, such as {words[:5]}."
            )
        if len(found) < len(words):
            report(
                f"{len(words) - len(found):,} of {len(words):,} words have no vector in {source}. "
                "They start at random."
            )
        known = np.stack(list(found.values()))
        dim, size = known.shape[1], max(float(np.sqrt(np.mean(known**2))), 1e-12)
    vectors = rng.standard_normal((len(words), dim), np.float32)
    for i, word in enumerate(words):
        if word in found:
            vectors[i] = found[word] / size
    return vectors


def _from_model(source: str | os.PathLike[str], words: Sequence[str]) -> dict[str, np.ndarray]:
    """A word's vector is the mean of those of its pieces."""
    folder = hub.fetch(source)
    table = np.asarray(hub.load_backbone(folder).token_embedding.embeddings)
    pieces = hub.load_tokenizer(folder).encode_batch(list(words), add_special_tokens=False)
    return {w: table[p.ids].mean(axis=0) for w, p in zip(words, pieces, strict=True) if p.ids}


def _from_file(path: Path, wanted: set[str]) -> dict[str, np.ndarray]:
    """A word that is spelled just as wanted wins over one in another case or with accents."""
    found: dict[str, np.ndarray] = {}
    binary = ending(path) == ".bin"
    try:
        with open_bytes(path) as file:
            for word, numbers in _binary_rows(file) if binary else _text_rows(file):
                plain = _plain(word)
                if plain in wanted and (plain not in found or word == plain):
                    vector = np.array(numbers, np.float32)
                    if not np.isfinite(vector).all():
                        raise ValueError(f'the vector of "{word}" is not finite')
                    found[plain] = vector
    except ValueError as error:
        raise ValueError(
            f"{path} cannot be read as word vectors: {error}. Expected UTF-8 rows of a word and "
            "its numbers, or word2vec's binary form under a name that ends in .bin."
        ) from None
    return found


def _plain(word: str) -> str:
    letters = unicodedata.normalize("NFD", unicodedata.normalize("NFKC", word).casefold())
    return "".join(letter for letter in letters if unicodedata.category(letter) != "Mn")


def _text_rows(file: IO[bytes]) -> Iterator[tuple[str, list[bytes]]]:
    rows = ((number, line.split()) for number, line in enumerate(file, 1) if line.strip())
    number, first = next(rows, (1, []))
    first[:1] = [cell.removeprefix(b"\xef\xbb\xbf") for cell in first[:1]]
    count, dim = None, max(len(first) - 1, 1)
    if len(first) == 2 and all(map(bytes.isdigit, first)):
        count, dim = map(int, first)
    else:
        rows = itertools.chain([(number, first)], rows)  # type: ignore[assignment]
    seen = 0
    for number, cells in rows:
        if not dim or len(cells) <= dim or (len(cells) > dim + 1 and _is_number(cells[-dim - 1])):
            raise ValueError(f"line {number} has {max(len(cells) - 1, 0)} numbers, not {dim}")
        seen += 1
        yield b" ".join(cells[:-dim]).decode(), cells[-dim:]
    if count is not None and seen < count:
        raise ValueError(f"it announces {count:,} words and ends after {seen:,}")


def _is_number(cell: bytes) -> bool:
    return bool(re.fullmatch(rb"[-+]?\d*\.\d+([eE][-+]?\d+)?", cell))


def _binary_rows(file: IO[bytes]) -> Iterator[tuple[str, np.ndarray]]:
    count, dim = map(int, file.readline(64).split())
    for _ in range(count):
        word = b"".join(itertools.takewhile(bytes, iter(lambda: file.read(1), b" ")))
        if len(numbers := file.read(4 * dim)) < 4 * dim:
            raise ValueError("it is cut short")
        # The original tool cuts long words in the middle of a character.
        yield word.strip().decode(errors="replace"), np.frombuffer(numbers, "<f4")
