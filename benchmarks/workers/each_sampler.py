"""The measurements behind `samplers.py`."""

import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from ours import EpochTimer, large_graph, timed

import kgkeras as kg
from kgkeras import sampling
from kgkeras.data.triples import difference
from kgkeras_cli.arguments import SAMPLERS

NAMES = (*SAMPLERS.split(), "KnownNegative", "Degree + Range", "Degree + InBatch")
SHORT_RUNS = {"fb15k-237": {"dim": 256, "epochs": 12}, "codex-s": {"dim": 256, "epochs": 40}}


def in_range(train: kg.Graph, facts: kg.Graph) -> kg.Graph:
    """Gives each fact another head or tail that fits the slot, and makes no fact of `train`."""
    rng = np.random.default_rng(0)
    queries = sampling.Queries.of(facts.ids, rng.random(len(facts)) < 0.5)
    false = sampling.RangeSampler(train).corrupt(queries, 1, rng).triples
    return train.with_ids(difference(false, facts.ids))


def samplers(model: kg.models.LinkPredictor, train: kg.Graph) -> Iterator[tuple[str, Callable]]:
    def build(name: str) -> sampling.NegativeSampler:
        if "+" in name:
            return sampling.MixtureSampler(list(map(build, name.split(" + "))))
        extra = {"false_triples": in_range(train, train)} if name == "KnownNegative" else {}
        return model.default_sampler(train, kind=getattr(sampling, f"{name}Sampler"), **extra)

    return ((name, partial(build, name)) for name in NAMES)


def speed(folder: str, size: str) -> dict[str, float]:
    """Returns TransE+'s steps a second. The samplers take turns, so a busy spell hits them all."""
    train = large_graph() if size == "large" else kg.datasets.load(folder).train
    model = kg.models.TransEPlus(train, dim=200, norm=2, curriculum=False)
    timers = {name: (build(), EpochTimer()) for name, build in samplers(model, train)}
    for _ in range(6):
        for sampler, timer in timers.values():
            model.fit(sampler, steps_per_epoch=60, callbacks=[timer], verbose=0)
    return {name: 60 / np.median(timer.seconds[1:]) for name, (_, timer) in timers.items()}


def quality(folder: str) -> dict[str, list[float]]:
    """Returns the validation MRR, the test MRR, the accuracy on hard negatives, and the time."""
    train, valid, test = kg.datasets.load(folder)
    if Path(folder, "test_labelled.tsv.gz").exists():
        false = [kg.read_labelled(f"{folder}/{s}_labelled.tsv.gz")[1] for s in ("valid", "test")]
    else:
        false = [in_range(train, valid), in_range(train, test)]
        false[1] = train.with_ids(difference(false[1].ids, valid.ids))
    new = partial(kg.models.LinkPredictor, train, **SHORT_RUNS[Path(folder).name])
    runs = dict(samplers(new(negatives=512), train))
    if (usual := new().default_sampler(train)).negatives >= usual.num_entities:
        runs["all entities"] = lambda: usual

    def measure(build: Callable) -> list[float]:
        model = new()
        seconds = timed(lambda: model.fit(build(), verbose=0))
        model.calibrate(valid, false[0], base_rate=0.5)
        accuracy = (model.classify(test).mean() + 1 - model.classify(false[1]).mean()) / 2
        found = [*(model.evaluate(g, verbose=0)[0] for g in (valid, test)), accuracy, seconds]
        print(found, file=sys.stderr, flush=True)
        return found

    return {name: measure(build) for name, build in runs.items()}


if __name__ == "__main__":
    print(json.dumps({"speed": speed, "quality": quality}[sys.argv[1]](*sys.argv[2:])))
