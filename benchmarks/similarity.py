"""Prints the docs' tables on the dual tower. It runs on the back end that Keras picks."""

import argparse
import functools
import itertools
from typing import Any

import numpy as np
from common import parser, print_header, print_row, run_tables
from descriptions import train_for

import kgkeras as kg
from kgkeras.evaluation.kernels import Kernels
from kgkeras.evaluation.pair_task import PairTask
from kgkeras.evaluation.tower_kernels import TowerKernels

SETS, DIM = ("wn18rr", "fb15k-237"), 128
Tower = kg.models.DualTower


class Distances(Kernels):
    """Scores TransE+'s entities by their L2 distance, with no relation."""

    def _relations(self, directed: Any) -> Any:
        return 0 * super()._relations(directed)


@functools.cache
def load(data: Any, name: str) -> tuple[kg.Splits, dict[str, Any]]:
    """Returns the splits, and the arguments for texts, which are encoded once for all models."""
    texts = kg.datasets.load_descriptions(data / name)
    encoder = kg.layers.PretrainedEncoder("all-MiniLM-L6-v2")
    distinct = sorted(set(texts.values()) - {""})
    rows = dict(zip(distinct, encoder.adapt(distinct), strict=True))
    encoder.prepare = lambda some: np.stack([rows[text] for text in some])
    return kg.datasets.load(data / name), {"descriptions": texts, "encoder": encoder}


def trained(model: Any, train: kg.Graph, seconds: float) -> Any:
    sampler = model.default_sampler(train)
    model.fit(sampler, steps_per_epoch=1, verbose=0)  # Compiling is not counted.
    train_for(seconds, (model, sampler))
    return model


def show(title: str, model: Any, test: kg.Graph, kernels: Kernels | None = None) -> None:
    task = PairTask(model.knowledge, test)
    found = task.evaluate(kernels or model._scoring(), model, None, 0)
    cells = (f"{found[name]:.3f}" for name in ("mrr", "recall_at_10", "recall_at_50"))
    print_row(title, f"{found['mr']:,.0f}", *cells)


def towers(args: argparse.Namespace) -> None:
    for name in args.sets:
        (train, _, test), texts = load(args.data, name)
        print_header(name, "mean rank", "MRR", "recall at 10", "recall at 50")
        model = trained(kg.models.TransEPlus(train, DIM, norm=2), train, args.seconds)
        show("TransE+, cosine", model, test, TowerKernels(model.network, None))
        show("TransE+, L2", model, test, Distances(model.network))
        show("structure alone", trained(Tower(train, dim=DIM), train, args.seconds), test)
        model = Tower(train, dim=DIM, kl=0, text_weight=1, **texts)
        model.entity_table.embeddings.assign(0 * model.entity_table.embeddings)
        model.entity_table.trainable = False
        show("text alone", trained(model, train, args.seconds), test)
        for title, options in {"both, without KL": {"kl": 0}, "both, with KL": {}}.items():
            model = trained(Tower(train, dim=DIM, **texts, **options), train, args.seconds)
            show(title, model, test)
            for part, weight in {"its table": 0.0, "its texts": 1.0}.items():
                model.fusion.text_weight.assign(weight)
                show(f"&emsp;{part}", model, test)


def beside(args: argparse.Namespace) -> None:
    print_header("predictor", "MRR alone", "beside", "ratio", "tower's mean rank", "recall at 50")
    kinds = kg.models.TransEPlus, kg.models.LinkPredictor
    for name, kind in itertools.product(args.sets, kinds):
        (train, _, test), texts = load(args.data, name)
        alone, joint = (kind(train, dim=DIM) for _ in range(2))
        tower = Tower(train, beside=joint, **texts)
        for model in (alone, tower):
            model.fit(train, epochs=-(-args.steps // len(model.default_sampler(train))), verbose=0)
        before, after = (model.evaluate(test, verbose=0)[0] for model in (alone, joint))
        _, rank, recall = tower.evaluate(test, k=50, verbose=0)
        cells = (f"{x:.3f}" for x in (before, after, after / before))
        print_row(f"{kind.__name__}, {name}", *cells, f"{rank:,.0f}", f"{recall:.3f}")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--sets", nargs="+", default=SETS, help="run only these data sets")
    arguments.add_argument("--seconds", type=float, default=30, help="of equal training time")
    arguments.add_argument("--steps", type=int, default=4000, help="of a link predictor")
    run_tables(arguments, towers, beside)


if __name__ == "__main__":
    main()
