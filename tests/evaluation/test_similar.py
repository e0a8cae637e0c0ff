import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kgkeras as kg
from kgkeras.evaluation import neighbors
from tests.text import word_model


def with_vectors(vectors):
    count = len(vectors)
    facts = np.stack([np.arange(count), np.zeros(count, int), np.roll(np.arange(count), 1)], axis=1)
    model = kg.models.DualTower(facts, dim=vectors.shape[1])
    model.entity_table.set_weights([vectors])
    return model


@pytest.fixture(scope="module")
def model():
    rng = np.random.default_rng(0)
    return with_vectors(rng.normal(size=(3001, 7)) * rng.uniform(0.1, 10, (3001, 1)))


def brute_force(table, label, k, candidates=None):
    units = table.astype(float).div(np.linalg.norm(table, axis=1), axis=0)
    scores = units @ units.loc[label]
    scores = scores if candidates is None else scores.loc[sorted(set(candidates))]
    return scores.drop(label, errors="ignore").nlargest(k)


@settings(max_examples=20)
@given(
    st.lists(st.integers(0, 3000), min_size=1, max_size=6),
    st.sampled_from([1, 10, 400, 5000]),
    st.none() | st.lists(st.integers(0, 3000), min_size=1, max_size=30),
)
def test_exact_search_is_brute_force(model, labels, k, candidates):
    found, table = model.similar(labels, k, candidates), model.embeddings()
    wanted = [brute_force(table, label, k, candidates) for label in labels]
    assert list(found) == ["entity", "neighbor", "score", "rank"]
    assert list(found["entity"]) == list(np.repeat(labels, list(map(len, wanted))))
    assert list(found["rank"]) == [i + 1 for scores in wanted for i in range(len(scores))]
    assert np.allclose(found["score"], np.concatenate(wanted), atol=1e-5)
    cosines = table.loc[found["entity"]].to_numpy() * table.loc[found["neighbor"]].to_numpy()
    assert np.allclose(found["score"], cosines.sum(axis=1), atol=1e-5)
    assert not (found["entity"] == found["neighbor"]).any()


def test_many_blocks_and_tiles(model, monkeypatch):
    monkeypatch.setattr(neighbors, "_WIDEST_TILE", 512)
    found, table = model.similar(model.entities, 3), model.embeddings()
    cosines = table.to_numpy() @ table.to_numpy().T - 3 * np.eye(len(table))
    assert np.allclose(found["score"], np.sort(cosines)[:, :-4:-1].ravel(), atol=1e-5)


def test_twins_are_neighbours_and_a_query_is_not():
    found = with_vectors(np.ones((40, 3))).similar([0, 7], k=100)
    assert len(found) == 2 * 39
    assert not (found["entity"] == found["neighbor"]).any()
    assert found["score"].between(0.999, 1).all()


def test_a_link_predictor_has_neighbours_that_follow_its_weights(splits):
    model = kg.models.LinkPredictor(splits.train, dim=8)
    for _ in range(2):
        wanted = brute_force(model.embeddings(), "e3", 5)
        assert list(model.similar("e3", 5)["neighbor"]) == list(wanted.index)
        model.fit(splits.train, epochs=2, verbose=0)
    assert model.similar([]).empty
    assert model.similar("e3", candidates="e3").empty


def test_free_text_is_as_a_new_entity_with_that_text():
    model = word_model()
    more = model.extend(descriptions={"new": "a red fox"})
    found = model.similar(text="a red fox", k=4)
    assert set(found["entity"]) == {"a red fox"}
    assert np.allclose(found["score"], more.similar("new", 4)["score"], atol=1e-5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"entity": "E3"}, 'Did you mean "e3"'),
        ({"entity": "e3", "candidates": ["e1", "e2x"]}, 'Did you mean "e2"'),
        ({"entity": "e3", "candidates": []}, "empty"),
        ({"entity": "e3", "k": 0}, "`k` must"),
        ({"entity": "e3", "view": "text"}, "no texts"),
        ({"text": "a ring"}, "no texts"),
        ({}, "either"),
    ],
)
def test_wrong_arguments(trained, arguments, message):
    with pytest.raises(ValueError, match=message):
        trained.similar(**arguments)


def test_vectors_that_are_not_finite_are_refused():
    vectors = np.random.default_rng(0).normal(size=(3001, 7))
    vectors[1234, 2] = np.nan
    with pytest.raises(kg.errors.NotFiniteError):
        with_vectors(vectors).similar(5)


def test_the_approximate_index(monkeypatch):
    rng = np.random.default_rng(0)
    model = with_vectors(rng.normal(size=(6000, 5)) @ rng.normal(size=(5, 15)))
    monkeypatch.setattr(neighbors, "_LEAST_FOR_AN_INDEX", 5000)
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "faiss", None)
        with pytest.raises(ImportError, match=r"kgkeras\[search\]"):
            model.similar(0, approximate=True)
    for _ in range(2):
        exact, found = (model.similar(range(500), approximate=a) for a in (False, True))
        both = exact.merge(found, on=["entity", "neighbor"])
        assert 0.95 <= len(both) / len(exact) < 1
        assert len(found) == len(exact)
        assert np.allclose(both["score_x"], both["score_y"])
        model.entity_table.set_weights([rng.permutation(model.entity_table.get_weights()[0])])
