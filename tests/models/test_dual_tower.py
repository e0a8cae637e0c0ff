import json
from pathlib import Path

import keras
import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp, softmax
from scipy.stats import entropy

import kgkeras as kg
from kgkeras.errors import DataWarning
from kgkeras.models import DualTower
from tests.helpers import ring_facts, same_weights
from tests.text import zoo

FACTS, TEXTS = zoo()


def tower(facts=FACTS, texts=TEXTS, encoder=None, **options):
    encoder = encoder or kg.layers.BagOfWordsEncoder(word_dim=16)
    return DualTower(facts, texts, encoder=encoder, **{"dim": 16, **options})


@pytest.fixture(scope="module")
def parts():
    return kg.read_triples(FACTS).split(0.1, 0.1)


@pytest.fixture(scope="module")
def fitted(parts):
    model = tower(parts.train)
    model.fit(parts.train, epochs=80, verbose=0)
    return model


def test_texts_find_the_neighbours_that_structure_cannot(parts, fitted):
    alone = DualTower(parts.train, dim=16)
    alone.fit(parts.train, epochs=80, verbose=0)
    assert fitted.evaluate(parts.test, verbose=0)[1] < alone.evaluate(parts.test, verbose=0)[1] / 2
    assert np.allclose(np.linalg.norm(fitted.embeddings(), axis=1), 1, atol=1e-5)


@pytest.mark.parametrize("kl", [0.0, 3.0])
def test_the_loss_is_three_softmaxes_and_the_kl(kl):
    facts = [*FACTS[:40], (FACTS[0][0], "is", FACTS[0][0])]
    texts = {label: TEXTS[label] for label in kg.read_triples(facts).entities[2:]}
    with pytest.warns(DataWarning, match="no text"):
        model = tower(facts, texts, kl=kl)
    model.fit(facts, steps_per_epoch=1, verbose=0)
    rows, words = (model.embeddings(view=v).to_numpy(float) for v in ("facts", "text"))
    sampler = kg.sampling.UniformSampler(facts, len(rows), 8, mask_known=False)
    batch = sampler.batch(*divmod(1, len(sampler)))
    anchors, answers, drawn = batch["anchors"], batch["answers"], batch["negatives"][0]
    hidden = batch["known"] | (anchors[:, None] == drawn)

    def rivals(queries, others):
        return np.where(hidden, -np.inf, queries[anchors] @ others[drawn].T)

    def surprise(queries, others):
        own = (queries[anchors] * others[answers]).sum(axis=1)
        return logsumexp(12 * np.column_stack([own, rivals(queries, others)]), axis=1) - 12 * own

    p, q = (softmax(6 * rivals(v, v), axis=1) for v in (rows, words))
    each = surprise(rows, rows) + surprise(words, words) + surprise(words, rows)
    each += kl * (entropy(p, q, axis=1) + entropy(q, p, axis=1))
    loss = model.fit(sampler, steps_per_epoch=1, verbose=0).history["loss"][0]
    assert loss == pytest.approx(np.mean(each * (anchors != answers)), rel=1e-4)


def test_the_start_spreads_along_the_fitted_facts_only_and_once():
    chains = [(f"{name}{i}", "next", f"{name}{i + 1}") for name in "ab" for i in range(4)]
    model = DualTower([*chains, ("a0", "next", "b0")])
    model.compile(kg.optimizers.Adagrad(0.0))
    model.fit(chains, epochs=1, verbose=0)
    assert list(model.similar("a0", 4)["neighbor"]) == ["a1", "a2", "a3", "a4"]
    before = model.embeddings()
    assert abs(before.loc["a0"] @ before.loc["b0"]) < 0.3
    model.fit(chains, epochs=1, verbose=0)
    pd.testing.assert_frame_equal(model.embeddings(), before)


@pytest.mark.filterwarnings("error:Training facts link all pairs")
def test_a_validation_split_is_held_out():
    history = DualTower(FACTS, dim=8).fit(FACTS, validation_split=0.1, epochs=1, verbose=0).history
    assert history["val_mr"][0] > 10


@pytest.mark.parametrize("filtered", [True, False])
def test_the_metrics_are_a_count_over_held_out_pairs(filtered):
    train, valid, test = kg.read_triples([*ring_facts(), ("e1", "next", "e1")]).split(0.2, 0.3)
    model = DualTower(train, dim=8)
    cosines = model.embeddings().astype(float) @ model.embeddings().astype(float).T

    def pairs(*graphs):
        return {pair for g in graphs for h, _, t in g if h != t for pair in [(h, t), (t, h)]}

    known, ranks = pairs(train, valid, test) if filtered else set(), []
    for a, b in pairs(test) - pairs(train):
        rivals = [c for c in model.entities if c not in (a, b) and (a, c) not in known]
        ranks.append(1 + (cosines.loc[a, rivals] > cosines.loc[a, b]).sum())
    ranks = np.array(ranks)
    with pytest.warns(DataWarning, match="left out, as a training fact links them"):
        found = model.evaluate(test, k=[3, 20], filtered=filtered, return_dict=True, verbose=0)
    assert list(found) == ["mrr", "mr", "recall_at_3", "recall_at_20"]
    wanted = np.mean([1 / ranks, ranks, ranks <= 3, ranks <= 20], axis=1)
    assert np.allclose(list(found.values()), wanted)


def test_relations_and_directions_do_not_matter(parts, fitted):
    turned = [(t, "unheard of", h) for h, _, t in parts.test]
    assert fitted.evaluate(turned, verbose=0) == fitted.evaluate(parts.test, verbose=0)
    assert np.allclose(fitted.predict(turned), fitted.predict(parts.test))
    first = fitted.similar("n1", 1).iloc[0]
    assert fitted.predict([("n1", "r", first["neighbor"])]) == pytest.approx(first["score"])


def test_fit_validates_and_chooses_the_weight_of_the_texts(parts):
    model = tower(parts.train, epochs=20)
    history = model.fit(parts.train, validation_data=parts.valid, verbose=0).history
    assert {f"val_{name}" for name in model.metrics_names} == history.keys() - {"loss"}
    assert "Dual tower, width 16, texts by BagOfWordsEncoder with KL" in model.describe()


def test_a_new_entity_and_free_text(fitted):
    more = fitted.extend(descriptions={"Hedwig": "a quiet white owl"})
    assert np.allclose(more.embeddings(fitted.entities), fitted.embeddings(), atol=1e-6)
    found = more.similar("Hedwig", 2, candidates=["white", "red", "owl", "fox"])
    assert set(found["neighbor"]) == {"white", "owl"}
    by_text = fitted.similar(text=["a quiet white owl"], k=5)
    assert np.allclose(by_text["score"], more.similar("Hedwig", 5)["score"], atol=1e-5)
    with pytest.raises(ValueError, match="must have words"):
        fitted.similar(text=" ")
    with pytest.warns(DataWarning, match="mean nothing"), pytest.warns(DataWarning, match="empty"):
        fitted.extend(descriptions={"blank": ""}).similar("blank")


@pytest.mark.parametrize("kind", ["attention", "frozen", "fine-tuned"])
def test_any_encoder_and_a_sampler_with_groups(kind, bert):
    if kind == "attention":
        encoder = kg.layers.DescriptionEncoder(attention=True, max_length=6)
    else:
        encoder = kg.layers.PretrainedEncoder(bert, fine_tune=int(kind == "fine-tuned"))
    model = tower(encoder=encoder)
    sampler = kg.sampling.UniformSampler(FACTS, 8, 32, shared=kind != "frozen")
    losses = model.fit(sampler, epochs=8, verbose=0).history["loss"]
    assert losses[-1] < losses[0]
    assert len(model.similar(text="red fox")) == 10


def test_it_is_a_layer_that_gives_vectors(fitted):
    vectors = np.asarray(fitted(np.array([[3, 500]], "int32")))
    assert np.allclose(vectors[0, 0], fitted.embeddings(fitted.entities[3]), atol=1e-5)
    assert np.isnan(vectors[0, 1]).all()


def test_it_starts_from_a_copy_of_a_predictor(trained):
    facts = [*ring_facts(), ("a newcomer", "next", "e0")]
    before = trained.embeddings()
    with pytest.warns(DataWarning, match="not trained on 1 entities"):
        model = DualTower(facts, start_from=trained)
    units = before.div(np.linalg.norm(before, axis=1), axis=0)
    assert np.allclose(model.embeddings(trained.entities), units, atol=1e-5)
    model.fit(facts, epochs=2, verbose=0)
    pd.testing.assert_frame_equal(trained.embeddings(), before)


def test_beside_a_predictor_both_learn(splits, trained, tmp_path):
    links = kg.models.LinkPredictor(splits.train, dim=32)
    model = DualTower(splits.train, beside=links)
    model.fit(splits.train, epochs=60, verbose=0)
    assert model.entity_table is links.entity_table
    alone, beside = (m.evaluate(splits.test, verbose=0)[0] for m in (trained, links))
    assert beside > 0.9 * alone
    assert not same_weights(links, trained)
    model.save(tmp_path / "m.keras")
    loaded = kg.load_model(tmp_path / "m.keras")
    for each in (model, loaded):
        each.fit(splits.train, epochs=1, verbose=0)
    assert same_weights(model, loaded)


def test_it_saves_and_trains_on(parts, fitted, tmp_path):
    fitted.save(tmp_path / "m.keras")
    loaded = keras.saving.load_model(tmp_path / "m.keras")
    pd.testing.assert_frame_equal(loaded.similar(text="owl"), fitted.similar(text="owl"))
    assert loaded.evaluate(parts.test, verbose=0) == fitted.evaluate(parts.test, verbose=0)
    assert loaded.describe() == fitted.describe()
    loaded.fit(parts.train, epochs=1, verbose=0)
    assert not same_weights(loaded, fitted)


def test_a_tower_of_format_4_opens():
    path = Path(__file__).parent / "fixtures/format_4_tower.keras"
    found = kg.load_model(path).similar(text="a red fox", k=3)
    wanted = json.loads(path.with_suffix(".json").read_text())
    assert list(found["neighbor"]) == wanted["neighbor"]
    assert np.allclose(found["score"], wanted["score"], atol=1e-5)


def test_wrong_arguments(trained, fitted):
    for options, message in [
        ({"kl": -1}, "`kl` must"),
        ({"n3": 0.1}, "a setting of a link predictor"),
        ({"encoder": kg.layers.BagOfWordsEncoder()}, "needs `descriptions`"),
        ({"start_from": trained, "dim": 8}, "width of 32"),
        ({"start_from": trained}, "none of the graph's entities"),
        ({"beside": trained}, "Unknown entity"),
        ({"beside": fitted}, "must be a LinkPredictor"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            DualTower(FACTS, **options)
    with pytest.raises(ValueError, match="no vectors for relations"):
        fitted.embeddings(kind="relation")
