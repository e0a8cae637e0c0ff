"""Times a whole job at 4.21M entities and 18.15M facts, and at a tenth of that. It needs Linux."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from common import BACKENDS, WORKERS, print_header, print_row, run_json
from peers import BATCH, LAYOUTS, dglke_rate
from pyarrow import csv

ENTITIES, FACTS, RELATIONS = 4_210_000, 18_150_000, 200


def generate(path: Path, share: float) -> None:
    """Every entity is a head. Tails and relations are skewed: the commonest tail has 0.6%."""
    rng, entities, facts = np.random.default_rng(0), int(share * ENTITIES), int(share * FACTS)
    heads = rng.permutation(facts) % entities
    tails = rng.permutation(entities)[(entities * rng.random(facts) ** 3).astype(int)]
    relations = (RELATIONS * rng.random(facts) ** 2).astype(int)
    columns = [
        pc.binary_join_element_wise(kind, pa.array(ids).cast(pa.string()), "_")
        for kind, ids in (("entity", heads), ("relation", relations), ("entity", tails))
    ]
    options = csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
    csv.write_csv(pa.table(columns, names=["h", "r", "t"]), path, options)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--shares", nargs="+", type=float, default=[0.1, 1.0])
    arguments.add_argument("--backends", nargs="*", choices=BACKENDS, default=list(BACKENDS))
    arguments.add_argument("--peers", type=Path, help="the folder of install_peers.sh, for DGL-KE")
    args = arguments.parse_args()
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "train.tsv")
        for share in args.shares:
            generate(path, share)
            for backend in args.backends:
                worker = sys.executable, WORKERS / "whole_job.py"
                job, load = (
                    run_json(*worker, n, path, KERAS_BACKEND=backend) for n in ("job", "load")
                )
                job["stages"] |= load["stages"]
                results[f"{backend}, {share:g}"] = job
        if results:
            print_header("seconds / peak GB", *results)
            for name in job["stages"]:
                cells = ("{:.1f} / {:.1f}".format(*r["stages"][name]) for r in results.values())
                print_row(name, *cells)
            print_row("GB of weights and state", *(f"{r['GB']:.2f}" for r in results.values()))
            print_row("steps a second", *(f"{r['steps/s']:.0f}" for r in results.values()))
        if args.peers:
            rate = dglke_rate(args.peers.resolve(), folder, "TransE_l2", 500, LAYOUTS[0])
            print(f"\nDGL-KE on the last file: {rate / BATCH:.0f} steps a second.")


if __name__ == "__main__":
    main()
