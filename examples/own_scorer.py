"""Trains a scorer of your own beside a built-in one, then saves and loads it.

python examples/own_scorer.py [facts.csv]
"""

import sys
import tempfile
from pathlib import Path

import keras
from keras import ops

import kgkeras as kg
from kgkeras.backend import Tensor


@keras.saving.register_keras_serializable()
class Gated(kg.layers.ScoringLayer):
    """A relation is 16 numbers, from which shared weights make a gate and a shift."""

    metric = "dot"

    def relation_width(self, dim: int) -> int:
        return 16

    def build(self, shapes: list[tuple]) -> None:
        (_, dim), (_, width), _ = shapes
        start = keras.initializers.RandomNormal(stddev=1.0, seed=0)
        self.widen = self.add_weight((width, 2 * dim), start)

    def query(self, head: Tensor, relation: Tensor) -> Tensor:
        gate, shift = ops.split(ops.matmul(relation, self.widen), 2, axis=-1)
        return head * ops.tanh(gate) + 0.01 * shift


train, valid, _ = (
    kg.read_triples(sys.argv[1]).split() if sys.argv[1:] else kg.datasets.load("sample")
)

mrr = {}
for scorer in (kg.layers.DistMultLayer(), Gated()):
    model = kg.models.LinkPredictor(train, scorer, dim=128)
    model.fit(train, verbose=0)
    mrr[type(scorer).__name__] = model.evaluate(valid, return_dict=True, verbose=0)["mrr"]
    print(f"validation MRR {mrr[type(scorer).__name__]:.3f}: {model.describe()}")

with tempfile.TemporaryDirectory() as folder:
    model.save(Path(folder, "gated.keras"))
    loaded = keras.saving.load_model(Path(folder, "gated.keras"))
head, relation, _ = next(iter(valid))
print(loaded.top_k(head=head, relation=relation, k=5))
