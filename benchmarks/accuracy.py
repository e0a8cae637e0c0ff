"""Prints the docs' accuracy tables: filtered test metrics, and each whole process's time."""

import json
import sys
import tempfile
import time
from pathlib import Path

from common import BACKENDS, WORKERS, parser, print_header, print_row, run_json
from recipes import TABLES, Run


def measure(run: Run, data: Path, backend: str) -> tuple[dict[str, float], float]:
    source = run.data if run.data == "sample" else data / run.data
    job = (WORKERS / "ours.py", "accuracy", source, json.dumps(run.recipe))
    job = job if run.recipe else ("-m", "kgkeras", "train", "--json", source)
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        found = run_json(sys.executable, *job, cwd=folder, KERAS_BACKEND=backend)
        return found, (time.perf_counter() - start) / 60


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    arguments.add_argument("--sets", nargs="+", help="run only these data sets")
    arguments.add_argument("--backend", choices=BACKENDS, default=BACKENDS[0])
    args = arguments.parse_args()
    for table in args.tables:
        print_header(
            table, "MRR", "mean rank", "Hits@1", "Hits@3", "Hits@10", "minutes", "published"
        )
        for run in TABLES[table]:
            if args.sets and run.data not in args.sets:
                continue
            found, minutes = measure(run, args.data, args.backend)
            print_row(
                ", ".join(filter(None, [run.recipe.get("scorer"), run.data])),
                f"{found['mrr']:.3f}",
                f"{found['mr']:,.0f}",
                *(f"{found[f'hits_at_{k}']:.3f}" for k in (1, 3, 10)),
                f"{minutes:.1f}",
                run.published,
            )


if __name__ == "__main__":
    main()
