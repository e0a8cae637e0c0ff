import numpy as np
import pandas as pd
import pytest

import kgkeras as kg
from kgkeras.errors import UnknownLabelError

FACTS = [("b", "likes", "a"), ("a", "likes_inverse", "c")]
NAMES = ["head", "relation", "tail"]


@pytest.mark.parametrize(
    "source",
    [
        FACTS,
        iter(FACTS),
        np.array(FACTS),
        np.array(FACTS, "S"),
        pd.DataFrame(FACTS),
        pd.DataFrame(FACTS, columns=["x", "y", "z"], index=[7, 7]),
        pd.DataFrame(FACTS, columns=NAMES).astype("category"),
        pd.DataFrame(FACTS, columns=NAMES).assign(note=None)[["note", "tail", "head", "relation"]],
        pd.DataFrame(FACTS, columns=["x", "Relation", "y"])[["x", "y", "Relation"]],
        [dict(zip(NAMES, fact, strict=True)) for fact in FACTS],
        kg.read_triples(FACTS),
    ],
)
def test_sources(source):
    graph = kg.read_triples(source)
    assert graph.to_frame().values.tolist() == list(map(list, FACTS))
    assert list(graph.to_frame()) == NAMES
    assert (graph.entities, graph.relations) == (["a", "b", "c"], ["likes", "likes_inverse"])


def test_integers_are_labels():
    graph = kg.read_triples(np.array([[5, 0, 900], [900, 0, 10_000_000]]))
    assert sorted(graph.entities) == [5, 900, 10_000_000]
    assert graph.to_frame()["tail"].dtype == np.int64


def test_a_label_is_known_by_its_text():
    frame = pd.DataFrame({"head": [1, 2], "relation": "r", "tail": ["2", "007"], "x": [7.0, 1.0]})
    assert len(kg.read_triples(frame).entities) == 3
    assert kg.read_triples(frame, columns=("head", "relation", "x")).entities == [1, 2, 7]


def test_large_integers_stay_exact():
    facts = [(2**62 + 1, "r", 0.5), (2**62 + 2, "r", 2**70)]
    assert list(kg.read_triples(facts)) == facts


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([], "no facts"),
        ([*FACTS, ("a", "b")], "row 3: expected 3 fields"),
        ([*FACTS, "abc"], "row 3: expected 3 fields"),
        ([*FACTS, ("a", None, "c")], "row 3: the relation is empty"),
        ([*FACTS, ("a", "r", "")], "row 3: the tail is empty"),
        (pd.DataFrame([[1, 2, np.nan]]), "row 1: the tail is empty"),
        (np.zeros((4, 2)), "expected 3 columns"),
        (np.zeros((4, 5)), "expected 3 columns"),
        (np.array([[1e17, 0, 1]]), "too large to be an exact id"),
        ([("a", "r", ("b", "c"))], "text or a number"),
    ],
)
def test_bad_input(source, message):
    with pytest.raises(ValueError, match=message):
        kg.read_triples(source)


@pytest.mark.parametrize("typed", ["paris", "Pariss", "PARIS "])
def test_an_unknown_label_gets_a_near_match(typed):
    vocabulary = kg.read_triples([("Paris", "in", "France")]).entity_vocabulary
    with pytest.raises(UnknownLabelError, match=f'"{typed}" in x, row 2. Did you mean "Paris"'):
        vocabulary.encode(["France", typed], "x")
