"""Checksums of a saved model's settings and assets. Its weights have their own."""

import json
import zlib
from pathlib import Path
from typing import Any

_SEAL, _CONFIG = "checksums.json", "config.json"


def of_config(config: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(config, sort_keys=True, default=str).encode())


def write(folder: Path) -> None:
    """Takes the folder that Keras saved."""
    config = json.loads((folder / _CONFIG).read_bytes())["config"]
    checksums = {_CONFIG: of_config(config), **_of_assets(folder / "assets")}
    (folder / "assets" / _SEAL).write_text(json.dumps(checksums), encoding="ascii")


def check(assets: Path, config: int | None) -> None:
    """There is no seal before format 5, or on a model that is a layer of another."""
    if not (assets / _SEAL).exists():
        return
    wanted, found = json.loads((assets / _SEAL).read_bytes()), _of_assets(assets)
    found[_CONFIG] = wanted[_CONFIG] if config is None else config
    for name in sorted(wanted.keys() | found.keys()):
        if wanted.get(name) != found.get(name):
            raise ValueError(f"The file is damaged or altered: {name} has the wrong checksum.")


def _of_assets(folder: Path) -> dict[str, int]:
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != _SEAL)
    return {path.relative_to(folder).as_posix(): zlib.crc32(path.read_bytes()) for path in files}
