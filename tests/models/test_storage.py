import json
import zipfile
from pathlib import Path

import keras
import numpy as np
import pytest
from keras import ops

import kgkeras as kg
from tests.helpers import rewrite, run_python, same_weights

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def saved(trained, tmp_path):
    trained.save(tmp_path / "model.keras")
    return tmp_path / "model.keras"


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("compiled", [True, False])
def test_labels_scores_and_known_facts_come_back(trained, splits, saved, compiled):
    model = keras.saving.load_model(saved, compile=compiled)
    facts = list(splits.test)
    assert model.embeddings().equals(trained.embeddings())
    assert model.rank(facts).equals(trained.rank(splits.test))
    assert model.top_k("e0", "teammate").equals(trained.top_k("e0", "teammate"))
    assert np.isfinite(model.fit(splits.train, epochs=1, verbose=0).history["loss"][0])


@pytest.mark.parametrize("recipe", ["TransE", "TransEPlus"])
def test_training_goes_on_as_if_never_saved(graph, tmp_path, recipe):
    model = getattr(kg.models, recipe)(graph, dim=8, seed=3, initializer="glorot_uniform")
    model.compile(keras.optimizers.Adam(0.01))
    model.fit(graph, epochs=1, verbose=0)
    model.save(tmp_path / "model.keras")
    loaded = kg.load_model(tmp_path / "model.keras")
    for each in (model, loaded):
        each.fit(graph, epochs=2, verbose=0)
    assert same_weights(model, loaded)


@pytest.mark.parametrize("backend", ["tensorflow", "jax"])
def test_a_new_process_on_either_back_end(tmp_path, backend):
    pytest.importorskip(backend)
    facts = [("北京", "في", "Zürich"), (7, "في", "007"), ("007", "r", 0.5)]
    model = kg.models.TransEPlus(facts, dim=8)
    model.fit(facts, epochs=1, verbose=0)
    model.save(tmp_path / "model.keras")
    program = (
        "import json, keras, kgkeras; m = keras.saving.load_model('model.keras');"
        "print(json.dumps(m.top_k(m.entities, m.relations[1]).to_dict('list')));"
        "m.fit(m.knowledge.graph(m.knowledge.training), epochs=1, verbose=0)"
    )
    done = run_python(
        "-c", program, cwd=tmp_path, KERAS_BACKEND=backend, LC_ALL="C", PYTHONUTF8="0"
    )
    assert done.returncode == 0, done.stderr
    found, expected = json.loads(done.stdout), model.top_k(model.entities, "في").to_dict("list")
    assert found.pop("score") == pytest.approx(expected.pop("score"), abs=1e-5)
    assert found == expected


@pytest.mark.filterwarnings("ignore:.*training facts too")
@pytest.mark.parametrize("version", [1, 2, 3])
def test_every_format_opens_and_trains_on(version):
    model = kg.load_model(FIXTURES / f"format_{version}.keras")
    expected = json.loads((FIXTURES / f"format_{version}.json").read_text())
    assert model.predict(expected["facts"]) == pytest.approx(expected["scores"], abs=1e-5)
    assert model.rank(expected["facts"])["head_rank"].tolist() == expected["head_ranks"]
    if version >= 3:
        chances = model.predict_proba(expected["facts"])
        assert chances == pytest.approx(expected["probabilities"], abs=1e-3)
    assert int(model.optimizer.iterations) == expected["steps"]
    assert np.isfinite(model.fit(expected["facts"], epochs=1, verbose=0).history["loss"][0])


@keras.saving.register_keras_serializable("tests")
class Weighted(kg.layers.ScoringLayer):
    metric = "dot"

    def build(self, input_shape):
        self.scale = self.add_weight(input_shape[0][-1:], "ones")

    def query(self, head, relation):
        return ops.multiply(head * relation, self.scale)


def test_a_scorers_own_weights_train_and_save(graph, tmp_path):
    model = kg.models.LinkPredictor(graph, Weighted(), dim=8)
    model.fit(graph, epochs=2, verbose=0)
    model.save(tmp_path / "model.keras")
    assert (model.scorer.scale.numpy() != 1).all()
    np.testing.assert_array_equal(
        kg.load_model(tmp_path / "model.keras").predict(graph), model.predict(graph)
    )


def test_the_file_holds_no_pickle_and_no_label_in_its_config(saved):
    with zipfile.ZipFile(saved) as archive:
        names = "labels.json", "training.npy", "held_out.npy", "checksums.json"
        assets = {f"assets/{name}" for name in names}
        assert set(archive.namelist()) == {
            "config.json",
            "metadata.json",
            "model.weights.h5",
            *assets,
        }
        assert b"teammate" not in archive.read("config.json")
        assert np.load(archive.open("assets/training.npy"), allow_pickle=False).shape == (288, 3)


def test_a_failed_save_leaves_the_earlier_file(trained, saved, monkeypatch):
    def full_disk(*args, **kwargs):
        raise OSError("No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(np, "save", full_disk)
    with pytest.raises(OSError, match="No space"):
        trained.save(saved)
    assert (saved.read_bytes(), list(saved.parent.iterdir())) == (before, [saved])


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b[:9000] + b"xxxx" + b[9004:]]
)
def test_a_damaged_file_is_named(saved, damage):
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises(ValueError, match=r"model\.keras is damaged"):
        kg.load_model(saved)


@pytest.mark.parametrize(
    ("member", "old", "new", "message"),
    [
        ("config.json", b'"format_version": 5', b'"format_version": 6', "format 6.*Upgrade"),
        ("config.json", b'"seed": 0', b'"seed": 1', "config.json has the wrong checksum"),
        ("assets/labels.json", b'"e9"', b'"e9x"', "labels.json has the wrong checksum"),
        ("model.weights.h5", None, b"\0\0\0\0", "wrong checksum"),
    ],
)
@pytest.mark.parametrize("load", [kg.load_model, keras.saving.load_model])
def test_an_altered_file_is_refused(trained, saved, load, member, old, new, message):
    old = old or trained.get_weights()[0][3, :1].tobytes()
    rewrite(saved, lambda members: members.update({member: members[member].replace(old, new)}))
    with pytest.raises((ValueError, TypeError), match=message):
        load(saved)
