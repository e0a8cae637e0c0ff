"""Writing a model file safely, and reading one with clear errors."""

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

FORMAT_VERSION = 4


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
    """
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
        for file in filter(Path.is_file, [draft, *draft.rglob("*")]):
            with file.open("rb+") as opened:
                os.fsync(opened.fileno())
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


def load_model(path: str | os.PathLike[str], **kwargs: Any) -> Any:
    """As `keras.saving.load_model`, but every error names the file and what is wrong with it.

    Args:
        path: a `.keras` file.
        **kwargs: passed to `keras.saving.load_model`.
    """
    with open(path, "rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                if member := archive.testzip():
                    raise zipfile.BadZipFile(f"wrong checksum for {member}")
                if "assets/labels.json" not in archive.namelist():
                    raise zipfile.BadZipFile("it holds no labels")
        except Exception as error:  # zipfile raises six kinds of error on damaged input.
            raise ValueError(
                f"{path} is damaged, cut short or not a kgkeras model: {error}."
            ) from error
    if not os.fspath(path).endswith(".keras"):
        raise ValueError(f"{path} cannot be loaded: Keras needs its name to end in .keras.")
    try:
        return keras.saving.load_model(path, **kwargs)
    except Exception as error:
        raise ValueError(f"{path} cannot be loaded: {_cause(error)}") from error


def _cause(error: BaseException) -> str:
    """The innermost message, without the whole config that Keras appends."""
    while error.__context__ and re.search(
        "could not be deserialized|when deserializing", str(error)
    ):
        error = error.__context__
    return " ".join(str(error).split("Full object config")[0].split("List of objects")[0].split())
