import json
import sys
import warnings
from pathlib import Path

import keras
import numpy as np
import pytest
from keras import ops
from scipy.special import softmax

import kgkeras as kg
from kgkeras import layers
from kgkeras.errors import DataWarning
from kgkeras.models import text_defaults
from tests.helpers import complex_score, same_weights, transe
from tests.scorers import Direct
from tests.text import ANIMALS, COLOURS, word_model, zoo

FACTS, TEXTS = zoo()
NEW = {"a newcomer": "a wild blue owl", "zed": "very old green carp", "blank": ""}
QUESTIONS = [("a newcomer", "colour", "blue"), ("zed", "kind", "carp"), ("zed", "colour", "green")]
SMALL = {"word_dim": 16, "units": 16, "pool": 1}
pytestmark = pytest.mark.filterwarnings("ignore::kgkeras.errors.DataWarning")


class Strongest(layers.WordEncoder):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.dropout, self.dense = keras.layers.Dropout(0.1, seed=0), keras.layers.Dense(24)

    def encode(self, words, mask):
        return ops.max(ops.where(mask[..., None], self.dense(self.dropout(words)), -1.0), axis=1)


def trained(model, epochs=60):
    model.fit(FACTS, epochs=epochs, verbose=0)
    return model


@pytest.fixture(scope="module")
def experts():
    return trained(word_model(descriptions={**TEXTS, "n3": ""}))


@pytest.fixture(scope="module")
def tcran():
    encoder = layers.DescriptionEncoder(attention=True, **SMALL)
    return trained(kg.models.TCRAN(FACTS, {**TEXTS, "n3": ""}, 16, encoder=encoder), 100)


@pytest.fixture(scope="module", params=["experts", "tcran"])
def pair(request):
    """A trained model, and the same with three new entities."""
    model = request.getfixturevalue(request.param)
    return model, model.extend(descriptions=NEW)


def answers_new_entities(model):
    return (model.rank(QUESTIONS, candidates=COLOURS + ANIMALS)["tail_rank"] == 1).all()


def every_triple(model, relation):
    return [(h, relation, t) for h in model.entities for t in model.entities]


def test_a_new_entity_ranks_others_and_is_ranked(pair):
    model, extended = pair
    assert answers_new_entities(extended)
    found = extended.top_k(relation="colour", tail="blue", k=1)
    assert found["head"].tolist() == ["a newcomer"]
    assert np.isfinite(extended.embeddings(list(NEW)).to_numpy()).all()
    assert np.array_equal(extended.predict(FACTS), model.predict(FACTS))
    assert len(extended.entities) == len(model.entities) + 3
    assert extended.descriptions == {k: v for k, v in (model.descriptions | NEW).items() if v}


def test_an_entity_with_no_text_is_known_by_its_facts(pair):
    assert pair[0].top_k("n3", "colour", k=1, exclude_known=False)["tail"][0] == "yellow"


def test_ranks_and_answers_agree_with_scores(pair):
    model = pair[1]
    size = len(model.entities)
    table = model.predict(every_triple(model, "kind")).reshape(size, size)
    asked = [(head, "kind", model.entities[7 * i % size]) for i, head in enumerate(model.entities)]
    own = table[np.arange(size), 7 * np.arange(size) % size][:, None]
    expected = (table > own).sum(1) + ((table == own).sum(1) + 1) / 2
    assert model.rank(asked, filtered=False)["tail_rank"].tolist() == expected.tolist()
    best = model.top_k(model.entities, "kind", k=3, exclude_known=False)["score"]
    assert np.array_equal(best, -np.sort(-table)[:, :3].ravel())
    ids = model.knowledge.encode(asked)
    np.testing.assert_allclose(model(ids), own[:, 0], atol=1e-3)
    assert np.isnan(model(np.array([[size, 0, 0]]))).all()


def test_the_experts_follow_their_formula(experts):
    model = experts.extend(descriptions=NEW)
    fusion, encoder = model.fusion, model.encoder
    text = np.zeros((len(model.entities), 16))
    for label, words in model.descriptions.items():
        mean = np.asarray(encoder.word_table)[encoder.prepare([words])[0]].mean(0)
        mapped = mean / np.linalg.norm(mean) @ np.asarray(fusion.kernel) + np.asarray(fusion.bias)
        text[model.entity_ids(label)] = 3.9 * mapped
    text += fusion.entity_tables["own"].get_weights()[0]
    np.testing.assert_allclose(model.embeddings(), text, atol=1e-4)

    facts, old = model.entity_table.get_weights()[0], ~np.isin(model.entities, list(NEW))
    relations = [model.embeddings("colour", "relation", v).to_numpy() for v in ("facts", "text")]
    by_facts = complex_score(facts[:, None], relations[0], facts)
    level, loop = fusion.relation_tables["offsets"].get_weights()[0][0]
    by_text = complex_score(text[:, None], relations[1], text) + 3 * level
    by_text += 20 * loop * np.eye(len(text))
    weight = float(fusion.text_weight)
    expected = np.where(old[:, None] & old, (1 - weight) * by_facts + weight * by_text, by_text)
    found = model.predict(every_triple(model, "colour"))
    np.testing.assert_allclose(found, expected.ravel(), atol=1e-3)


def test_the_four_terms_and_the_attention_follow_their_formulas(tcran):
    model = tcran.extend(descriptions=NEW)
    fusion, encoder, relation = model.fusion, model.encoder, model.embeddings("kind", "relation")
    key = fusion.relation_tables["key"].get_weights()[0][2]

    def views(label):
        own = model.entity_table.get_weights()[0][model.entity_ids(label)[0]]
        if label not in model.descriptions:
            return own, own
        states = np.asarray(encoder(encoder.prepare([model.descriptions[label]]))[0])[0]
        states = states / np.linalg.norm(states, axis=1)[:, None]
        states = 3.9 * (states @ np.asarray(fusion.kernel) + np.asarray(fusion.bias))
        weights = softmax(states @ key)
        np.testing.assert_allclose(model.attention(label, "kind")["weight"], weights, atol=1e-4)
        return weights @ states if label in NEW else own, weights @ states

    weight = float(fusion.text_weight)
    shares = np.array([1 - weight, *[weight / 3] * 3])
    for head, tail in [("n5", "owl"), ("n3", "fox"), ("zed", "carp"), ("n12", "zed")]:
        terms = [transe(2)(h, relation.to_numpy()[0], t) for h in views(head) for t in views(tail)]
        assert model.predict([(head, "kind", tail)])[0] == pytest.approx(shares @ terms, abs=1e-3)


def test_attention_as_data_and_as_a_plot(tcran, experts, tmp_path):
    model = tcran.extend(descriptions={"$x^": "Red, $\\nothing$ " + "old " * 30 + "fox"})
    table = model.attention("$x^", ["colour", "kind"])
    assert list(table) == ["relation", "position", "word", "weight"]
    assert table["word"][:3].tolist() == ["red", ",", "$"]
    np.testing.assert_allclose(table.groupby("relation")["weight"].sum(), 1, atol=1e-5)
    assert not np.allclose(*table["weight"].to_numpy().reshape(2, -1), atol=1e-3)
    figure = kg.plots.attention(model, "$x^", ["colour", "kind"])
    figure.savefig(tmp_path / "attention.png")
    shown = np.hstack([axes.images[0].get_array() for axes in figure.axes if axes.images])
    assert np.array_equal(shown.ravel(), table["weight"])
    with pytest.raises(ValueError, match='"n3" has no text'):
        model.attention("n3", "kind")
    with pytest.raises(ValueError, match="no attention"):
        experts.attention("n1", "kind")


def test_texts_leave_the_model_of_facts_as_it_is(experts):
    alone = trained(kg.models.LinkPredictor(FACTS, dim=16))
    np.testing.assert_allclose(experts.embeddings(view="facts"), alone.embeddings(), atol=2e-2)


def test_validation_can_turn_the_texts_off():
    facts = kg.read_triples(
        [(f"e{i}", "mate", f"e{j}") for i in range(60) for j in range(i % 12, 60, 12)]
    )
    train, valid, _ = facts.split(0.2, 0)
    noise = dict.fromkeys(facts.entities, "same")
    model = kg.models.LinkPredictor(
        train, dim=16, epochs=30, descriptions=noise, encoder=layers.BagOfWordsEncoder()
    )
    model.fit(train, validation_data=valid, verbose=0)
    chosen = model.evaluate(valid, verbose=0)[0]
    for weight in (0.0, 0.1, 0.7):
        model.fusion.text_weight.assign(weight)
        assert model.evaluate(valid, verbose=0)[0] <= chosen


@pytest.mark.parametrize(
    ("scorer", "encoder", "options"),
    [
        (layers.TransHLayer, lambda: layers.DescriptionEncoder(True, **SMALL), {"shared": False}),
        (layers.RotatELayer, layers.ConvEncoder, {"fusion": "four_terms", "reciprocal": False}),
        (Direct, Strongest, {}),
    ],
)
def test_any_encoder_with_any_scorer(scorer, encoder, options):
    model = trained(word_model(encoder(), scorer=scorer(), negatives=16, **options), 150)
    assert answers_new_entities(model.extend(descriptions=NEW))


def test_dkrl_keeps_unit_vectors_and_learns():
    model = trained(kg.models.DKRL(FACTS, TEXTS, 16), 200)
    for view in ("facts", "text"):
        np.testing.assert_allclose(np.linalg.norm(model.embeddings(view=view), axis=1), 1, 1e-4)
    assert model.evaluate(FACTS, verbose=0)[0] > 0.5
    assert isinstance(kg.models.TCRNN(FACTS, TEXTS).encoder, layers.DescriptionEncoder)


def test_chinese_and_arabic_texts():
    words = dict(
        zip(COLOURS + ANIMALS, [*"红绿蓝黄白", "ثعلب", "بومة", "شبوط", "ضفدع"], strict=True)
    )

    def translated(texts):
        return {k: "".join(words.get(w, "的") for w in v.split()) for k, v in texts.items()}

    model = trained(word_model(descriptions=translated(TEXTS)))
    assert answers_new_entities(model.extend(descriptions=translated(NEW)))


def test_each_text_is_encoded_once(monkeypatch):
    model = word_model(layers.BagOfWordsEncoder(), text_facts=64)
    feed = model._prepare_step(model.default_sampler(FACTS))
    part = keras.tree.map_structure(np.asarray, feed.batch(3)["text"])
    rows = part["rows"][: part["entity_slots"].max() + 1]
    assert len(set(rows)) == len(rows)
    assert sum(map(len, part["inputs"])) == len(model.entities)

    model.predict(FACTS)
    calls, encode = [], model._store._encode
    monkeypatch.setattr(model._store, "_encode", lambda inputs: calls.append(1) or encode(inputs))
    before = model.predict(FACTS)
    assert not calls
    model.encoder.set_weights([w[::-1] for w in model.encoder.get_weights()])
    assert not np.allclose(model.predict(FACTS), before)
    model.predict(FACTS)
    assert len(calls) == 1


def test_buckets_hold_whole_texts():
    train, texts = kg.datasets.load("sample").train, kg.datasets.load_descriptions("sample")
    model = kg.models.LinkPredictor(
        train, dim=8, descriptions=texts, encoder=layers.BagOfWordsEncoder()
    )
    feed, cut, sizes = model._prepare_step(model.default_sampler(train)), [], []
    for step in range(10):
        part = keras.tree.map_structure(np.asarray, feed.batch(step)["text"])
        lengths = np.concatenate([np.count_nonzero(x, axis=1) for x in part["inputs"]])
        used = part["entity_slots"].max() + 1
        cut.append(np.mean((lengths < model._texts.lengths[part["rows"]])[:used]))
        sizes.append(sum(x.size for x in part["inputs"]) / len(lengths))
    assert np.mean(cut) < 0.02
    assert max(sizes) < 0.6 * model._texts.lengths.max()


def test_what_does_not_match_is_reported():
    with warnings.catch_warnings(record=True, action="always") as caught:
        word_model(descriptions={"n1": "red", "n2": " ", "N3": "blue"})
    missing, strangers = (str(w.message) for w in caught if w.category is DataWarning)
    assert missing.startswith("88 of 89 entities have no text")
    assert "1 of 3 texts are of no entity" in strangers
    assert 'Did you mean "n3"?' in strangers


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"descriptions": {"N1": "red"}}, 'No label.*"N1". Did you mean "n1"'),
        ({"descriptions": {"n1": ""}}, "text is empty"),
        ({"descriptions": None}, "`encoder` needs `descriptions`"),
        ({"fusion": "sum"}, "must be one of"),
        ({"text_weight": 1.5}, "from 0 to 1"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(ValueError, match=message):
        word_model(**options)


def test_extending_is_refused_where_it_cannot_work(experts, graph):
    with pytest.raises(ValueError, match='"n1" would have two texts'):
        experts.extend(descriptions={"n1": "something else"})
    with pytest.raises(ValueError, match="no texts"):
        kg.models.LinkPredictor(graph, dim=8).extend(descriptions=NEW)


def test_an_extended_model_trains_on_by_itself(experts):
    before, weights = experts.predict(FACTS), experts.get_weights()
    model = experts.extend(descriptions={**TEXTS, **NEW})
    model.fit([*FACTS, ("zed", "colour", "red")], epochs=20, verbose=0)
    assert int(model.optimizer.iterations) == 80
    assert model.evaluate(FACTS, verbose=0)[0] > 0.9
    assert np.array_equal(experts.predict(FACTS), before)
    assert all(map(np.array_equal, experts.get_weights(), weights))


def test_extending_by_nothing_new(pair):
    same = pair[0].extend(descriptions=pair[0].descriptions)
    assert same_weights(same, pair[0])


def test_a_stopped_run_resumes_with_any_sampler_and_optimizer(tmp_path):
    def run(model, **epochs):
        parts = [
            kg.sampling.HardNegativeSampler(FACTS, 16, 64),
            kg.sampling.RangeSampler(FACTS, 16, 64),
        ]
        model.fit(kg.sampling.MixtureSampler(parts), verbose=0, **epochs)
        return model

    model = word_model(text_facts=16, text_negatives=8)
    model.compile(keras.optimizers.Adam(0.03))
    run(model, epochs=20).save(tmp_path / "model.keras")
    loaded = kg.load_model(tmp_path / "model.keras")
    assert answers_new_entities(loaded.extend(descriptions=NEW))
    assert same_weights(run(model, epochs=2), run(loaded, epochs=2))


def test_probabilities_for_a_new_entity(experts):
    model = experts.extend(descriptions=NEW)
    model.calibrate([("a newcomer", "kind", "owl"), *QUESTIONS], context=False)
    true, false = model.predict_proba([("zed", "kind", "carp"), ("zed", "kind", "n1")])
    assert true > 0.5 > false


def test_one_file_holds_everything(tcran, tmp_path):
    tcran.save(tmp_path / "model.keras")
    loaded = keras.saving.load_model(tmp_path / "model.keras")
    assert same_weights(loaded, tcran)
    assert (loaded.descriptions, loaded.describe()) == (tcran.descriptions, tcran.describe())
    assert loaded.encoder.vocabulary == tcran.encoder.vocabulary
    assert all(map(np.array_equal, loaded.optimizer.variables, tcran.optimizer.variables))
    assert np.array_equal(loaded.predict(FACTS), tcran.predict(FACTS))


@pytest.mark.parametrize("fine_tune", [0, 1])
def test_a_pretrained_model_needs_no_folder_after_saving(bert, fine_tune, tmp_path, monkeypatch):
    encoder = layers.PretrainedEncoder(bert, fine_tune)
    model = word_model(encoder)
    before = encoder.get_weights()
    trained(model, 100)
    changed = [
        not np.array_equal(*pair) for pair in zip(before, encoder.get_weights(), strict=True)
    ]
    paths = [w.path for w, moved in zip(encoder.weights, changed, strict=True) if moved]
    assert len(paths) >= 12 * fine_tune
    assert all(fine_tune and "transformer_layer_1" in path for path in paths)

    model.save(tmp_path / "model.keras")
    monkeypatch.setattr("kgkeras.layers.text.hub.fetch", None)
    loaded = kg.load_model(tmp_path / "model.keras")
    assert str(bert.parent) not in json.dumps(loaded.get_config())
    scores = [m.extend(descriptions=NEW).predict(QUESTIONS + FACTS) for m in (model, loaded)]
    np.testing.assert_allclose(*scores, atol=1e-4)
    assert model.evaluate(FACTS, verbose=0)[0] > 0.9


def test_the_default_encoder_suits_the_language(monkeypatch):
    monkeypatch.setattr(text_defaults, "PretrainedEncoder", str)
    assert text_defaults._encoder_for(["Zürich, " + "a city " * 30]) == text_defaults.ENGLISH
    for text in ("北京是首都", "مدينة في مصر", "une ville située près du Rhône"):
        assert text_defaults._encoder_for(["", text]) == text_defaults.MULTILINGUAL


def test_loading_without_the_extra_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "keras_hub", None)
    with pytest.raises(ValueError, match=r'loaded: This needs keras_hub.*"kgkeras\[text\]"$'):
        kg.load_model(Path(__file__).parent / "fixtures/format_4_pretrained.keras")


@pytest.mark.parametrize("name", ["format_4_words", "format_4_pretrained", "format_5_pretrained"])
def test_files_of_every_format_open(name):
    path = Path(__file__).parent / "fixtures" / name
    saved = json.loads(path.with_suffix(".json").read_text())
    model = kg.load_model(path.with_suffix(".keras")).extend(descriptions=saved["texts"])
    np.testing.assert_allclose(model.predict(saved["facts"]), saved["scores"], atol=2e-2)
    assert int(model.optimizer.iterations) == saved["steps"]
