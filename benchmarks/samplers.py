"""Prints each sampler's speed, and the accuracy of the default model when trained with it."""

import sys

from common import BACKENDS, WORKERS, parser, print_header, print_row, run_json


def main() -> None:
    arguments = parser(__doc__)
    tables = ("speed", "fb15k-237", "codex-s")
    arguments.add_argument("--tables", nargs="+", choices=tables, default=tables)
    args = arguments.parse_args()
    worker = (sys.executable, WORKERS / "each_sampler.py")
    for table in args.tables:
        if table == "speed":
            columns = {
                f"{backend}, {size}": run_json(
                    *worker, "speed", args.data / "fb15k-237", size, KERAS_BACKEND=backend
                )
                for size, backend in [*(("small", b) for b in BACKENDS), ("large", BACKENDS[0])]
            }
            print_header("steps/s", *columns)
            for name in next(iter(columns.values())):
                cells = (f"{c[name]:.0f} ({c[name] / c['Uniform']:.2f})" for c in columns.values())
                print_row(name, *cells)
        else:
            print_header(table, "validation MRR", "test MRR", "hard negatives", "seconds")
            for name, (*shares, seconds) in run_json(*worker, "quality", args.data / table).items():
                print_row(name, *(f"{share:.3f}" for share in shares), f"{seconds:.0f}")


if __name__ == "__main__":
    main()
