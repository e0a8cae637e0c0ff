"""The seconds and the peak memory of each stage of a process. It needs Linux."""

import contextlib
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path

found: dict[str, list[float]] = {}


def gigabytes(field: str) -> float:
    (size,) = re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(size) * 1024 / 1e9


@contextlib.contextmanager
def stage(name: str) -> Iterator[None]:
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    start = time.perf_counter()
    yield
    found[name] = [time.perf_counter() - start, gigabytes("VmHWM")]
    print(name, found[name], file=sys.stderr, flush=True)
