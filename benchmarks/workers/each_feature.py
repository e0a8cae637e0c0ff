"""Times each feature twice on one graph, and prints the seconds of the first call and the next."""

import io
import json
import statistics
import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

from ours import timed

import kgkeras as kg

found: dict[str, list[float]] = {}


def measure(name: str, feature: Callable[[], object]) -> None:
    """A quick feature gets the median of several later calls."""
    first, later = timed(feature), [timed(feature)]
    later += [timed(feature) for _ in range(20 * (later[0] < 0.05))]
    found[name] = [first, statistics.median(later)]
    print(name, found[name], file=sys.stderr, flush=True)


def main(source: str, folder: Path) -> None:
    warnings.simplefilter("ignore", UserWarning)
    measure("read", lambda: kg.read_triples(source))
    graph = kg.read_triples(source)
    measure("`summary`", graph.summary)
    measure("`split`", lambda: graph.split(200, 200))
    train, valid, test = graph.split(200, 200)
    measure("build", lambda: kg.models.LinkPredictor(train, dim=128))
    model, facts = kg.models.LinkPredictor(train, dim=128), test.to_frame()
    head, relation, tail = facts.iloc[0]
    steps = {"steps_per_epoch": 200, "verbose": 0}
    features = {
        "`fit`, 200 steps": lambda: model.fit(train, **steps),
        "`compile` again and `fit`": lambda: (model.compile(), model.fit(train, **steps)),
        "`evaluate`, 200 facts": lambda: model.evaluate(test, verbose=0),
        "`predict`, 1 triple": lambda: model.predict([(head, relation, tail)]),
        "`top_k`, 1 query": lambda: model.top_k(head, relation),
        "`top_k`, 200 queries": lambda: model.top_k(facts["head"], facts["relation"]),
        "`similar`, 1 query": lambda: model.similar(head),
        "`discover(100)`": lambda: model.discover(100),
        "`calibrate`": lambda: model.calibrate(valid),
        "`predict_proba`, 1 triple": lambda: model.predict_proba([(head, relation, tail)]),
        "`extend`, 1 fact": lambda: model.extend([("a new entity", relation, tail)]),
        "`save`": lambda: model.save(folder / "model.keras"),
        "load": lambda: kg.load_model(folder / "model.keras"),
        "`export`": lambda: model.export(folder / "vectors.parquet"),
        "`embedding_map`": lambda: kg.plots.embedding_map(model).savefig(io.BytesIO()),
    }
    for name, feature in features.items():
        measure(name, feature)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
    print(json.dumps(found))
