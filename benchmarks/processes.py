"""Trains on a million entities in one JAX process, and in two on loopback."""

import socket
import sys
from concurrent.futures import ThreadPoolExecutor

from common import WORKERS, print_header, print_row, run_json


def launch(processes: int) -> list[dict[str, float]]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        coordinator = f"127.0.0.1:{probe.getsockname()[1]}"

    def one(rank: int) -> dict[str, float]:
        place = {"COORDINATOR": coordinator, "PROCESSES": processes, "RANK": rank}
        env = {f"KGKERAS_{name}": str(value) for name, value in place.items()}
        env |= {"KERAS_BACKEND": "jax", "JAX_PLATFORMS": "cpu"}
        return run_json(sys.executable, WORKERS / "devices.py", "spread", **env)

    with ThreadPoolExecutor(processes) as pool:
        return list(pool.map(one, range(processes)))


def main() -> None:
    results = [*launch(1), *launch(2)]
    print_header("", "alone", "first of two", "second of two")
    for name in results[0]:
        digits = 7 if name in ("loss", "mean rank", "rows held") or "bytes" in name else 2
        print_row(name, *(f"{result[name]:,.{digits}g}" for result in results))


if __name__ == "__main__":
    main()
