"""Writing a model file safely, and reading one with clear errors."""

import errno
import os
import re
import shutil
import tempfile
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import keras

from kgkeras.backend import sharding
from kgkeras.data.files.opening import check_archive
from kgkeras.errors import LimitError
from kgkeras.training.snapshots import flush

FORMAT_VERSION = 5


def check_format(version: object) -> None:
    # Earlier formats lack some settings, whose defaults in `Settings` are what they meant.
    if version not in range(1, FORMAT_VERSION + 1):
        raise ValueError(
            f"The model was saved in format {version}, and this kgkeras reads formats "
            f"up to {FORMAT_VERSION}. Upgrade kgkeras."
        )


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


def pack(folder: Path, archive: Path) -> None:
    """Zips what Keras saved as a folder. Its own zipping would hold all weights in memory."""
    with zipfile.ZipFile(archive, "w") as zipped:
        for file in sorted(filter(Path.is_file, folder.rglob("*"))):
            zipped.write(file, file.relative_to(folder))
    shutil.rmtree(folder)


def load_model(path: str | os.PathLike[str], **kwargs: Any) -> Any:
    """As `keras.saving.load_model`, but every error names the file and what is wrong with it.

    Args:
        path: a `.keras` file.
        **kwargs: passed to `keras.saving.load_model`.
    """
    with tempfile.TemporaryDirectory() as folder:
        # Keras itself would hold a copy of the weights in memory, or unpack them beside the file.
        unpack(path, folder, "assets/labels.json", "a kgkeras model")
        try:
            return keras.saving.load_model(folder, **kwargs)
        except MemoryError:
            raise
        except Exception as error:
            raise ValueError(f"{path} cannot be loaded: {_cause(error)}") from error


def unpack(path: str | os.PathLike[str], folder: str, member: str, kind: str) -> None:
    """Unpacks a zip file of some kind, which must have that member. None lands outside `folder`."""
    with open(path, "rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            check_archive(archive, path)
            if member not in archive.namelist():
                raise zipfile.BadZipFile(f"it holds no {member}")
            archive.extractall(folder)
        except LimitError:
            raise
        except Exception as error:  # zipfile raises six kinds of error on damaged input.
            if getattr(error, "errno", None) == errno.ENOSPC:
                raise OSError(f"There is no room to unpack {path}. Set TMPDIR.") from None
            raise ValueError(f"{path} is damaged, cut short or not {kind}: {error}.") from error


def _cause(error: BaseException) -> str:
    """The innermost message, without the whole config that Keras appends."""
    while error.__context__ and re.search(
        "could not be deserialized|when deserializing", str(error)
    ):
        error = error.__context__
    return " ".join(str(error).split("Full object config")[0].split("List of objects")[0].split())
