import numpy as np
import pandas as pd
import pytest

import kgkeras as kg
from tests.helpers import ring_facts
from tests.text import word_model, zoo

# The new labels sort before, among and after the old ones, so every id moves.
NEW = [("a", "next", "e1"), ("e39", "next", "a"), ("e1x", "above", "a"), ("z", "next", "e1x")]


def model_of(scorer=None, **options):
    model = kg.models.LinkPredictor(ring_facts(), scorer, dim=8, **options)
    model.fit(ring_facts(), epochs=4, verbose=0)
    return model


@pytest.mark.parametrize("reciprocal", [True, False])
def test_old_scores_stay_and_new_vectors_start_at_their_neighbours(reciprocal):
    model = model_of(kg.layers.TransELayer(), reciprocal=reciprocal)
    more = model.extend(NEW)
    np.testing.assert_array_equal(more.predict(ring_facts()), model.predict(ring_facts()))
    assert "a" not in model.entities
    assert "a" not in set(more.top_k(head="e39", relation="next", k=50)["tail"])

    vectors, table = more.embeddings(), np.asarray(more.relation_table.embeddings)
    row = more.relation_ids("next")[0]
    back = table[row + 1] if reciprocal else -table[row]
    start = (vectors.loc["e39"] + table[row] + vectors.loc["e1"] + back) / 2
    wanted = [start, start, start + back]  # The new relation tells nothing yet.
    assert np.allclose(vectors.loc[["a", "e1x", "z"]], wanted, atol=1e-6)


def test_the_optimizer_s_state_moves_with_its_rows():
    model = model_of()
    model.compile("adam")
    model.fit(ring_facts(), epochs=1, verbose=0)
    more = model.extend(NEW)
    (old, new), rows = (m.optimizer._momentums[0].numpy() for m in (model, more)), more.entity_ids
    np.testing.assert_array_equal(new[rows(model.entities)], old)
    assert not new[rows(["a", "z"])].any()


def test_frozen_training_moves_only_the_new_even_after_saving(tmp_path):
    model = model_of()
    model.extend(NEW).save(tmp_path / "more.keras")
    more = kg.load_model(tmp_path / "more.keras")
    before = [more.embeddings(kind=kind) for kind in ("entity", "relation")]
    more.fit(NEW, epochs=30, freeze_old=True, verbose=0)
    after = [more.embeddings(kind=kind) for kind in ("entity", "relation")]
    moved = [list(a.index[(a != b).any(axis=1)]) for a, b in zip(before, after, strict=True)]
    assert moved == [["a", "e1x", "z"], ["above"]]
    assert more.top_k("e1x", "above", k=1, exclude_known=False)["tail"][0] == "a"
    more.fit(NEW, epochs=1, verbose=0)
    assert not np.array_equal(more.predict(ring_facts()), model.predict(ring_facts()))


def test_training_on_new_facts_rehearses_the_old_but_no_validation_fact():
    model, valid = kg.models.TransEPlus(ring_facts(), dim=4).extend(NEW), ring_facts()[:5]
    held_out = model.knowledge.align(kg.read_triples(valid))
    assert set(model._sampler_for(NEW[:3], None, held_out).graph) == {*ring_facts()[5:], *NEW[:3]}


def test_facts_and_texts_arrive_together():
    facts, model = zoo()[0], word_model(kg.layers.BagOfWordsEncoder(word_dim=8))
    new = [("Reynard", facts[0][1], facts[0][2]), ("mute", "a new one", "Reynard")]
    more = model.extend(new, {"Reynard": "a red fox"})
    more.fit(new, epochs=3, freeze_old=True, verbose=0)
    assert np.allclose(more.predict(facts), model.predict(facts), atol=1e-5)
    assert np.isfinite(more.predict(new)).all()


def test_a_tower_grows_too():
    model = kg.models.DualTower(ring_facts(), dim=8)
    model.fit(ring_facts(), epochs=2, verbose=0)
    more = model.extend([("twin", "like", "e7")])
    assert more.similar("twin", 1)["neighbor"][0] == "e7"
    pd.testing.assert_frame_equal(more.embeddings(model.entities), model.embeddings())


def test_wrong_uses(trained):
    with pytest.raises(ValueError, match="Give `triples`"):
        trained.extend()
    with pytest.raises(ValueError, match="has no texts"):
        trained.extend(descriptions={"a": "b"})
    for model in (trained, trained.extend([("e1", "next", "e9")])):
        with pytest.raises(ValueError, match="needs new entities"):
            model.fit(ring_facts(), freeze_old=True)
