"""Small graphs, and formulas in plain NumPy that share no code with the package."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

ROOT = Path(__file__).parent.parent

id_facts = st.lists(
    st.tuples(st.integers(0, 11), st.integers(0, 2), st.integers(0, 11)),
    min_size=1,
    max_size=60,
    unique=True,
)


def ring_facts(size=40):
    """A graph with a pattern to learn: a ring, read in both directions, in five teams."""
    facts = []
    for i in range(size):
        facts.append((f"e{i}", "next", f"e{(i + 1) % size}"))
        facts.append((f"e{(i + 1) % size}", "previous", f"e{i}"))
        facts += [(f"e{i}", "teammate", f"e{j}") for j in range(i % 5, size, 5) if j != i]
    return facts


def transe(norm):
    return lambda h, r, t: -((np.abs(h + r - t) ** norm).sum(-1) ** (1 / norm))


def as_complex(x):
    half = x.shape[-1] // 2
    return x[..., :half] + 1j * x[..., half:]


def complex_score(h, r, t):
    return (as_complex(h) * as_complex(r) * np.conj(as_complex(t))).sum(-1).real


def numeric_gradient(function, x, step=1e-6):
    x = np.array(x, np.float64)
    gradient = np.zeros_like(x)
    for index in np.ndindex(x.shape):
        shift = np.zeros_like(x)
        shift[index] = step
        gradient[index] = (function(x + shift) - function(x - shift)) / (2 * step)
    return gradient


def value_and_gradients(function, *arrays):
    """Differentiates a function of tensors with the back end in use."""
    import keras

    from kgkeras import backend

    variables = [keras.Variable(np.asarray(array, np.float32)) for array in arrays]
    value, gradients = backend.gradients(
        lambda: function(*map(keras.ops.convert_to_tensor, variables)), variables, []
    )
    return float(value), [np.asarray(gradient) for gradient in gradients]


def write_facts(path, rows):
    Path(path).write_text("".join(",".join(row) + "\n" for row in rows), "utf-8")


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def same_weights(a, b):
    return all(map(np.array_equal, a.get_weights(), b.get_weights()))


def run_python(*args, cwd=None, **env):
    if args[0] == "-c":  # The last collection would take seconds.
        args = "-c", f"import atexit, gc; atexit.register(gc.freeze)\n{args[1]}", *args[2:]
    return subprocess.run(
        [sys.executable, *map(str, args)],
        cwd=cwd,
        env={**os.environ, "PYTHONPATH": str(ROOT), **env},
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
