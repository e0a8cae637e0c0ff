"""A graph whose texts tell its facts, a tiny pretrained model, and BERT in plain NumPy."""

import json

import numpy as np
from scipy.special import erf, softmax

import kgkeras as kg

COLOURS = "red green blue yellow white".split()
ANIMALS = "fox owl carp frog".split()
FILLERS = "a small old quiet wild very rather hungry".split()


def zoo(size=80):
    """Returns facts and texts. Each animal's text names its colour and its kind."""
    rng, facts, texts = np.random.default_rng(0), [], {}
    for i in range(size):
        colour, animal = COLOURS[i % 5], ANIMALS[i // 5 % 4]
        facts += [(f"n{i}", "colour", colour), (f"n{i}", "kind", animal)]
        texts[f"n{i}"] = " ".join([*rng.choice(FILLERS, i % 7), colour, animal])
    return facts, texts | {word: f"the {word} ones" for word in COLOURS + ANIMALS}


def word_model(encoder=None, **options):
    facts, texts = zoo()
    options = {"dim": 16, "descriptions": texts, **options}
    encoder = encoder or kg.layers.BagOfWordsEncoder(word_dim=16)
    return kg.models.LinkPredictor(facts, encoder=encoder, **options)


def write_bert(folder, width=8, layers=2):
    from safetensors.numpy import save_file

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *COLOURS, *ANIMALS, *FILLERS]
    config = {
        "model_type": "bert",
        "vocab_size": len(words),
        "hidden_size": width,
        "num_hidden_layers": layers,
        "num_attention_heads": 2,
        "intermediate_size": 2 * width,
        "max_position_embeddings": 20,
        "hidden_act": "gelu",
        "layer_norm_eps": 1e-3,
    }
    dense = {"pooler.dense": (width, width)}
    norms = ["embeddings.LayerNorm"]
    for name in (f"encoder.layer.{i}." for i in range(layers)):
        for part in ("self.query", "self.key", "self.value", "output.dense"):
            dense[f"{name}attention.{part}"] = width, width
        dense[f"{name}intermediate.dense"] = 2 * width, width
        dense[f"{name}output.dense"] = width, 2 * width
        norms += [f"{name}attention.output.LayerNorm", f"{name}output.LayerNorm"]
    rng, weights = np.random.default_rng(0), {}
    for name, shape in dense.items():
        weights[f"{name}.weight"] = rng.normal(0, 0.3, shape)
        weights[f"{name}.bias"] = rng.normal(0, 0.1, shape[0])
    for name in norms:
        weights[f"{name}.weight"] = rng.normal(1, 0.1, width)
        weights[f"{name}.bias"] = rng.normal(0, 0.1, width)
    for name, rows, size in (
        ("word", len(words), 1),
        ("position", 20, 0.1),
        ("token_type", 2, 0.1),
    ):
        weights[f"embeddings.{name}_embeddings.weight"] = rng.normal(0, size, (rows, width))
    save_file({k: v.astype(np.float32) for k, v in weights.items()}, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "vocab.txt").write_text("\n".join(words))
    return folder


def bert_states(folder, text):
    """Returns each layer's states for one text, by the formulas of Devlin et al."""
    from safetensors.numpy import load_file
    from transformers import AutoTokenizer

    config = json.loads((folder / "config.json").read_text())
    w = load_file(folder / "model.safetensors")
    ids = AutoTokenizer.from_pretrained(folder)(text)["input_ids"]

    def dense(x, name):
        return x @ w[f"{name}.weight"].T + w[f"{name}.bias"]

    def norm(x, name):
        spread = np.sqrt(x.var(-1, keepdims=True) + config["layer_norm_eps"])
        return (x - x.mean(-1, keepdims=True)) / spread * w[f"{name}.weight"] + w[f"{name}.bias"]

    x = w["embeddings.word_embeddings.weight"][ids].astype(float)
    x += w["embeddings.position_embeddings.weight"][: len(ids)]
    x = norm(x + w["embeddings.token_type_embeddings.weight"][0], "embeddings.LayerNorm")
    states = []
    for at in (f"encoder.layer.{i}." for i in range(config["num_hidden_layers"])):
        q, k, v = (
            dense(x, f"{at}attention.self.{part}").reshape(
                len(x), config["num_attention_heads"], -1
            )
            for part in ("query", "key", "value")
        )
        weights = softmax(np.einsum("ihd,jhd->hij", q, k) / q.shape[-1] ** 0.5, axis=-1)
        mixed = np.einsum("hij,jhd->ihd", weights, v).reshape(x.shape)
        x = norm(x + dense(mixed, f"{at}attention.output.dense"), f"{at}attention.output.LayerNorm")
        wide = dense(x, f"{at}intermediate.dense")
        wide = wide * (1 + erf(wide / 2**0.5)) / 2
        x = norm(x + dense(wide, f"{at}output.dense"), f"{at}output.LayerNorm")
        states.append(x)
    return states
