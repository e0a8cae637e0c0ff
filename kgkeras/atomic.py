"""Replacing a file or a folder, whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from kgkeras.backend import sharding


@contextmanager
def replacing(
    path: str | os.PathLike[str], members: Collection[str] | None = None
) -> Iterator[Path]:
    """Yields a place to write a file, which then replaces `path` whole or not at all.

    With `members` it is a folder, which replaces only one that holds nothing but those names.
    Of several processes, only the first keeps what it writes.
    """
    if sharding.is_chief():
        yield from _replace(path, members)
    else:
        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder, Path(path).name or "draft")
    sharding.barrier()


def _replace(path: str | os.PathLike[str], members: Collection[str] | None) -> Iterator[Path]:
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: there is no folder {target.parent}.")
    if target.exists() and target.is_dir() == (members is None):
        raise FileExistsError(f"Cannot write {path}: it is a {'file' if members else 'folder'}.")
    if members and target.exists() and (others := sorted({*os.listdir(target)} - {*members})):
        raise FileExistsError(f"Cannot replace {path}: it holds {others[0]}. Name a new folder.")
    with tempfile.TemporaryDirectory(prefix=".saving-", dir=target.parent) as folder:
        draft = Path(folder, Path(path).name or "draft")
        yield draft
        flush(draft)
        if target.exists():
            shutil.copymode(target, draft)
        if members and target.exists():
            _replace_folder(target, draft)
        else:
            draft.replace(target)


def _replace_folder(target: Path, draft: Path) -> None:
    earlier = target.rename(draft.with_name(f"{draft.name}.earlier"))
    try:
        draft.rename(target)
    except BaseException:
        earlier.rename(target)
        raise


def flush(path: Path) -> None:
    """Waits until a file, or all files in a folder, are on the disk."""
    for file in filter(Path.is_file, [path, *path.rglob("*")]):
        with file.open("rb+") as opened:
            os.fsync(opened.fileno())
