"""What each of TransE+'s five changes is worth, beside four classic models, at equal time.

    python examples/transe_plus.py FOLDER [SECONDS] [CURVES.svg]

FOLDER holds the train, valid and test files of FB15K. The plot needs matplotlib.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import keras
import pandas as pd
from keras import ops

import kgkeras as kg

CHANGES = ("pointwise", "many_negatives", "curriculum", "margin_init", "self_adversarial")
EPOCHS = 16
Run = tuple[kg.models.LinkPredictor, kg.sampling.NegativeSampler]


class SigmoidHinge(kg.losses.PairwiseHinge):
    """HolE's paper sets its margin between probabilities."""

    def compare(self, positive: Any, negatives: Any) -> Any:
        rivals = ops.where(negatives > kg.losses.MASKED, ops.sigmoid(negatives), negatives)
        return super().compare(ops.sigmoid(positive), rivals)


def classic(
    scorer: Callable[[], kg.layers.ScoringLayer],
    dim: int,
    loss: keras.losses.Loss,
    rate: float,
    kind: type[kg.sampling.NegativeSampler],
    train: kg.Graph,
) -> Run:
    """As in the papers: a hinge loss, one negative for each fact, entities of length 1."""
    extras = dict.fromkeys(["n3", "l2", "relation_weight", "self_negative", "curriculum"], 0)
    model = kg.models.LinkPredictor(
        train, scorer(), dim, reciprocal=False, unit_norm=True, initializer=dim**-0.5, **extras
    )
    model.compile(kg.optimizers.Adagrad(rate, anneal=True), loss)
    return model, kind(train, negatives=1, shared=False)


def transe_plus(changes: int, train: kg.Graph) -> Run:
    switches = {name: i < changes for i, name in enumerate(CHANGES)}
    model = kg.models.TransEPlus(train, dim=256, norm=1, **switches)
    return model, model.default_sampler(train)


hinge, uniform, bernoulli = (
    kg.losses.PairwiseHinge,
    kg.sampling.UniformSampler,
    kg.sampling.BernoulliSampler,
)
RUNS: dict[str, Callable[[kg.Graph], Run]] = {
    "TransE": partial(classic, partial(kg.layers.TransELayer, 1), 256, hinge(4), 0.03, uniform),
    "all five off": partial(transe_plus, 0),
    **{f"+ {name}": partial(transe_plus, i + 1) for i, name in enumerate(CHANGES)},
    "TransH": partial(classic, kg.layers.TransHLayer, 100, hinge(0.5), 0.1, bernoulli),
    "TransR": partial(classic, kg.layers.TransRLayer, 50, hinge(0.5), 0.15, bernoulli),
    "HolE": partial(classic, kg.layers.HolELayer, 150, SigmoidHinge(0.2), 0.1, uniform),
}


class OneEpoch(keras.callbacks.Callback):
    """Times an epoch, and ends the run after it."""

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self.start = time.perf_counter()

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self.seconds = time.perf_counter() - self.start
        self.model.stop_training = True


def train_for(seconds: float, run: Run, valid: kg.Graph | None = None) -> pd.Series:
    """Returns the validation MRR by the seconds spent in training.

    The rate and the curriculum follow the epochs, so each epoch gets as many steps as fit into
    its share of the time.
    """
    (model, sampler), clock, spent, pace, curve = run, OneEpoch(), 0.0, 0.02, {}
    for epoch in range(EPOCHS):
        steps = max(round((seconds * (epoch + 1) / EPOCHS - spent) / pace), 1)
        schedule = {"initial_epoch": epoch, "epochs": EPOCHS, "steps_per_epoch": steps}
        model.fit(sampler, **schedule, callbacks=[clock], verbose=0)
        spent, pace = spent + clock.seconds, clock.seconds / steps
        if epoch % 2 and valid is not None:
            curve[spent] = model.evaluate(valid, verbose=0)[0]
    return pd.Series(curve)


def plot(curves: dict[str, pd.Series], path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure((8, 4.2), layout="constrained")
    axes = figure.subplots()
    for name, curve in curves.items():
        style = "o--" if name[0].isupper() else "o-"
        axes.plot(curve, style, label=name, markersize=3)
    axes.set(xlabel="seconds of training", ylabel="validation MRR", xlim=0)
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper", frameon=False)
    figure.savefig(path)


def main(folder: str, seconds: str = "60", picture: str = "transe_plus.svg") -> pd.DataFrame:
    train, valid, test = kg.datasets.load(folder)
    some = valid.with_ids(valid.ids[:: -(-len(valid) // 1000)])
    rows, curves = {}, {}
    for name, run in RUNS.items():
        model, sampler = run(train)
        curves[name] = train_for(float(seconds), (model, sampler), some)
        metrics = model.evaluate(test, return_dict=True, verbose=0)
        rows[name] = {**metrics, "seconds": curves[name].index[-1]}
        print(name, f"MRR {metrics['mrr']:.3f}", file=sys.stderr, flush=True)
    table = pd.DataFrame(rows).T
    print(table.round(3).to_string())
    plot(curves, picture)
    return table


if __name__ == "__main__":
    main(*sys.argv[1:])
