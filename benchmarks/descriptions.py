"""Prints the docs' tables on models with texts. It runs on the back end that Keras picks."""

import argparse
import runpy
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plain_keras
from common import WORKERS, parser, print_header, print_row, run_tables

import kgkeras as kg
from kgkeras.layers import BagOfWordsEncoder, ConvEncoder, DescriptionEncoder
from kgkeras.models.text_recipes import ON_ECHOES

Model = kg.models.LinkPredictor
DIM, WORDS = 128, 36
train_for = runpy.run_path(str(WORKERS.resolve().parents[1] / "examples/transe_plus.py"))[
    "train_for"
]
EpochTimer = runpy.run_path(str(WORKERS / "ours.py"))["EpochTimer"]


def as_published(recipe: Callable[..., Model], *data: Any, **options: Any) -> Model:
    """With the L1 distance and the optimizer that suit one negative best on validation facts."""
    model = recipe(*data, dim=DIM, norm=1, margin=4, **options)
    model.compile(kg.optimizers.Adagrad(0.03, anneal=True))
    return model


def recipes(train: kg.Graph, texts: dict[Any, str]) -> dict[str, Callable[[], Model]]:
    cnn, bag = (partial(kind, max_length=WORDS) for kind in (ConvEncoder, BagOfWordsEncoder))
    return {
        "TransE": lambda: as_published(kg.models.TransE, train),
        "DKRL": lambda: as_published(kg.models.DKRL, train, texts, encoder=cnn()),
        "T-CRNN": lambda: kg.models.TCRNN(train, texts, DIM),
        "T-CRAN": lambda: kg.models.TCRAN(train, texts, DIM),
        "TransE+": lambda: kg.models.TransEPlus(train, DIM, **ON_ECHOES),
        "TransE+ and a bag of words": lambda: kg.models.TCRNN(train, texts, DIM, bag()),
        "TransE+ and DKRL's CNN": lambda: kg.models.TCRNN(train, texts, DIM, cnn()),
    }


def with_false(graph: kg.Graph, known: set[Any]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Pairs each fact with one whose tail comes from another fact of its relation."""
    true, rng = graph.to_frame(), np.random.default_rng(0)
    false = true.assign(tail=true.groupby("relation")["tail"].transform(rng.permutation))
    kept = [row not in known for row in false.itertuples(index=False, name=None)]
    return true[kept], false[kept]


def equal_time(args: argparse.Namespace) -> None:
    for name in args.sets or ("fb15k", "wn18"):
        train, valid, test = splits = kg.datasets.load(args.data / name)
        known = {fact for split in splits for fact in split}
        to_calibrate, (true, false) = with_false(valid, known), with_false(test, known)
        print_header(name, "mean rank", "Hits@10", "accuracy", "MRR", "epochs")
        for title, build in recipes(train, kg.datasets.load_descriptions(args.data / name)).items():
            model = build()
            sampler = model.default_sampler(train)
            model.fit(sampler, steps_per_epoch=1, verbose=0)  # Compiling is not counted.
            train_for(args.seconds, (model, sampler))
            found = model.evaluate(test, return_dict=True, verbose=0)
            model.calibrate(*to_calibrate, context=False)
            accuracy = np.mean([model.classify(true), ~model.classify(false)])
            print_row(
                title,
                f"{found['mr']:,.0f}",
                *(f"{x:.3f}" for x in (found["hits_at_10"], accuracy, found["mrr"])),
                round(int(model.optimizer.iterations) / len(sampler)),
            )


def default(args: argparse.Namespace) -> None:
    """At a text weight of 0 the model is the one without texts, but for entities with no facts."""
    print_header("set", "weight", "MRR", "mean rank", "MRR at 0", "mean rank at 0")
    for name in args.sets or ("sample", "umls", "codex-s", "wn18rr", "fb15k-237", "wn18", "fb15k"):
        source = name if name == "sample" else args.data / name
        train, _, test = kg.datasets.load(source)
        model = Model(train, descriptions=kg.datasets.load_descriptions(source))
        model.fit(train, verbose=0)
        weight = float(model.fusion.text_weight)
        cells = ranked(model, test)
        model.fusion.text_weight.assign(0.0)
        print_row(name, f"{weight:.2g}", *cells, *ranked(model, test))


def new_entities(args: argparse.Namespace) -> None:
    """The model is built without the held-out entities and their texts, and then extended."""
    print_header("set", "MRR", "mean rank", "MRR at 1", "mean rank at 1")
    for name in args.sets or ("wn18rr-inductive", "fb15k-237-inductive"):
        train, _, test = kg.datasets.load(args.data / name)
        texts, facts = kg.datasets.load_descriptions(args.data / name), train.to_frame()
        model = Model(facts, descriptions=texts)
        model.fit(facts, verbose=0)
        model = model.extend(descriptions=texts)
        cells = ranked(model, test)
        model.fusion.text_weight.assign(1.0)
        print_row(name, *cells, *ranked(model, test))


def ranked(model: Model, test: kg.Graph) -> tuple[str, str]:
    mrr, mean_rank, *_ = model.evaluate(test, verbose=0)
    return f"{mrr:.3f}", f"{mean_rank:,.1f}"


def speed(args: argparse.Namespace) -> None:
    """The models take turns, so that a busy moment of the machine falls on all alike."""
    for name in args.sets or ("fb15k-237",):
        train = kg.datasets.load(args.data / name).train
        texts = kg.datasets.load_descriptions(args.data / name)
        encoder, start = kg.layers.PretrainedEncoder("all-MiniLM-L6-v2"), time.perf_counter()
        frozen = Model(train, descriptions=texts, encoder=encoder)
        print(f"\nBuilding on {len(texts):,} texts took {time.perf_counter() - start:.0f} s.")
        whole = {"batch_size": 1024, "text_facts": 1024}
        models = {
            "the default, with no text": Model(train),
            "the default, with frozen MiniLM": frozen,
            "TransE+": kg.models.TransEPlus(train, DIM),
            "T-CRNN": kg.models.TCRNN(train, texts),
            "T-CRAN": kg.models.TCRAN(train, texts),
        }
        for count in args.negatives:
            whole |= {"negatives": count, "text_negatives": count}
            models[f"T-CRNN, all facts with texts, {count} negatives"] = kg.models.TCRNN(
                train, texts, **whole
            )
        rates: dict[str, list[float]] = {title: [] for title in models}
        samplers = {title: model.default_sampler(train) for title, model in models.items()}
        for _ in range(6):
            for title, model in models.items():
                steps, timer = 10 if "all facts" in title else 60, EpochTimer()
                model.fit(samplers[title], steps_per_epoch=steps, callbacks=[timer], verbose=0)
                rates[title].append(steps * samplers[title].batch_size / timer.seconds[0])
        print_header(name, "facts a second")
        for title, found in rates.items():
            print_row(title, f"{statistics.median(found[1:]):,.0f}")
        for count in args.negatives:
            rate = plain_keras.rate(train, texts, DescriptionEncoder(), DIM, count)
            print_row(f"plain Keras, the same encoder, {count} negatives", f"{rate:,.0f}")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--sets", nargs="+", help="run only these data sets")
    arguments.add_argument("--seconds", type=float, default=60, help="of equal training time")
    arguments.add_argument("--negatives", nargs="+", type=int, default=[16, 64], help="for speed")
    run_tables(arguments, equal_time, default, new_entities, speed)


if __name__ == "__main__":
    main()
