import itertools

import numpy as np
import pytest

from kgkeras.evaluation import discovery

ROLES = ["head", "relation", "tail"]


def triples(frame):
    return list(frame[ROLES].itertuples(index=False, name=None))


def test_it_finds_the_held_out_facts_by_their_promise(trained, splits, monkeypatch):
    known, entities = set(splits.train), trained.entities
    every = list(itertools.product(entities, trained.relations, entities))
    is_known = np.reshape([fact in known for fact in every], (40, 3, 40))
    promise = np.ones(is_known.shape)
    for side, axis in (("tail", 2), ("head", 0)):
        scores = np.where(is_known, -np.inf, trained.predict(every, side=side).reshape(40, 3, 40))
        ranks = 1 + (-scores).argsort(axis).argsort(axis)
        promise *= np.sqrt((1 + is_known.sum(axis, keepdims=True)) / ranks)
    wanted = {
        f: p for f, p in zip(every, promise.flat, strict=True) if f not in known and f[0] != f[2]
    }

    monkeypatch.setattr(discovery, "_SHORTLIST", 400)
    found = trained.discover(30)
    assert found["promise"].tolist() == pytest.approx([wanted[fact] for fact in triples(found)])
    assert found["promise"].tolist() == pytest.approx(sorted(wanted.values())[::-1][:30])
    assert found["score"].tolist() == trained.predict(found[ROLES]).tolist()
    held_out = {*splits.valid, *splits.test}
    assert found["held_out"].tolist() == [fact in held_out for fact in triples(found)]
    assert found["held_out"].mean() > 0.8


def test_chosen_relations_and_more_than_there_are(trained, graph):
    found = trained.discover(5000, "next", exclude_held_out=True)
    assert len(found) == 40 * 39 - 40
    assert set(found["relation"]) == {"next"}
    assert not set(triples(found)) & set(graph)
    with pytest.raises(ValueError, match='mean "next"'):
        trained.discover(relations=["Next"])
