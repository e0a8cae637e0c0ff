"""Times each feature through Python, on both back ends, and each command."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from common import BACKENDS, WORKERS, parser, print_header, print_row, run, run_json, run_tables
from scale import FACTS, generate


def sources(args: argparse.Namespace, folder: str) -> dict[str, Path]:
    generate(large := Path(folder, "large.tsv"), 1_000_000 / FACTS)
    return {"small": args.data / "wild/schema.nt", "large": large}


def python(args: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        columns = {
            f"{size}, {name}": run_json(
                sys.executable, WORKERS / "each_feature.py", path, KERAS_BACKEND=name
            )
            for size, path in sources(args, folder).items()
            for name in BACKENDS
        }
    print_header("ms, first / later", *columns)
    for feature in next(iter(columns.values())):
        times = ([1000 * seconds for seconds in column[feature]] for column in columns.values())
        print_row(feature, *(f"{a:,.0f} / {b:,.{int(b < 10)}f}" for a, b in times))


def queries(args: argparse.Namespace) -> None:
    worker = sys.executable, WORKERS / "ours.py", "queries", args.data / "fb15k-237"
    columns = [run_json(*worker, KERAS_BACKEND=name) for name in BACKENDS]
    print_header("ms of a warm `top_k`", *BACKENDS)
    for model in columns[0]:
        print_row(model, *(f"{column[model]:.1f}" for column in columns))


def commands(args: argparse.Namespace) -> None:
    rows: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as folder:

        def kgkeras(title: str, *words: object) -> str:
            start = time.perf_counter()
            output = run(Path(sys.executable).with_name("kgkeras"), *words, cwd=folder)
            rows.setdefault(title, []).append(f"{time.perf_counter() - start:.1f}")
            return output

        for path in (found := sources(args, folder)).values():
            kgkeras("`--help`", "--help")
            kgkeras("`inspect`", "inspect", path)
            options = "--model complex --dim 128 --epochs 1 --valid 200 --test 200 --out m.keras"
            kgkeras("`train`, 1 epoch", "train", path, *options.split())
            kgkeras("`discover`", "discover", "m.keras", "-k", 200, "--out", "some.parquet")
            kgkeras("`predict`, 200 triples", "predict", "m.keras", "some.parquet")
            columns = "--columns", "head,relation,tail"
            kgkeras("`evaluate`, 200 facts", "evaluate", "m.keras", "some.parquet", *columns)
            kgkeras("`calibrate`", "calibrate", "m.keras", "some.parquet", *columns)
            label = path.read_text("utf-8").split(maxsplit=1)[0].strip("<>")
            kgkeras("`similar`, 1 query", "similar", "m.keras", label)
            kgkeras("`export`", "export", "m.keras", "vectors.parquet")
    print_header("seconds", *found)
    for title, cells in rows.items():
        print_row(title, *cells)


if __name__ == "__main__":
    run_tables(parser(__doc__), python, queries, commands)
