"""Trains DGL-KE's TransE for ten minutes on FB15k-237, and times TransE+ to the same MRR.

Short trials on validation facts choose DGL-KE's settings. One evaluator ranks for both.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from common import WORKERS, print_header, print_row, run_json
from peers import LAYOUTS, dglke_seconds, peer_arguments, unpacked

import kgkeras as kg

MINUTES = 10
TRIAL_STEPS = 700
# The first are the settings of DGL-KE's own scripts for FB15K.
TRIALS = (
    "--model_name TransE_l2 --hidden_dim 400 --gamma 19.9 --lr 0.25 -rc 1e-9",
    "--model_name TransE_l2 --hidden_dim 256 --gamma 6 --lr 0.1 -rc 1e-9 -a 2",
    "--model_name TransE_l2 --hidden_dim 256 --gamma 10 --lr 0.1 -rc 1e-9 -a 2",
    "--model_name TransE_l1 --hidden_dim 256 --gamma 9 --lr 0.02 -rc 1e-7",
)


def dglke(peers: Path, data: Path, options: str, steps: int) -> tuple[float, float, float]:
    """Returns the seconds of training, the validation MRR and the test MRR."""
    train, valid, test = kg.datasets.load(data)
    with unpacked(data) as folder:
        seconds = dglke_seconds(peers, folder, f"{options} --save_path out", steps, LAYOUTS[0])
        tables = []
        for kind, names, labels in (
            ("entity", "entities", train.entities),
            ("relation", "relations", train.relations),
        ):
            rows = pd.read_csv(Path(folder, f"{names}.tsv"), sep="\t", header=None, index_col=0)
            vectors = np.load(next(Path(folder).glob(f"out/*/*_{kind}.npy")))
            # It has no vector for an entity without a training fact.
            tables.append(pd.DataFrame(vectors[rows.index], rows[1]).reindex(labels, fill_value=9))
    scorer = kg.layers.TransELayer(1 if "TransE_l1" in options else 2)
    model = kg.models.LinkPredictor(train, scorer, tables[0].shape[1], reciprocal=False)
    for layer, table in zip((model.entity_table, model.network.relations), tables, strict=True):
        layer.embeddings.assign(table.to_numpy("float32"))
    return seconds, *(model.evaluate(graph, verbose=0)[0] for graph in (valid, test))


def main() -> None:
    args = peer_arguments(__doc__, rounds=1)
    data = args.data / "fb15k-237"
    trials = {options: dglke(args.peers, data, options, TRIAL_STEPS) for options in TRIALS}
    print(*(f"{o}: {s:.0f} s, validation MRR {v:.3f}" for o, (s, v, _) in trials.items()), sep="\n")
    best = max(trials, key=lambda options: trials[options][1])
    steps = round(TRIAL_STEPS * 60 * MINUTES / trials[best][0])
    seconds, _, goal = dglke(args.peers, data, best, steps)

    print_header("run", "test MRR", "seconds")
    print_row(f"DGL-KE, `{best}`", f"{goal:.3f}", f"{seconds:.0f}")
    for epochs in (2, 4, 8, 16, 32, 64):
        start, recipe = time.perf_counter(), f'{{"scorer": "TransE+", "epochs": {epochs}}}'
        mrr = run_json(sys.executable, WORKERS / "ours.py", "accuracy", data, recipe)["mrr"]
        print_row(f"TransE+, {epochs} epochs", f"{mrr:.3f}", f"{time.perf_counter() - start:.0f}")
        if mrr >= goal:
            break


if __name__ == "__main__":
    main()
