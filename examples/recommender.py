"""Recommends artists to listeners, with and without a knowledge graph about the artists.

    python examples/recommender.py FOLDER [SEEDS] [EPOCHS]

FOLDER holds kg.txt and item_index2entity_id.txt from the KGCN repository (Wang et al., 2019), and
user_artists.dat from the Last.fm set of HetRec 2011 (Cantador et al.; non-commercial use only).
"""

import sys
from pathlib import Path
from typing import Any

import keras
import numpy as np
import pandas as pd
from keras import ops

import kgkeras as kg

DIM, BATCH, RATE, PENALTY, MAP_PENALTY = 64, 1024, 0.02, 0.4, 0.02
RARE, TOP = 3, 20


def read_plays(folder: Path, seed: int) -> tuple[pd.DataFrame, pd.Series]:
    """Returns the columns user, item and part, and each item's label in the graph."""
    artists = pd.read_table(folder / "item_index2entity_id.txt", names=["artistID", "entity"])
    plays = pd.read_table(folder / "user_artists.dat")
    plays = plays.merge(artists.rename_axis("item").reset_index())
    plays["user"] = pd.factorize(plays["userID"])[0]
    parts = ["train", "valid", "test"]
    plays["part"] = np.random.default_rng(seed).choice(parts, len(plays), p=[0.6, 0.2, 0.2])
    return plays, artists["entity"]


class Recommender(keras.Model):
    """Scores all artists for a user. With `links`, an artist adds a map of its entity's vector."""

    def __init__(self, users: int, artists: pd.Series, links: Any, together: bool) -> None:
        super().__init__()
        self.users = kg.layers.EmbeddingTable(users, DIM)
        self.items = kg.layers.EmbeddingTable(len(artists), DIM)
        self.together, self.entities = together, None
        if links:
            self.entities, self.rows = links.entity_table, links.entity_ids(artists)
            self.entities.trainable = together
            small = {"kernel_regularizer": keras.regularizers.L2(MAP_PENALTY), "use_bias": False}
            self.mapping = keras.layers.Dense(DIM, kernel_initializer="zeros", **small)
        if together:
            self.relations, self.scorer = links.relation_table, links.scorer

    def call(self, inputs: dict[str, Any], training: bool = False) -> Any:
        users, items = self.users(inputs["user"]), self.items(ops.arange(self.items.rows))
        self.add_loss(PENALTY * DIM * (ops.mean(users**2) + ops.mean(items**2)))
        if self.entities:
            items += self.mapping(self.entities(ops.convert_to_tensor(self.rows)))
        if self.together and training:
            heads, tails = self.entities(inputs["head"]), self.entities(inputs["tail"])
            scores = self.scorer.score_tails(heads, self.relations(inputs["relation"]), tails)
            own = self.scorer((heads, self.relations(inputs["relation"]), tails))
            self.add_loss(ops.mean(ops.logsumexp(scores, axis=1) - own))
        return users @ ops.transpose(items)


def train(model: Recommender, plays: pd.DataFrame, facts: dict[str, Any], epochs: int) -> Any:
    """Returns every user's score for every artist. Each play takes a fact along into its batch."""

    def inputs(users: Any) -> dict[str, np.ndarray]:
        along = {role: np.resize(ids, len(users)) for role, ids in facts.items()}
        return {"user": np.asarray(users, "int32"), **along}

    fitted, valid = (plays[plays["part"] == part] for part in ("train", "valid"))
    model.compile(
        keras.optimizers.Adam(RATE),
        keras.losses.SparseCategoricalCrossentropy(from_logits=True),
        metrics=[keras.metrics.SparseCategoricalCrossentropy("surprise", from_logits=True)],
        jit_compile=True,
    )
    stop = keras.callbacks.EarlyStopping(
        "val_surprise", 0, 3, mode="min", restore_best_weights=True
    )
    checked = {"validation_data": (inputs(valid["user"]), valid["item"]), "callbacks": [stop]}
    model.fit(inputs(fitted["user"]), fitted["item"], BATCH, epochs, verbose=0, **checked)
    return np.asarray(model(inputs(range(model.users.rows))))


def judge(scores: np.ndarray, plays: pd.DataFrame, part: str) -> dict[str, float]:
    """Ranks each held-out play against the artists that its user never played.

    A rare artist has at most RARE training plays, and is ranked against the other rare ones.
    """
    played = np.zeros(scores.shape, bool)
    played[plays["user"], plays["item"]] = True
    counts, found = play_counts(plays, scores.shape[1]), {}
    for name, among in {"": counts >= 0, ", rare": counts <= RARE}.items():
        held = plays[(plays["part"] == part) & among[plays["item"]]]
        rivals = ~played[held["user"]] & among
        own = scores[held["user"], held["item"]][:, None]
        better = (rivals * (np.sign(scores[held["user"]] - own) + 1) / 2).sum(axis=1)
        found[f"AUC{name}"] = np.mean(1 - better / np.maximum(rivals.sum(axis=1), 1))
        found[f"recall at {TOP}{name}"] = np.mean(better < TOP)
    return found


def play_counts(plays: pd.DataFrame, items: int) -> np.ndarray:
    return np.bincount(plays["item"][plays["part"] == "train"], minlength=items)


def compare(folder: Path, seed: int, epochs: int, part: str = "test") -> pd.DataFrame:
    (plays, artists), graph = read_plays(folder, seed), kg.read_triples(folder / "kg.txt")
    links = kg.models.LinkPredictor(graph, kg.layers.TransELayer(), dim=DIM, seed=seed)
    links.fit(graph, epochs=epochs, verbose=0)
    frame = graph.to_frame().sample(frac=1, random_state=seed)
    facts = {role: links.entity_ids(frame[role]) for role in ("head", "tail")}
    facts["relation"] = links.relation_ids(frame["relation"])

    users = plays["user"].max() + 1
    scores = {"most played": np.tile(play_counts(plays, len(artists)), (users, 1))}
    variants = {"no graph": (None, False), "frozen": (links, False), "together": (links, True)}
    for name, variant in variants.items():
        keras.utils.set_random_seed(seed)
        scores[name] = train(Recommender(users, artists, *variant), plays, facts, epochs)
    return pd.DataFrame([judge(found, plays, part) for found in scores.values()], scores)


def main(folder: str, seeds: str = "3", epochs: str = "30") -> pd.DataFrame:
    runs = pd.concat(compare(Path(folder), seed, int(epochs)) for seed in range(int(seeds)))
    table = runs.groupby(level=0, sort=False).agg(["mean", "sem"])
    print(table.round(3).to_string())
    return table


if __name__ == "__main__":
    main(*sys.argv[1:])
