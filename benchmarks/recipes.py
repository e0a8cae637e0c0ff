"""The runs of the accuracy tables. docs/benchmarks.md gives the published figures' sources."""

from typing import Any, NamedTuple


class Run(NamedTuple):
    """A data set, its published result, and how to train.

    An empty recipe is `kgkeras train`. Otherwise `scorer`, `norm`, `rate` and the softmax's
    `scale` name the parts, and the rest are arguments of `LinkPredictor`.
    """

    data: str
    published: str
    recipe: dict[str, Any]


def run(data: str, published: str = "", **recipe: Any) -> Run:
    return Run(data, published, recipe)


SCORERS = "TransE TransH TransR TransD RotatE PairRE DistMult ComplEx SimplE HolE QuatE RESCAL"
COMPLEX = {
    "fb15k-237": "0.388",
    "wn18rr": "0.49",
    "fb15k": "0.86",
    "wn18": "0.951",
    "codex-s": "0.473",
}
LONGER: dict[str, dict[str, Any]] = {
    "fb15k-237": {"dim": 1024, "negatives": 1024, "epochs": 30, "self_negative": False},
    "wn18rr": {"dim": 768, "negatives": 1024, "epochs": 80},
    "codex-s": {"dim": 1024, "epochs": 60},
}
TRANSR = {"scorer": "TransR", "negatives": 128}

TABLES = {
    "defaults": [*(run(data, figure) for data, figure in COMPLEX.items()), run("sample")],
    "scorers": [
        run("fb15k-237", "0.332", scorer="TransE+", epochs=60),
        run("fb15k-237", "0.332", scorer="TransE", dim=256, epochs=20),
        run("wn18rr", "0.228", scorer="TransE", norm=1, epochs=40),
        run("fb15k-237", "0.337", scorer="RotatE", dim=256, epochs=16),
        run("wn18rr", "0.477", scorer="RotatE", dim=256),
        run("fb15k-237", "0.343", scorer="DistMult", dim=256, epochs=16),
        run("wn18rr", "0.452", scorer="DistMult", dim=256),
        run("fb15k", "87 / 0.644", scorer="TransH", dim=128, negatives=128, epochs=16),
        run("wn18", "388 / 0.823", scorer="TransH", dim=100, l2=0.1, epochs=30),
        run("fb15k", "77 / 0.687", **TRANSR, dim=64, l2=0.01, rate=0.5, epochs=30),
        run("wn18", "225 / 0.920", **TRANSR, dim=100, l2=0.125, scale=5, epochs=100),
    ],
    "transe+": [
        run("fb15k", "0.735", scorer="TransE+"),
        run("fb15k", "0.735", scorer="TransE+", dim=1024, epochs=70),
    ],
    "small": [run("umls", scorer=name) for name in (*SCORERS.split(), "own")],
    "unseen": [
        run(data, **recipe)
        for data in ("wild/GoT.csv", "wild/kg.txt")
        for recipe in ({}, {"scorer": "RotatE"}, {"scorer": "TransE"})
    ],
    "longer": [run(data, COMPLEX[data], scorer="ComplEx", **LONGER[data]) for data in LONGER],
}
