"""Carrying what a model has learnt over to one with more entities and relations."""

import copy
from collections.abc import Iterable, Mapping
from typing import TypeVar

import keras
import numpy as np

from kgkeras.backend import pieces
from kgkeras.data import Graph
from kgkeras.data.knowledge import Knowledge
from kgkeras.data.texts import Prepare, Texts
from kgkeras.data.triples import union
from kgkeras.data.vocabulary import Label, Vocabulary
from kgkeras.errors import report
from kgkeras.models.trainable import TrainableModel
from kgkeras.training.step import optimized_variables, per_table

Layer = TypeVar("Layer", bound=keras.Layer)


def grown(
    old: Knowledge, graph: Graph | None, labels: Iterable[Label]
) -> tuple[Knowledge, tuple[np.ndarray, np.ndarray]]:
    """Returns the knowledge with more facts and entities, and the old labels' new ids."""
    more = (graph.entities, graph.relations) if graph else ([], [])
    entities = Vocabulary([*labels, *more[0], *old.entities.labels], "entity")
    relations = Vocabulary([*more[1], *old.relations.labels], "relation")
    places = entities.find(old.entities.labels), relations.find(old.relations.labels)

    def moved(ids: np.ndarray) -> np.ndarray:
        return np.stack([places[i % 2][ids[:, i]] for i in range(3)], axis=1)

    knowledge = Knowledge(Graph(moved(old.training), entities, relations, [moved(old.held_out)]))
    seen = knowledge.mentioned()
    knowledge.newcomers = ~seen[0], ~seen[1]
    if graph:
        aligned = knowledge.align(graph)
        knowledge.add_training(aligned)
        knowledge.held_out = union(knowledge.held_out, *aligned.siblings)
    return knowledge, places


def more_texts(
    texts: Texts,
    knowledge: Knowledge,
    places: np.ndarray,
    descriptions: Mapping[Label, str],
    prepare: Prepare,
) -> Texts:
    """Takes the grown knowledge, and the places that the old entities have in it."""
    entities = knowledge.entities
    known = np.full(len(entities), "", object)
    known[places] = texts.texts
    for i, (label, text) in zip(entities.find(descriptions), descriptions.items(), strict=True):
        if known[i] and text and known[i] != text:
            raise ValueError(
                f'"{label}" would have two texts: the model\'s "{known[i][:60]}" and '
                f'"{text[:60]}". Leave it out, or give the new entity another label.'
            )
        known[i] = known[i] or text
    blank = np.setdiff1d(
        np.flatnonzero((known == "") & (knowledge.training_degrees() == 0)), places
    )
    if len(blank):
        report(
            f'{len(blank):,} new entities have an empty text, such as "{entities.labels[blank[0]]}"'
            ". The model knows nothing of them."
        )
    return texts.extended(list(known), places, prepare)


def cloned(layer: Layer) -> Layer:
    """Returns a copy with weights of its own. Its class need not be registered."""
    classes = {type(part).__name__: type(part) for part in layer._flatten_layers()}
    with keras.saving.custom_object_scope(classes):
        return copy.deepcopy(layer)


def carry_over(
    old: TrainableModel, new: TrainableModel, entities: np.ndarray, relations: np.ndarray
) -> None:
    """Copies the weights and the optimizer's state. New rows keep their first values."""
    if old.network.reciprocal:
        relations = (2 * relations[:, None] + [0, 1]).ravel()
    tables, _ = optimized_variables(old.network, old.fusion)
    rows = per_table(old.fusion, entities, relations, entities)
    places = dict(zip(map(id, tables), rows, strict=True))
    pairs = list(zip(old.weights, new.weights, strict=True))
    if old.compiled:
        slots = old.optimizer.variables
        places |= {id(slot): rows[slot.table] for slot in slots if hasattr(slot, "table")}
        pairs += zip(slots, new.optimizer.variables, strict=True)
    for source, target in pairs:
        if source is not target:
            pieces.write(target, pieces.read(source), places.get(id(source)))
