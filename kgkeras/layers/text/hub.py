"""Getting a pretrained model from Hugging Face or a folder: its tokenizer and its network."""

import json
import os
import re
from pathlib import Path
from typing import Any

import keras

from kgkeras.errors import import_extra

_BACKBONES = {
    "bert": "BertBackbone",
    "distilbert": "DistilBertBackbone",
    "roberta": "RobertaBackbone",
    "xlm-roberta": "XLMRobertaBackbone",
}
_ACTIVATIONS = ("gelu", "relu")
_FILES = ["*.json", "*.txt", "*.model", "model*.safetensors"]
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")


def fetch(name_or_folder: str | os.PathLike[str]) -> Path:
    """Returns a folder that holds the model. A download is kept in Hugging Face's cache."""
    folder = Path(name_or_folder).expanduser()
    if folder.is_dir():
        return folder
    if not (isinstance(name_or_folder, str) and _HUB_NAME.fullmatch(name_or_folder)):
        raise FileNotFoundError(f"{folder}: there is no such folder.")
    download = import_extra("huggingface_hub", "text").snapshot_download
    name = name_or_folder
    if "/" not in name and "bert-" not in name and "roberta-" not in name:
        name = f"sentence-transformers/{name}"
    try:
        return Path(download(name, allow_patterns=_FILES))
    except Exception as error:  # The hub's client and its HTTP library share no base class.
        cause = str(error).strip().partition("\n")[0]
        raise OSError(
            f'Cannot download the model "{name}" from Hugging Face: {cause}\nCheck the name and '
            "the connection, or give a folder that holds the model. DescriptionEncoder and "
            "BagOfWordsEncoder need no download."
        ) from error


def describe(folder: Path) -> dict[str, Any]:
    """Returns what keras-hub leaves out of a model's configuration."""
    config = _read(folder / "config.json")
    if not config or not any(folder.glob("model*.safetensors")):
        raise FileNotFoundError(
            f"{folder} must hold config.json, model.safetensors and the tokenizer's files, as "
            "`save_pretrained` writes them."
        )
    kind, activation = config.get("model_type"), config.get("hidden_act", config.get("activation"))
    positions = config.get("position_embedding_type", "absolute")
    if kind not in _BACKBONES or activation not in _ACTIVATIONS or positions != "absolute":
        raise ValueError(
            f"A pretrained model must be of a type in {list(_BACKBONES)}, with an activation in "
            f"{list(_ACTIVATIONS)} and absolute positions. Received: {kind}, {activation}, "
            f"{positions}"
        )
    modules = _read(folder / "modules.json")
    return {
        "type": kind,
        "activation": activation,
        "epsilon": config.get("layer_norm_eps", 1e-12),
        "first_token": bool(_read(folder / "1_Pooling/config.json").get("pooling_mode_cls_token")),
        "normalize": any(module["type"].endswith("Normalize") for module in modules),
    }


def load_backbone(folder: Path) -> keras.Model:
    return _backbone_class(describe(folder)["type"]).from_preset(str(folder.resolve()))


def empty_backbone(kind: str, config: dict[str, Any]) -> keras.Model:
    return _backbone_class(kind).from_config(dict(config))


def match_reference(backbone: keras.Model, description: dict[str, Any]) -> None:
    """keras-hub approximates BERT's GELU and fixes its epsilon, whatever the model says."""
    for layer in backbone._flatten_layers():
        if layer.name == "feedforward_intermediate_dense":
            layer.activation = keras.activations.get(description["activation"])
        if isinstance(layer, keras.layers.LayerNormalization):
            layer.epsilon = description["epsilon"]


def load_tokenizer(folder: Path) -> Any:
    """Returns the `tokenizers.Tokenizer` within the one that transformers makes."""
    os.environ.setdefault("TRANSFORMERS_NO_ADVISORY_WARNINGS", "1")  # That PyTorch is missing.
    auto = import_extra("transformers", "text").AutoTokenizer
    tokenizer = auto.from_pretrained(folder, trust_remote_code=False).backend_tokenizer
    if tokenizer.get_vocab_size(with_added_tokens=False) <= len(
        tokenizer.get_added_tokens_decoder()
    ):
        raise FileNotFoundError(f"{folder} lacks the tokenizer's files, such as tokenizer.json.")
    tokenizer.no_padding()
    return tokenizer


def _backbone_class(kind: str) -> Any:
    return getattr(import_extra("keras_hub", "text").models, _BACKBONES[kind])


def _read(path: Path) -> Any:
    return json.loads(path.read_text("utf-8")) if path.exists() else {}
