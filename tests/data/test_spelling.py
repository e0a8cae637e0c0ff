import warnings

import pytest

import kgkeras as kg
from kgkeras.errors import DataWarning, UnknownLabelError

PAIRS = [("Zürich", "Zu\u0308rich"), ("a b", "a\xa0b"), ("ab ", " ab"), ("ab", "a\u200bb")]


@pytest.mark.parametrize(("one", "other"), PAIRS)
def test_labels_that_look_the_same_stay_apart_and_are_named(one, other):
    with pytest.warns(DataWarning, match="1 pairs of labels differ only") as caught:
        graph = kg.read_triples([(one, "in", "x"), (other, "in", "x")])
    assert set(graph.entities) == {one, other, "x"}
    assert all(ascii(label) in str(caught[0].message) for label in (one, other))
    with pytest.raises(UnknownLabelError, match="The two differ only"):
        kg.read_triples([(one, "in", "x")]).entity_vocabulary.encode([other])


def test_letter_case_shows_in_the_summary_alone():
    with warnings.catch_warnings(action="error"):
        graph = kg.read_triples([("LYON", "in", "a\xa0b"), ("Lyon", "In", "Paris")])
    assert graph.summary().case_twins == [("LYON", "Lyon"), ("in", "In")]
    assert 'such as "LYON" and "Lyon"' in str(graph.summary())


def test_the_end_of_an_iri_suggests_the_whole():
    graph = kg.read_triples([("http://example.org/a/long/way#Hospital", "in", "x")])
    with pytest.raises(UnknownLabelError, match=r'mean "http.*#Hospital"'):
        graph.entity_vocabulary.encode(["Hospital"])
