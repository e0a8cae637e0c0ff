"""Prints PyKEEN's facts a second for some scorers, in training or in filtered ranking."""

import json
import sys
import time

import pandas as pd
from pykeen.evaluation import RankBasedEvaluator
from pykeen.models import Model, model_resolver
from pykeen.training import SLCWATrainingLoop
from pykeen.triples import TriplesFactory

# Each model has 200 real numbers for an entity.
OPTIONS = {
    "TransR": {"relation_dim": 200},
    "TransD": {"embedding_dim": 100, "relation_dim": 100},
    "QuatE": {"embedding_dim": 50},
    **{name: {"embedding_dim": 100} for name in ("RotatE", "ComplEx", "SimplE")},
}
RANKING_SECONDS = 3.0

folder, task, *names = sys.argv[1:]
tables = [
    pd.read_csv(f"{folder}/{split}.tsv.gz", sep="\t", header=None, dtype=str).to_numpy()
    for split in ("train", "valid", "test")
]
everything = TriplesFactory.from_labeled_triples(pd.concat(map(pd.DataFrame, tables)).to_numpy())
test = everything.map_triples(tables[2])


def build(name: str) -> Model:
    name, _, norm = name.partition(" L")
    options = {"embedding_dim": 200, **OPTIONS.get(name, {})}
    if name in ("TransE", "TransH", "TransR", "PairRE"):
        options["p" if name == "PairRE" else "scoring_fct_norm"] = int(norm or 2)
    return model_resolver.make(name, triples_factory=everything, random_seed=0, **options)


def ranking(model: Model) -> float:
    """At the best batch size, and without the time that an evaluation takes to start."""

    def seconds(facts: int, batch_size: int) -> float:
        start = time.perf_counter()
        RankBasedEvaluator(filtered=True).evaluate(
            model,
            test[:: len(test) // facts][:facts],
            batch_size=batch_size,
            additional_filter_triples=[everything.mapped_triples],
            use_tqdm=False,
        )
        return time.perf_counter() - start

    start_up = min(seconds(1, 1) for _ in range(3))
    trials = {size: seconds(32, size) for size in (1, 2, 8)}
    best = min(trials, key=trials.__getitem__)
    facts = int(min(max(32 * RANKING_SECONDS / max(trials[best] - start_up, 0.01), 32), 2000))
    return (facts - 1) / (seconds(facts, best) - start_up)


def training(model: Model) -> float:
    """The second of two epochs over two batches of facts."""
    few = everything.clone_and_exchange_triples(everything.mapped_triples[::128][:2048])
    loop = SLCWATrainingLoop(
        model=model,
        triples_factory=few,
        optimizer="adagrad",
        negative_sampler_kwargs={"num_negs_per_pos": 256},
        automatic_memory_optimization=False,
    )
    for epoch in (1, 2):
        start = time.perf_counter()
        loop.train(few, epoch, batch_size=1024, continue_training=epoch > 1, use_tqdm=False)
    return few.num_triples / (time.perf_counter() - start)


measure = {"ranking": ranking, "training": training}[task]
print(json.dumps({name: measure(build(name)) for name in names}))
