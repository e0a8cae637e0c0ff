"""Carrying what a model has learnt over to one with more entities."""

import copy
from collections.abc import Mapping
from typing import TypeVar

import keras
import numpy as np

from kgkeras.data import Graph
from kgkeras.data.knowledge import Knowledge
from kgkeras.data.texts import Prepare, Texts
from kgkeras.data.vocabulary import Label, Vocabulary
from kgkeras.errors import report

Layer = TypeVar("Layer", bound=keras.Layer)


def with_descriptions(
    knowledge: Knowledge, texts: Texts, descriptions: Mapping[Label, str], prepare: Prepare
) -> tuple[Knowledge, Texts, np.ndarray]:
    """Returns the knowledge and texts with the new labels, and the new ids of the old ones."""
    entities = Vocabulary([*descriptions, *knowledge.entities.labels], "entity")
    places = entities.find(knowledge.entities.labels)
    known = np.full(len(entities), "", object)
    known[places] = texts.texts
    for i, (label, text) in zip(entities.find(descriptions), descriptions.items(), strict=True):
        if known[i] and text and known[i] != text:
            raise ValueError(
                f'"{label}" would have two texts: the model\'s "{known[i][:60]}" and '
                f'"{text[:60]}". Leave it out, or give the new entity another label.'
            )
        known[i] = known[i] or text
    blank = np.setdiff1d(np.flatnonzero(known == ""), places)
    if len(blank):
        report(
            f'{len(blank):,} new entities have an empty text, such as "{entities.labels[blank[0]]}"'
            ". The model knows nothing of them."
        )

    def moved(ids: np.ndarray) -> np.ndarray:
        return np.stack([places[ids[:, 0]], ids[:, 1], places[ids[:, 2]]], axis=1)

    facts, held_out = moved(knowledge.training), moved(knowledge.held_out)
    grown = Knowledge(Graph(facts, entities, knowledge.relations, [held_out]))
    return grown, texts.extended(list(known), places, prepare), places


def cloned(layer: Layer) -> Layer:
    """Returns a copy with weights of its own. Its class need not be registered."""
    classes = {type(part).__name__: type(part) for part in layer._flatten_layers()}
    with keras.saving.custom_object_scope(classes):
        return copy.deepcopy(layer)


def carry_over(old: list[keras.Variable], new: list[keras.Variable], places: np.ndarray) -> None:
    """Copies each variable. One that has grown has a row per entity, and keeps its new rows."""
    for source, target in zip(old, new, strict=True):
        if source is not target:
            value = source.numpy()
            if source.shape != target.shape:
                value, rows = target.numpy().copy(), value
                value[places] = rows
            target.assign(value)
