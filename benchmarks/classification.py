"""Prints the tables of calibrated answers and of the per-relation classifiers."""

import time
import warnings
from pathlib import Path

import numpy as np
from common import parser, print_header, print_row

import kgkeras as kg
from kgkeras.classifiers.negatives import NAMED

# Chosen by cross-validation on the labelled validation triples.
RUNS = (
    ("codex-s", "no settings", dict),
    ("codex-s", "`n3=0.02, epochs=40`", lambda: {"n3": 0.02, "epochs": 40}),
    (
        "codex-s",
        "`scorer=QuatELayer(), epochs=30`",
        lambda: {"scorer": kg.layers.QuatELayer(), "epochs": 30},
    ),
    ("wn11", "no settings", dict),
    ("wn11", "`scorer=TransELayer()`", lambda: {"scorer": kg.layers.TransELayer()}),
)
BINS = 10


def answers(model: kg.models.LinkPredictor, folder: Path, context: bool | None) -> list[str]:
    """Returns the test accuracy, with an unknown label as a wrong answer, and the ECE."""
    valid, test = (kg.read_labelled(folder / f"{s}_labelled.tsv.gz") for s in ("valid", "test"))
    model.calibrate(*valid, context=context, skip_unknown=True)
    true, false = (model.knowledge.align(graph, skip_unknown=True) for graph in test)
    right = model.classify(true).sum() + (~model.classify(false)).sum()
    chances = np.concatenate([model.predict_proba(true), model.predict_proba(false)])
    gaps = np.bincount(
        (chances * BINS).astype(int), chances - (np.arange(len(chances)) < len(true))
    )
    return [f"{right / sum(map(len, test)):.3f}", f"{np.abs(gaps).sum() / len(chances):.3f}"]


def per_relation(model: kg.models.LinkPredictor, test: kg.Graph) -> None:
    print_header("negatives", "MRR", "`blend=0`", "seconds to fit", "seconds to rank")
    for name in NAMED:
        start = time.perf_counter()
        trees = kg.classifiers.PerRelationClassifier(model, negatives=name).fit()
        fitted = time.perf_counter()
        mrr = trees.evaluate(test, verbose=0)[0]
        seconds = fitted - start, time.perf_counter() - fitted
        alone = kg.classifiers.PerRelationClassifier(model, negatives=name, blend=0).fit()
        mrrs = mrr, alone.evaluate(test, verbose=0)[0]
        print_row(name, *(f"{x:.3f}" for x in mrrs), *(f"{x:.0f}" for x in seconds))
    print_row("the model itself", f"{model.evaluate(test, verbose=0)[0]:.3f}", "", "", "")


def main() -> None:
    data = parser(__doc__).parse_args().data
    warnings.simplefilter("ignore", kg.errors.DataWarning)
    print_header("run", "accuracy", "ECE", "accuracy, score alone", "ECE, score alone", "minutes")
    models = []
    for name, label, settings in RUNS:
        start = time.perf_counter()
        train = kg.datasets.load(data / name).train
        models.append(kg.models.LinkPredictor(train, **settings()))
        models[-1].fit(train, verbose=0)
        cells = [cell for on in (None, False) for cell in answers(models[-1], data / name, on)]
        print_row(f"{name}, {label}", *cells, f"{(time.perf_counter() - start) / 60:.1f}")
    per_relation(models[0], kg.datasets.load(data / RUNS[0][0]).test)


if __name__ == "__main__":
    main()
