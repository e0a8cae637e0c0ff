"""Prints PyKEEN's filtered ranking speed in facts a second, at its best batch size."""

import json
import sys
import time

import pandas as pd
from pykeen.evaluation import RankBasedEvaluator
from pykeen.models import TransE
from pykeen.triples import TriplesFactory

folder, norm = sys.argv[1], int(sys.argv[2])
tables = [
    pd.read_csv(f"{folder}/{split}.tsv.gz", sep="\t", header=None, dtype=str).to_numpy()
    for split in ("train", "valid", "test")
]
everything = TriplesFactory.from_labeled_triples(pd.concat(map(pd.DataFrame, tables)).to_numpy())
test = everything.map_triples(tables[2])
model = TransE(triples_factory=everything, embedding_dim=200, scoring_fct_norm=norm, random_seed=0)


def rate(facts: int, batch_size: int) -> float:
    chosen = test[:: len(test) // facts][:facts]
    start = time.perf_counter()
    RankBasedEvaluator(filtered=True).evaluate(
        model,
        chosen,
        batch_size=batch_size,
        additional_filter_triples=[everything.mapped_triples],
        use_tqdm=False,
    )
    return facts / (time.perf_counter() - start)


best = max((1, 2, 4, 32), key=lambda batch_size: rate(128, batch_size))
print(json.dumps(rate(1000, best)))
