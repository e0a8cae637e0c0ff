"""One JAX process of `processes.py` or `gpu.py`."""

import json
import math
import re
import resource
import sys
import time

import jax
import numpy as np
from ours import EpochTimer, large_graph

import kgkeras as kg

_COLLECTIVE = r"= (\(?[^=]*?) (?:all-reduce|all-gather|all-to-all|collective-permute)(?:-start)?\("


def exchanged_bytes(model: kg.models.LinkPredictor) -> int:
    """Adds up the results of the compiled step's collective operations, at 4 bytes a number."""
    state = tuple([v.value for v in group] for group in model._groups())
    program = model.compiled_step.lower(state, model.example_batch()).compile().as_text()
    shapes = re.findall(r"\[([\d,]*)\]", "".join(re.findall(_COLLECTIVE, program)))
    return sum(4 * math.prod(json.loads(f"[{shape}]")) for shape in shapes)


def spread() -> dict[str, float]:
    kg.distribute()
    train, _, test = large_graph().split(0, 64)
    model, timer = kg.models.TransEPlus(train, dim=200, norm=2), EpochTimer()
    history = model.fit(train, epochs=3, steps_per_epoch=200, callbacks=[timer], verbose=0)
    return {
        "loss": history.history["loss"][-1],
        "mean rank": model.evaluate(test, verbose=0)[1],
        "rows held": model.entity_table.embeddings.value.addressable_shards[0].data.shape[0],
        "peak GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9,
        "ms a step": 5 * min(timer.seconds),
        "bytes exchanged a step": exchanged_bytes(model),
    }


def results() -> dict[str, object]:
    """What any device should compute alike."""
    train, _, test = kg.datasets.load("sample")
    found: dict[str, object] = {"device": jax.devices()[0].device_kind}
    for scorer in (kg.layers.TransELayer(2), kg.layers.TransELayer(1), kg.layers.ComplExLayer()):
        model = kg.models.LinkPredictor(train, scorer, dim=64)
        name = model.describe().split(",")[0]
        found[f"{name}: first scores"] = float(np.abs(model.predict(test)).mean())
        found[f"{name}: first mean rank"] = model.evaluate(test, verbose=0)[1]
        found[f"{name}: loss"] = model.fit(train, epochs=2, verbose=0).history["loss"][-1]
    return found


def speeds(*sizes: str) -> dict[str, float]:
    """Facts a second. The host's figure is that of making the batches and nothing else."""
    train, _, test = large_graph().split(0, 256)
    model, found = kg.models.TransEPlus(train, dim=200, norm=2), {}
    model.compile(steps_per_execution=8)
    for size in map(int, sizes):
        sampler, timer = kg.sampling.UniformSampler(train, 256, size, workers=8), EpochTimer()
        steps = 8 * max(32_768 // size, 2)
        model.fit(sampler, epochs=3, steps_per_epoch=steps, callbacks=[timer], verbose=0)
        found[f"training, batch {size:,}"] = steps * size / min(timer.seconds)
        feed, start = model._prepare_step(sampler), time.perf_counter()
        count = sum(1 for _ in feed.run(0, np.zeros(steps)))
        found[f"the host alone, batch {size:,}"] = count * size / (time.perf_counter() - start)
    for _ in range(2):
        start = time.perf_counter()
        model.evaluate(test, verbose=0)
    return {**found, "ranking": len(test) / (time.perf_counter() - start)}


if __name__ == "__main__":
    measure = {function.__name__: function for function in (spread, results, speeds)}
    print(json.dumps(measure[sys.argv[1]](*sys.argv[2:])))
