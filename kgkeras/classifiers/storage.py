"""The file of a `PerRelationClassifier`: a zip of its model and, by skops, the rest."""

import io
import os
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from kgkeras.atomic import replacing
from kgkeras.data.files.opening import check_archive
from kgkeras.models import LinkPredictor
from kgkeras.models.storage import load_model, unpack

_FORMAT_VERSION = 1
_MODEL, _STATE = "model.keras", "classifiers.skops"
# skops does not trust these, as scikit-learn follows their indices unchecked. We check them.
_TREE = "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor"


def write(path: str | os.PathLike[str], model: LinkPredictor, state: dict[str, Any]) -> None:
    import skops.io  # It takes a second, which those who never save should not pay.

    if os.fspath(path).endswith(".keras"):
        raise ValueError(f"This is no Keras file. Name it as in classifiers.zip. Received: {path}")
    with replacing(path) as draft, tempfile.TemporaryDirectory(dir=draft.parent) as folder:
        model.save(Path(folder, _MODEL))
        with zipfile.ZipFile(draft, "w") as archive:
            archive.write(Path(folder, _MODEL), _MODEL)
            content = skops.io.dumps({**state, "format_version": _FORMAT_VERSION})
            archive.writestr(_STATE, content, zipfile.ZIP_DEFLATED)


def read(
    path: str | os.PathLike[str], trusted: Sequence[str], **kwargs: Any
) -> tuple[LinkPredictor, dict[str, Any]]:
    import skops.io

    with tempfile.TemporaryDirectory() as folder:
        unpack(path, folder, _STATE, "a PerRelationClassifier")
        content, inner = Path(folder, _STATE).read_bytes(), Path(folder, _MODEL)
        check_archive(zipfile.ZipFile(io.BytesIO(content)), path)
        if doubted := sorted({*skops.io.get_untrusted_types(data=content)} - {_TREE, *trusted}):
            raise ValueError(
                f"{path} holds types that skops does not vouch for. If you trust its source, "
                f"load it with trusted={doubted}."
            )
        state = skops.io.loads(content, trusted=[_TREE, *trusted])
        if (version := state.pop("format_version")) != _FORMAT_VERSION:
            raise ValueError(f"{path} was saved in format {version}. Upgrade kgkeras.")
        if _TREE not in trusted and not all(map(_is_sound, _parts(state))):
            raise ValueError(f"{path} is damaged: a tree points outside itself.")
        return load_model(inner, **kwargs), state


def _parts(whole: Any) -> list[Any]:
    """Returns the boosted trees within an estimator, however they are wrapped."""
    if isinstance(whole, HistGradientBoostingClassifier):
        return [whole]
    if isinstance(whole, dict):
        whole = list(whole.values())
    elif isinstance(whole, np.ndarray) and whole.dtype == object:
        whole = list(whole.flat)
    elif hasattr(whole, "get_params") and not isinstance(whole, type):
        whole = list(vars(whole).values())
    return [p for item in whole for p in _parts(item)] if isinstance(whole, list | tuple) else []


def _is_sound(booster: HistGradientBoostingClassifier) -> bool:
    for (tree,) in getattr(booster, "_predictors", ()):
        forks = np.flatnonzero(tree.nodes["is_leaf"] == 0)
        nodes = tree.nodes[forks]
        children, features = np.stack([nodes["left"], nodes["right"]]), nodes["feature_idx"]
        sound = (children > forks) & (children < len(tree.nodes)) & (nodes["is_categorical"] == 0)
        sound &= (features >= 0) & (features < booster.n_features_in_)
        if not (len(tree.nodes) and sound.all()):
            return False
    return True
