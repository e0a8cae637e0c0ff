"""Gives PyKEEN our trained weights, and compares its filtered metrics with ours."""

import tempfile
from pathlib import Path

import numpy as np
from common import WORKERS, print_header, print_row, run_json
from peers import peer_arguments

import kgkeras as kg

TOLERANCE = 1e-6
SCORERS = {"TransE": kg.layers.TransELayer, "DistMult": kg.layers.DistMultLayer}


def compare(peers: Path, splits: kg.Splits, name: str, reciprocal: bool) -> list[dict[str, float]]:
    scorer = SCORERS[name]()
    model = kg.models.LinkPredictor(splits.train, scorer, 64, reciprocal)
    model.fit(splits.train, epochs=10, verbose=0)
    with tempfile.TemporaryDirectory() as folder:
        np.savez(
            path := Path(folder, "model.npz"),
            entities=model.entity_table.embeddings.numpy(),
            relations=model.relation_table.embeddings.numpy(),
            norm=getattr(scorer, "norm", 0),
            reciprocal=reciprocal,
            **{split: graph.ids for split, graph in splits._asdict().items()},
        )
        theirs = run_json(peers / "pykeen/bin/python", WORKERS / "pykeen_metrics.py", name, path)
    return [model.evaluate(splits.test, return_dict=True, verbose=0), theirs]


def main() -> None:
    args, worst = peer_arguments(__doc__, 1), 0.0
    print_header("run", "our MRR", "PyKEEN's", "greatest difference")
    for data in ("umls", "codex-s"):
        splits = kg.datasets.load(args.data / data)
        for name in SCORERS:
            for reciprocal in (False, True):
                ours, theirs = compare(args.peers, splits, name, reciprocal)
                gap = max(abs(value - theirs[metric]) for metric, value in ours.items())
                title = f"{data}, {name}" + ", reciprocal" * reciprocal
                print_row(title, f"{ours['mrr']:.8f}", f"{theirs['mrr']:.8f}", f"{gap:.0e}")
                worst = max(worst, gap)
    if worst > TOLERANCE:
        raise SystemExit(f"The metrics differ by {worst:.1e}.")


if __name__ == "__main__":
    main()
