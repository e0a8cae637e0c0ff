"""The options about texts, as arguments for a model."""

import os
import re
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import Any

import kgkeras as kg
from kgkeras_cli.arguments import TEXT_MODELS, plain

_READING = ("columns", "separator", "encoding", "sheet", "language")
_WORD_ENCODERS: dict[str, Callable[..., kg.layers.WordEncoder]] = {
    **dict.fromkeys(("bow", "bagofwords"), kg.layers.BagOfWordsEncoder),
    **dict.fromkeys(("conv", "cnn"), kg.layers.ConvEncoder),
    **dict.fromkeys(("crnn", "tcrnn", "description"), kg.layers.DescriptionEncoder),
    **dict.fromkeys(("cran", "tcran"), partial(kg.layers.DescriptionEncoder, attention=True)),
}


def text_arguments(args: Namespace) -> dict[str, Any]:
    """Returns `descriptions` and `encoder`, if the options ask for texts."""
    wanted = args.encoder or args.word_vectors or args.fine_tune or args.model in TEXT_MODELS
    if args.descriptions is not None:
        return {"descriptions": descriptions(args), "encoder": _encoder(args)}
    if not wanted:
        return {}
    if args.source is not None and os.path.isfile(args.source):
        raise ValueError("An encoder needs texts. Give --descriptions FILE.")
    texts = kg.datasets.load_descriptions(args.source or "sample")
    return {"descriptions": texts, "encoder": _encoder(args)}


def descriptions(args: Namespace) -> dict[Any, str]:
    source = args.descriptions
    if os.path.isdir(source) or (source == "sample" and not os.path.exists(source)):
        return kg.datasets.load_descriptions(source)
    options = {name: getattr(args, f"text_{name}") for name in _READING}
    try:
        return kg.read_descriptions(source, **{k: v for k, v in options.items() if v is not None})
    except ValueError as error:  # Its advice names Python arguments.
        advice = str(error).replace("columns=(0, 1)", "--text-columns 0,1")
        raise ValueError(re.sub("(separator|encoding|sheet)=", r"--text-\1 ", advice)) from None


def _encoder(args: Namespace) -> kg.layers.TextEncoder | None:
    name = args.encoder or TEXT_MODELS.get(args.model)
    if name and (kind := _WORD_ENCODERS.get(plain(name).removesuffix("encoder"))):
        if args.fine_tune:
            raise ValueError(f"--fine-tune needs a pretrained --encoder, not {name}.")
        return kind(word_vectors=args.word_vectors)
    if args.word_vectors:
        raise ValueError("--word-vectors needs --encoder bow, conv, crnn or cran.")
    if name is None or plain(name) in ("pretrained", "default"):
        if args.fine_tune:
            raise ValueError("--fine-tune needs --encoder with a model's name or folder.")
        return None
    try:
        return kg.layers.PretrainedEncoder(name, args.fine_tune or 0)
    except OSError as error:
        raise OSError(f"{error} --encoder also takes bow, conv, crnn and cran.") from None
