"""Fetching a benchmark set into the cache, whole and checked or not at all."""

import hashlib
import os
import re
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import pooch

from kgkeras.data.files.opening import check_archive
from kgkeras.datasets.catalog import CATALOG, Entry

_SPLITS = ("train", "valid", "test")
_MEMBER = re.compile(r"(?:.*/)?(?!\.)[^/]*?(train|valid|dev|test)\.txt")
_TIMEOUT_SECONDS = 30


def fetch(name: str) -> Path:
    """Returns the set's folder. Files that the user has put there are taken as they are."""
    cache = Path(os.environ.get("KGKERAS_CACHE") or pooch.os_cache("kgkeras")).expanduser()
    folder, entry = cache / name, CATALOG[name]
    if _is_filled(folder):
        return folder
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".downloading-", dir=cache) as scratch:
        draft = Path(scratch, name)
        draft.mkdir()
        try:
            _write_splits(entry, _files(entry, Path(scratch)), draft)
        except (OSError, ValueError, zipfile.BadZipFile) as error:
            raise OSError(
                f"{name} could not be downloaded from {entry.url}: {error} Try again, or put its "
                f"train.txt, valid.txt and test.txt in {folder}."
            ) from None
        if not _is_filled(folder):  # Another process may have been quicker.
            draft.replace(folder)
    return folder


def _is_filled(folder: Path) -> bool:
    return folder.is_dir() and any(folder.iterdir())


def _write_splits(entry: Entry, files: Iterator[tuple[str, bytes]], folder: Path) -> None:
    checksums = dict(zip(_SPLITS, entry.md5.split(), strict=False))
    for split, content in files:
        split = "valid" if split == "dev" else split
        if checksums.get(split) in (None, hashlib.md5(content, usedforsecurity=False).hexdigest()):
            (folder / f"{split}.txt").write_bytes(content)
    for split in _SPLITS:
        if not (folder / f"{split}.txt").exists():
            raise ValueError(f"its {split} file is missing, or has the wrong checksum.")


def _files(entry: Entry, scratch: Path) -> Iterator[tuple[str, bytes]]:
    """Yields each file that is named as a split. No name in an archive becomes a path."""
    if entry.url.endswith("/"):
        for split in _SPLITS:
            yield split, _download(f"{entry.url}{split}.txt", scratch / split).read_bytes()
        return
    path = _download(entry.url, scratch / "archive")
    if entry.sha256 is None:
        with zipfile.ZipFile(path) as zipped:
            check_archive(zipped, path)
            for name in filter(None, map(_MEMBER.fullmatch, zipped.namelist())):
                yield name[1], zipped.read(name[0])
        return
    if pooch.file_hash(str(path)) != entry.sha256:
        raise ValueError("the archive has the wrong checksum.")
    with tarfile.open(path) as tar:
        for member in filter(tarfile.TarInfo.isfile, tar):
            if (found := _MEMBER.fullmatch(member.name)) and (file := tar.extractfile(member)):
                yield found[1], file.read()


def _download(url: str, path: Path) -> Path:
    pooch.HTTPDownloader(progressbar=True, timeout=_TIMEOUT_SECONDS)(url, str(path), None)
    return path
