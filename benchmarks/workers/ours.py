"""One measurement of kgkeras, in a process of its own so that it can have its own back end."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np

import kgkeras as kg
from kgkeras.training.feed import order_for


class OwnDistance(kg.layers.ScoringLayer):
    """What a user might write, with no fast kernel."""

    def score(self, head: Any, relation: Any, tail: Any) -> Any:
        return -keras.ops.sum(keras.ops.abs(head + relation - tail), axis=-1)


class EpochTimer(keras.callbacks.Callback):
    def __init__(self) -> None:
        super().__init__()
        self.seconds: list[float] = []

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self._start = time.perf_counter()

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self.seconds.append(time.perf_counter() - self._start)


def timed(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def trainer(
    graph: kg.Graph, norm: int
) -> tuple[kg.models.LinkPredictor, Callable[..., list[float]]]:
    """Returns TransE+ as users get it, and a function that trains it and times each epoch."""
    model = kg.models.TransEPlus(graph, dim=200, norm=norm)
    sampler = kg.sampling.UniformSampler(graph, negatives=256, batch_size=1024)

    def fit(**options: int) -> list[float]:
        timer = EpochTimer()
        model.fit(sampler, callbacks=[timer], verbose=0, **options)
        return timer.seconds

    return model, fit


def query_ms(model: kg.models.LinkPredictor, test: kg.Graph) -> float:
    times = [timed(lambda fact=fact: model.top_k(*fact[:2])) for fact in list(test)[:200]]
    return 1000 * statistics.median(times)


def queries(folder: str) -> dict[str, float]:
    train, _, test = kg.datasets.load(folder)
    found = {}
    for build in (kg.models.LinkPredictor, kg.models.TransEPlus):
        for dim in (128, None):
            (model := build(train, dim=dim)).fit(train, steps_per_epoch=50, verbose=0)
            found[f"`{build.__name__}`, width {model.entity_table.dim}"] = query_ms(model, test)
    return found


def speed(folder: str, norm: str) -> dict[str, float]:
    train, _, test = kg.datasets.load(folder)
    model, fit = trainer(train, int(norm))
    first, *rest = fit(epochs=7)
    cold, *warm = (timed(lambda: model.evaluate(test, verbose=0)) for _ in range(3))
    return {
        "training": len(train) / statistics.mean(rest),
        "ranking": len(test) / statistics.mean(warm),
        "first epoch, s": first,
        "first evaluate, s": cold,
    }


def large_graph() -> kg.Graph:
    """Returns 3M facts of 1M entities with skewed degrees."""
    rng = np.random.default_rng(0)
    entities, facts = 1_000_000, 3_000_000
    tails = rng.permutation(entities)[(entities * rng.random(facts) ** 3).astype(int)]
    relations = rng.integers(237, size=facts)
    return kg.read_triples(np.stack([np.arange(facts) % entities, relations, tails], axis=1))


def scale(folder: str) -> list[float]:
    """Returns the ms of a step on FB15k-237, and on the large graph."""
    steps = 500
    fits = [trainer(g, 2)[1] for g in (kg.datasets.load(folder).train, large_graph())]
    seconds = [[fit(steps_per_epoch=steps)[0] for fit in fits] for _ in range(8)]
    return (1000 * np.median(seconds[1:], axis=0) / steps).tolist()


def scorers(folder: str, *names: str) -> dict[str, list[float]]:
    """Returns each scorer's facts a second, in training and in ranking."""
    train, _, test = kg.datasets.load(folder)
    sampler = kg.sampling.UniformSampler(train, negatives=256, batch_size=1024)

    def rates(name: str) -> list[float]:
        layer, _, norm = name.removesuffix(" lean").partition(" L")
        scorer = getattr(kg.layers, f"{layer}Layer")(*map(int, norm))
        model, timer = kg.models.LinkPredictor(train, scorer, 200, relation_weight=0), EpochTimer()
        if name.endswith(" lean"):  # No more than DGL-KE's step does.
            model = kg.models.LinkPredictor(
                train, scorer, 200, relation_weight=0, self_negative=False
            )
            model.compile(kg.optimizers.RowwiseAdagrad(0.3, anneal=True))
        order = order_for(sampler, scorer.by_relation)
        steps = 25 if layer in ("TransR", "RESCAL") or norm == "1" else 100
        model.fit(sampler, epochs=6, steps_per_epoch=steps, callbacks=[timer], verbose=0)
        facts = steps * len(train) / len(order)  # Gaps in the runs do not count.
        model.evaluate(test, verbose=0)
        ranking = len(test) / timed(lambda: model.evaluate(test, verbose=0))
        return [facts / statistics.median(timer.seconds[1:]), ranking]

    return {name: rates(name) for name in names}


def accuracy(source: str, recipe: str) -> dict[str, float]:
    """Trains by a recipe of `recipes.py`, and returns the test metrics."""
    is_file = Path(source).is_file()
    train, _, test = kg.read_triples(source).split() if is_file else kg.datasets.load(source)
    options = json.loads(recipe)
    name, rate, scale = (options.pop(key, None) for key in ("scorer", "rate", "scale"))
    if name == "TransE+":
        model = kg.models.TransEPlus(train, **options)
    else:
        norm = [options.pop("norm")] if "norm" in options else []
        scorer = OwnDistance if name == "own" else getattr(kg.layers, f"{name}Layer")
        model = kg.models.LinkPredictor(train, scorer(*norm), **options)
    model.compile(loss=scale and kg.losses.SampledSoftmax(scale))
    if rate:
        model.optimizer.learning_rate = rate
    model.fit(train, verbose=0)
    return model.evaluate(test, return_dict=True, verbose=0)


if __name__ == "__main__":
    measure = {f.__name__: f for f in (speed, queries, scale, scorers, accuracy)}
    print(json.dumps(measure[sys.argv[1]](*sys.argv[2:])))
