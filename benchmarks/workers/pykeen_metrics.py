"""Prints PyKEEN's filtered metrics for the weights and splits that `parity.py` saved."""

import json
import sys

import numpy as np
import torch
from pykeen.evaluation import RankBasedEvaluator
from pykeen.models import model_resolver
from pykeen.triples import CoreTriplesFactory

NAMES = {
    "mrr": "inverse_harmonic_mean_rank",
    "mr": "arithmetic_mean_rank",
    **{f"hits_at_{k}": f"hits_at_{k}" for k in (1, 3, 10)},
}

name, saved = sys.argv[1], np.load(sys.argv[2])
train, valid, test = (torch.tensor(saved[split]).long() for split in ("train", "valid", "test"))
entities, relations, reciprocal = saved["entities"], saved["relations"], bool(saved["reciprocal"])
factory = CoreTriplesFactory(train, len(entities), len(relations) // (1 + reciprocal), reciprocal)
options = {"scoring_fct_norm": int(saved["norm"])} if name == "TransE" else {}
model = model_resolver.make(
    name, triples_factory=factory, embedding_dim=entities.shape[1], random_seed=0, **options
)
model.entity_representations[0]._embeddings.weight.data = torch.tensor(entities)
model.relation_representations[0]._embeddings.weight.data = torch.tensor(relations)

evaluator = RankBasedEvaluator(filtered=True, clear_on_finalize=False)
evaluator.evaluate(model, test, 64, additional_filter_triples=[train, valid], use_tqdm=False)
# Its ranks are float32, in which a mean rank of 100 has no sixth decimal.
for key, ranks in evaluator.ranks.items():
    evaluator.ranks[key] = [part.astype(np.float64) for part in ranks]
found = evaluator.finalize()
print(json.dumps({ours: found.get_metric(f"both.realistic.{n}") for ours, n in NAMES.items()}))
