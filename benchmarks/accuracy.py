"""Prints filtered test metrics with default settings, and each whole process's time."""

import sys
import tempfile
import time

from common import BACKENDS, WORKERS, parser, print_header, print_row, run_json


def main() -> None:
    data = parser(__doc__).parse_args().data
    train = ("-m", "kgkeras", "train", "--json")
    jobs = {
        "`TransEPlus(train)`, FB15k-237, 60 epochs": (
            WORKERS / "ours.py",
            "transe_plus",
            data / "fb15k-237",
            60,
        ),
        "`kgkeras train`, CoDEx-S": (*train, data / "codex-s"),
        "`kgkeras train`, the sample": train,
    }
    print_header("run", "back end", "MRR", "mean rank", "Hits@1", "Hits@10", "seconds")
    for name, job in jobs.items():
        for backend in BACKENDS:
            with tempfile.TemporaryDirectory() as folder:
                start = time.perf_counter()
                found = run_json(sys.executable, *job, cwd=folder, KERAS_BACKEND=backend)
                seconds = time.perf_counter() - start
            hits = (f"{found[f'hits_at_{k}']:.3f}" for k in (1, 10))
            print_row(
                name, backend, f"{found['mrr']:.3f}", f"{found['mr']:.0f}", *hits, f"{seconds:.0f}"
            )


if __name__ == "__main__":
    main()
