"""Packing a model file, and reading one with clear errors."""

import errno
import os
import re
import shutil
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import keras

from kgkeras.data.files.opening import check_archive
from kgkeras.errors import LimitError

FORMAT_VERSION = 5


def check_format(version: object) -> None:
    # Earlier formats lack some settings, whose defaults in `Settings` are what they meant.
    if version not in range(1, FORMAT_VERSION + 1):
        raise ValueError(
            f"The model was saved in format {version}, and this kgkeras reads formats "
            f"up to {FORMAT_VERSION}. Upgrade kgkeras."
        )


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
