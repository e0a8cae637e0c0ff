"""Knowledge-graph embeddings for Keras 3."""

from kgkeras import (
    _quiet,  # noqa: F401
    calibration,
    classifiers,
    datasets,
    errors,
    layers,
    losses,
    models,
    optimizers,
    plots,
    sampling,
)
from kgkeras.backend.sharding import distribute
from kgkeras.data import Graph, Splits, read_descriptions, read_labelled, read_triples
from kgkeras.exports.tables import write_table
from kgkeras.models.storage import load_model

__version__ = "0.5.0"

__all__ = [
    "Graph",
    "Splits",
    "calibration",
    "classifiers",
    "datasets",
    "distribute",
    "errors",
    "layers",
    "load_model",
    "losses",
    "models",
    "optimizers",
    "plots",
    "read_descriptions",
    "read_labelled",
    "read_triples",
    "sampling",
    "write_table",
]
