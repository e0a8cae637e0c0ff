"""The choices for a `DualTower`. docs/similar.md gives the reasons."""

from dataclasses import replace
from typing import Any

import keras

from kgkeras.data import Graph
from kgkeras.data.statistics import Statistics
from kgkeras.data.triples import NO_TRIPLES
from kgkeras.errors import positive_int
from kgkeras.layers import TextEncoder
from kgkeras.layers.triple_scorer import TripleScorer
from kgkeras.losses import SampledSoftmax
from kgkeras.models import defaults, text_defaults
from kgkeras.models.habits import habits_of
from kgkeras.models.link_predictor import LinkPredictor
from kgkeras.models.settings import Settings
from kgkeras.models.stored import StoredModel

KL = 8.0
FIRST_SIZE = 0.3  # Of a number in the table. Against the rate, it says how soon the start fades.
_DIM, _RATE, _WEIGHT_BESIDE, _MOST_TEXT_WEIGHT = 128, 0.1, 0.01, 0.7
_VISITS, _STEPS, _LEAST_EPOCHS, _MOST_EPOCHS = 250, 6000, 5, 100
_SAMPLING = {"negatives", "batch_size", "shared", "mask_known", "degree_power"}
_OWN = {*_SAMPLING, "epochs", "text_weight", "text_facts", "text_negatives"}


def width(dim: int | None, start_from: Any, beside: Any) -> int:
    """Also checks the two models."""
    if not isinstance(start_from, StoredModel | None):
        raise TypeError(f"`start_from` must be a trained model. Received: {start_from!r}")
    if not isinstance(beside, LinkPredictor | None):
        raise TypeError(f"`beside` must be a LinkPredictor. Received: {beside!r}")
    if beside and (start_from or beside.encoder or not beside.compiled):
        raise ValueError(
            "`beside` must be compiled and have no texts of its own, and goes without `start_from`."
        )
    other = start_from or beside
    usual = other.entity_table.dim if other else _DIM
    dim = usual if dim is None else positive_int("dim", dim)
    if other and dim != usual:
        raise ValueError(
            f"The other model has a width of {usual}. Leave out `dim`. Received: {dim}"
        )
    return dim


def settings(beside: LinkPredictor | None, chosen: dict[str, Any]) -> Settings:
    if foreign := sorted(chosen.keys() - _OWN):
        raise ValueError(f"`{foreign[0]}` is a setting of a link predictor, not of a DualTower.")
    usual = Settings(FIRST_SIZE, negatives=256, degree_power=0.5, mask_known=False)
    return replace(beside.settings if beside else usual, **chosen)


def with_texts(settings: Settings, encoder: TextEncoder) -> Settings:
    facts, negatives = text_defaults.usual_share(encoder)
    return replace(
        settings,
        text_facts=settings.text_facts or facts,
        text_negatives=settings.text_negatives or negatives,
    )


def loss(has_texts: bool) -> keras.losses.Loss:
    return SampledSoftmax(12.0 if has_texts else 7.0)


def text_weight(graph: Graph, beside: bool) -> float:
    by_density = 1.5 / Statistics.of(graph.ids, NO_TRIPLES).density
    return _MOST_TEXT_WEIGHT if beside else round(min(by_density, _MOST_TEXT_WEIGHT), 2)


def rate(network: TripleScorer, beside: bool) -> float:
    return habits_of(network.scorer).at_width(network.entities.dim).rate if beside else _RATE


def beside_links(network: TripleScorer) -> tuple[float, float]:
    """Returns the weight of the tower's loss, and the length that a row has after one step."""
    return _WEIGHT_BESIDE, rate(network, True) * network.entities.dim**0.5


def optimizer(network: TripleScorer, beside: bool) -> keras.optimizers.Optimizer:
    table = network.entities
    kind = type(defaults.optimizer_for(network.scorer, table.dim, table.rows))
    return kind(rate(network, beside), anneal=True)


def epochs(density: float, steps: int) -> int:
    """Takes the facts per entity, and the steps of an epoch."""
    wanted = min(_VISITS / density, _STEPS / steps)
    return round(min(max(wanted, _LEAST_EPOCHS), _MOST_EPOCHS))
