"""Trains one model with each encoder, and compares them on known and on new entities.

    python examples/swap_encoders.py [FOLDER] [EPOCHS]

FOLDER holds train, valid and test files, and descriptions. The default is the embedded sample.
It needs `pip install "kgkeras[text]"`, and downloads a model of 90 MB once.
"""

import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

import keras
import pandas as pd
from keras import ops

import kgkeras as kg


@keras.saving.register_keras_serializable()
class Strongest(kg.layers.WordEncoder):
    """An encoder of our own: each number is the greatest that any word has."""

    def encode(self, words: Any, mask: Any) -> Any:
        return ops.max(ops.where(mask[..., None], words, -1.0), axis=1)


ENCODERS: dict[str, Callable[[], kg.layers.TextEncoder]] = {
    "bag of words": kg.layers.BagOfWordsEncoder,
    "CNN": kg.layers.ConvEncoder,
    "CNN and RNN": kg.layers.DescriptionEncoder,
    "CNN, RNN and attention": lambda: kg.layers.DescriptionEncoder(attention=True),
    "our own": Strongest,
    "MiniLM, frozen": lambda: kg.layers.PretrainedEncoder("all-MiniLM-L6-v2"),
}


def hide_entities(train: kg.Graph, share: float) -> tuple[kg.Graph, kg.Graph]:
    """Returns the facts without some entities, and the facts that link those to the rest."""
    facts = train.to_frame()
    hidden = facts["head"].drop_duplicates().sample(frac=share, random_state=0)
    involved = facts["head"].isin(hidden) | facts["tail"].isin(hidden)
    rest = kg.read_triples(facts[~involved])
    return rest, kg.read_triples(facts[involved & facts["relation"].isin(rest.relations)])


def main(folder: str = "sample", epochs: str = "30") -> pd.DataFrame:
    warnings.simplefilter("ignore", kg.errors.DataWarning)  # That we hid entities is no news.
    everything, _, test = kg.datasets.load(folder)
    texts = kg.datasets.load_descriptions(folder)
    train, of_new_entities = hide_entities(everything, share=0.05)
    labels = set(train.entities), set(train.relations)
    of_known_entities = [(h, r, t) for h, r, t in test if {h, t} <= labels[0] and r in labels[1]]

    rows = {}
    for name, encoder in {"no text": None, **ENCODERS}.items():
        start = time.perf_counter()
        options = {"descriptions": texts, "encoder": encoder()} if encoder else {}
        model = kg.models.LinkPredictor(train, dim=128, **options)
        model.fit(train, epochs=int(epochs), verbose=0)
        known = model.evaluate(of_known_entities, return_dict=True, verbose=0)
        rows[name] = {"MRR": known["mrr"], "mean rank": known["mr"]}
        if encoder:
            new = model.extend(descriptions=texts).evaluate(
                of_new_entities, return_dict=True, verbose=0, skip_unknown=True
            )
            rows[name]["MRR of new entities"] = new["mrr"]
        rows[name]["seconds"] = time.perf_counter() - start
    table = pd.DataFrame(rows.values(), rows)[
        ["MRR", "mean rank", "MRR of new entities", "seconds"]
    ]
    print(
        table.round({"MRR": 3, "MRR of new entities": 3, "mean rank": 0, "seconds": 0}).to_string()
    )
    return table


if __name__ == "__main__":
    main(*sys.argv[1:])
