"""The names of the formats."""

import os
from pathlib import Path

SAVED_MODEL = "tf_saved_model"
TENSOR, METADATA = "vectors.tsv", "metadata.tsv"
# The formats that are folders, with what they may hold.
FOLDERS = {
    "projector": (TENSOR, METADATA, "projector_config.pbtxt"),
    SAVED_MODEL: ("saved_model.pb", "fingerprint.pb", "variables", "assets"),
}
_ENDINGS = {".npz": "numpy", ".parquet": "parquet", ".txt": "word2vec", ".vec": "word2vec"}
_ALIASES = {"npz": "numpy", "tensorboard": "projector", "savedmodel": SAVED_MODEL}


def format_for(path: str | os.PathLike[str], given: str | None) -> str:
    names = [*dict.fromkeys(_ENDINGS.values()), *FOLDERS]
    ending = Path(path).suffix.lower()
    if given is None:
        if ending not in _ENDINGS:
            raise ValueError(
                f"Give a name that ends in one of {list(_ENDINGS)}, or a `format` among {names}. "
                f"Received: {path}"
            )
        return _ENDINGS[ending]
    name = str(given).lower()
    name = _ALIASES.get(name.replace("_", "").replace("-", ""), name)
    if name not in names:
        raise ValueError(f"`format` must be one of {names}. Received: {given!r}")
    if ending == ".keras" or _ENDINGS.get(ending, name) != name:
        raise ValueError(f"The name {path} does not suit the format {name}.")
    return name
