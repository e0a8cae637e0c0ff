"""Searches for a scorer and a penalty with KerasTuner (pip install keras-tuner).

python examples/tune.py [facts.csv [trials]]
"""

import sys
import tempfile

import keras
import keras_tuner

import kgkeras as kg

EPOCHS = 40

splits = kg.read_triples(sys.argv[1]).split() if sys.argv[1:] else kg.datasets.load("sample")
trials = int(sys.argv[2]) if sys.argv[2:] else 6
# These copies do not know the test facts, so that those have no say in the search.
train, valid = (graph.with_ids(graph.ids) for graph in splits[:2])


def build(hp: keras_tuner.HyperParameters) -> keras.Model:
    scorer = getattr(kg.layers, hp.Choice("scorer", ["ComplExLayer", "QuatELayer", "HolELayer"]))
    n3 = hp.Float("n3", 0.003, 0.3, sampling="log")
    return kg.models.LinkPredictor(train, scorer(), dim=128, n3=n3)


with tempfile.TemporaryDirectory() as folder:
    objective = keras_tuner.Objective("val_mrr", "max")
    tuner = keras_tuner.RandomSearch(build, objective, trials, seed=1, directory=folder)
    tuner.search(train, validation_data=valid, epochs=EPOCHS, verbose=0)
    (best,) = tuner.oracle.get_best_trials()
    (model,) = tuner.get_best_models()

print(f"Best: {best.hyperparameters.values}, validation MRR {best.score:.3f}")
print("Test:", model.evaluate(splits.test, return_dict=True, verbose=0))
