"""How much memory there is, and keeping a step's scratch memory for the next step."""

import contextlib
import ctypes
import platform
from collections.abc import Iterator
from pathlib import Path

import psutil

from kgkeras import backend

_MB = 1 << 20
# mallopt's M_TRIM_THRESHOLD, M_TOP_PAD and M_MMAP_THRESHOLD. The values for afterwards are
# those that glibc itself moves to, once a program has freed large blocks.
_DURING = {-1: 1024 * _MB, -2: 64 * _MB, -3: 512 * _MB}
_AFTER = {-1: 64 * _MB, -2: _MB // 8, -3: 32 * _MB}


def memory_limit() -> float:
    """Returns the bytes that this process's tables could have, at the very most."""
    if on_devices := backend.device_memory():
        return on_devices
    limits = [psutil.virtual_memory().total]
    for name in ("memory.max", "memory/memory.limit_in_bytes"):  # A container's.
        with contextlib.suppress(OSError, ValueError):
            limits.append(int(Path("/sys/fs/cgroup", name).read_bytes()))
    return min(limits)


@contextlib.contextmanager
def reusing_memory() -> Iterator[None]:
    """Makes glibc hold on to freed blocks for a while.

    XLA allocates and frees tens of megabytes in each step on a CPU. glibc unmaps blocks of that
    size, and the page faults on the next step then take as long as the step itself.
    """
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    for option in _DURING.items():
        libc.mallopt(*option)
    try:
        yield
    finally:
        for option in _AFTER.items():
            libc.mallopt(*option)
        libc.malloc_trim(0)
