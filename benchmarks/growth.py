"""Prints the docs' tables on `extend` and on precision, for FB15k-237."""

import argparse
import functools
import time
from typing import Any

import numpy as np
from common import parser, print_header, print_row, run_tables

import kgkeras as kg

DIM, EPOCHS = 128, 16


load = functools.cache(kg.datasets.load)


@functools.cache
def trained(train: kg.Graph, **options: Any) -> tuple[kg.models.LinkPredictor, float]:
    start = time.perf_counter()
    model = kg.models.LinkPredictor(train, dim=DIM, **options)
    model.fit(train, epochs=EPOCHS, verbose=0)
    return model, time.perf_counter() - start


def mrr(model: kg.models.LinkPredictor, facts: kg.Graph) -> str:
    return f"{model.evaluate(facts, verbose=0, skip_unknown=True)[0]:.3f}"


def extending(args: argparse.Namespace) -> None:
    """Times include building or extending the model, and compiling its step."""
    splits = load(args.data / "fb15k-237")
    train, judged = splits.train, getattr(splits, args.split)
    held = np.random.default_rng(0).random(len(train.entities)) < 0.05
    of_held, facts = held[judged.ids[:, ::2]].any(axis=1), train.to_frame()
    parts = [
        judged.with_ids(judged.ids[r], [judged.ids, *judged.siblings]) for r in (of_held, ~of_held)
    ]
    is_new = held[train.ids[:, ::2]].any(axis=1)

    print_header("run", "MRR of the new", "MRR of the old", "seconds")
    full, seconds = trained(train)
    print_row("trained on all", *(mrr(full, part) for part in parts), f"{seconds:.1f}")
    old, _ = trained(kg.read_triples(facts[~is_new]))
    new = facts[is_new]
    for title, epochs, frozen in [
        ("extended", 0, False),
        ("and 1 epoch, frozen", 1, True),
        ("and 2 epochs, frozen", 2, True),
        ("and 4 epochs, frozen", 4, True),
        ("and 4 epochs, free", 4, False),
    ]:
        start = time.perf_counter()
        more = old.extend(new)
        if epochs:
            more.fit(new, epochs=epochs, freeze_old=frozen, verbose=0)
        seconds = time.perf_counter() - start
        print_row(title, *(mrr(more, part) for part in parts), f"{seconds:.1f}")


def precision(args: argparse.Namespace) -> None:
    splits = load(args.data / "fb15k-237")
    print_header("setting", "MRR", "seconds")
    for options in ({}, {"table_dtype": "float16"}, {"mixed_precision": True}):
        model, seconds = trained(splits.train, **options)
        title = ", ".join(f"`{name}={value!r}`" for name, value in options.items()) or "float32"
        print_row(title, mrr(model, getattr(splits, args.split)), f"{seconds:.0f}")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--split", choices=("valid", "test"), default="test")
    run_tables(arguments, extending, precision)


if __name__ == "__main__":
    main()
