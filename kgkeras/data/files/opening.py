"""Opening a file that may be compressed, as bytes or as stretches of text."""

import bz2
import contextlib
import gzip
import io
import itertools
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from kgkeras import limits
from kgkeras.errors import LimitError

COMPRESSIONS: dict[str, Callable[[Any], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_CHARACTERS_AT_ONCE = 1 << 20
_TRIAL_BYTES = 1 << 20
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")  # The escapes of bytes that could not be decoded.


def ending(path: Path) -> str:
    """Returns the suffix that names the format: that of facts.TSV.gz is `.tsv`."""
    return (Path(path.stem) if path.suffix.lower() in COMPRESSIONS else path).suffix.lower()


class _Unpacked(io.RawIOBase):
    def __init__(self, path: Path, packed: IO[bytes]) -> None:
        self._path, self._packed = path, packed
        self._stream = COMPRESSIONS[path.suffix.lower()](packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count = self._stream.readinto(buffer)
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise ValueError(f"{self._path}: the file is damaged or cut short ({error}).") from None
        limits.check_expansion(self._packed.tell(), self._stream.tell(), self._path)
        return count


@contextlib.contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    with path.open("rb") as file:
        if path.suffix.lower() not in COMPRESSIONS:
            yield file
            return
        trial = _Unpacked(path, file)  # Unpacking alone finds the limit sooner than parsing would.
        while file.tell() < _TRIAL_BYTES and trial.read(_TRIAL_BYTES):
            pass
        file.seek(0)
        yield io.BufferedReader(_Unpacked(path, file), 1 << 16)


def check_archive(archive: zipfile.ZipFile, path: Any) -> None:
    """`zipfile` reads no more of a member than the size that the archive states."""
    unpacked = sum(member.file_size for member in archive.infolist())
    limits.check_expansion(Path(path).stat().st_size, unpacked, path)


def stretches(path: Path, encoding: str, by_lines: bool = True) -> Iterator[tuple[str, int]]:
    """Yields the file's text, many whole lines at a time, and the number of lines before it.

    Without `by_lines`, a stretch may end within a line, and a line may have any length.
    """
    done = 0
    with open_bytes(path) as raw, as_text(raw, encoding, "surrogateescape") as file:
        while text := file.read(_CHARACTERS_AT_ONCE):
            text += (rest := file.readline(limits.LONGEST_LINE if by_lines else 0))
            if ("\0" in text or not text.isascii()) and (bad := _NOT_TEXT.search(text)):
                line = done + plain_ends(text[: bad.start()]).count("\n") + 1
                raise ValueError(
                    f"{path}, line {line}: this is not {encoding.upper()} text. Save the file as "
                    'UTF-8, or name its encoding, as in encoding="cp1252" or encoding="utf-16". '
                    "The name of a compressed file must end in .gz, .bz2 or .xz."
                )
            if len(rest) == limits.LONGEST_LINE:
                raise LimitError(f"{path}: a line is over the limit of {len(rest):,} characters.")
            # Files that were joined have a byte-order mark at the start of each.
            yield text.removeprefix("\ufeff").replace("\n\ufeff", "\n"), done
            done += plain_ends(text).count("\n")


def as_text(raw: IO[bytes], encoding: str, errors: str = "strict") -> IO[str]:
    try:
        return io.TextIOWrapper(raw, encoding, errors, newline="")
    except LookupError:
        raise ValueError(f"`encoding` must be one such as cp1252. Received: {encoding}") from None


def plain_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def lines(parts: Iterable[tuple[str, int]]) -> Iterator[str]:
    return itertools.chain.from_iterable(io.StringIO(text, newline="") for text, _ in parts)
