"""Checks JAX's first device against the CPU, then times it on a million entities."""

import argparse
import math
import sys

from common import WORKERS, print_header, print_row, run_json

# Training may use TF32 on a GPU. Scores and ranks may not.
TOLERANCES = {"first scores": 1e-5, "first mean rank": 1e-4, "loss": 1e-2}


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--batch-sizes", nargs="+", type=int, default=[1024, 8192, 65_536])
    sizes = arguments.parse_args().batch_sizes
    worker = sys.executable, WORKERS / "devices.py"
    cpu = run_json(*worker, "results", KERAS_BACKEND="jax", JAX_PLATFORMS="cpu")
    found = run_json(*worker, "results", KERAS_BACKEND="jax")
    if (device := found.pop("device")) == cpu["device"]:
        print("JAX finds no GPU, so the figures below are the CPU's.")
    print_header("", "CPU", device, "agrees")
    wrong = 0
    for name, value in found.items():
        agrees = math.isclose(value, cpu[name], rel_tol=TOLERANCES[name.split(": ")[1]])
        wrong += not agrees
        print_row(name, f"{cpu[name]:.6g}", f"{value:.6g}", "yes" if agrees else "NO")
    print_header(device, "facts a second")
    for name, rate in run_json(*worker, "speeds", *sizes, KERAS_BACKEND="jax").items():
        print_row(name, f"{rate:,.0f}")
    if wrong:
        raise SystemExit(f"{wrong} results differ from the CPU's.")


if __name__ == "__main__":
    main()
