"""What a model file may hold and do, and what it survives."""

import json
import shutil
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings

import kgkeras as kg
from kgkeras.errors import DataWarning
from tests.helpers import id_facts, rewrite, run_python

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.mark.parametrize("kind", ["links", "words", "tower", "without_facts"])
def test_each_kind_of_format_5_opens(kind):
    saved = json.loads((FIXTURES / "format_5.json").read_text())[kind]
    model = kg.load_model(FIXTURES / f"format_5_{kind}.keras")
    assert model.predict(saved["facts"]) == pytest.approx(saved["scores"], abs=1e-4)
    assert (len(model.knowledge.training), len(model.descriptions)) == tuple(saved["counts"])


@settings(max_examples=6)
@given(id_facts)
def test_any_graph_comes_back(tmp_path_factory, facts):
    facts = [(h, f'"\n{r}', f"é{t}" if t % 2 else t) for h, r, t in facts]
    model = kg.models.TransEPlus(facts, dim=2)
    model.save(path := tmp_path_factory.getbasetemp() / "any.keras")
    loaded = kg.load_model(path)
    assert loaded.embeddings().equals(model.embeddings())
    assert list(loaded.knowledge.graph(loaded.knowledge.training)) == facts


def test_a_model_without_its_facts_answers_and_says_what_it_cannot_do(trained, splits, tmp_path):
    model = trained.extend(list(splits.train)[:1])
    model.calibrate(splits.valid, context=True)
    with pytest.raises(ValueError, match="context=False"):
        model.save(tmp_path / "m.keras", include_facts=False)
    model.calibrate(splits.valid, context=False)
    model.save(tmp_path / "m.keras", include_facts=False)
    bare = kg.load_model(tmp_path / "m.keras")
    assert not len(bare.knowledge.training) + len(bare.knowledge.held_out)
    assert len(set(bare.knowledge.graph(bare.calibration.probe.triples)) & set(splits.valid)) < 9
    np.testing.assert_array_equal(bare.predict_proba(splits.test), model.predict_proba(splits.test))
    assert bare.rank(splits.test).equals(model.rank(splits.test))
    with pytest.warns(DataWarning, match="not hidden"):
        assert bare.top_k("e0", "next").equals(model.top_k("e0", "next", exclude_known=False))
    for method in (bare.rank, bare.fit, bare.extend, bare.calibrate, bare.discover):
        with pytest.raises(ValueError, match="saved without its facts"):
            method(list(splits.test))


def test_a_model_without_its_texts_gives_the_same_scores(tmp_path):
    model = kg.load_model(FIXTURES / "format_5_words.keras")
    model.save(path := tmp_path / "m.keras", include_facts=False)
    with zipfile.ZipFile(path) as archive:
        assert set(json.loads(archive.read("assets/texts.json"))) <= {"?", ""}
        assert not np.load(archive.open("assets/text_inputs.npy")).any()
    bare, facts = kg.load_model(path), model.knowledge.graph(model.knowledge.training)
    np.testing.assert_array_equal(bare.predict(facts), model.predict(facts))
    assert (bare.descriptions, bool(model.descriptions)) == ({}, True)


@pytest.mark.parametrize(
    "scorer",
    [
        {"module": "os", "class_name": "function", "config": "system"},
        {"module": "subprocess", "class_name": "run", "config": {"args": ["touch", "ran"]}},
        {"class_name": "__lambda__", "config": {"value": ["", None, None]}},
    ],
)
def test_loading_runs_no_code_and_writes_nothing_outside(tmp_path, monkeypatch, scorer):
    def change(members):
        config = json.loads(members["config.json"])
        config["config"]["scorer"] = scorer
        members["config.json"] = json.dumps(config)
        members["../escaped"] = members[str(tmp_path / "absolute")] = b"x"

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    rewrite(path := shutil.copy(FIXTURES / "format_5_links.keras", tmp_path / "m.keras"), change)
    with pytest.raises(ValueError, match="cannot be loaded"):
        kg.load_model(path)
    assert list(tmp_path.iterdir()) == [path]


KILLER = """
import collections, json, os, signal, time, zipfile, numpy as np, kgkeras as kg
model = kg.models.TransEPlus([(i, 0, i + 1) for i in range(2000)], dim=500)
for _ in range(2):
    start = time.perf_counter()
    model.save("new.keras")
seconds, outcomes = time.perf_counter() - start, collections.Counter()
for moment in np.linspace(0, 1.5 * seconds, 50):
    with open("m.keras", "wb") as file:
        file.write(b"earlier")
    if not (child := os.fork()):
        model.save("m.keras")
        os._exit(0)
    time.sleep(moment)
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    is_earlier = open("m.keras", "rb").read() == b"earlier"
    outcomes["earlier" if is_earlier else zipfile.ZipFile("m.keras").testzip() or "new"] += 1
print(json.dumps([outcomes, sum(name.startswith(".saving") for name in os.listdir())]))
"""


def test_a_kill_at_fifty_moments_of_a_save_never_damages_the_file(tmp_path):
    done = run_python("-c", KILLER, cwd=tmp_path, KERAS_BACKEND="jax")
    assert done.returncode == 0, done.stderr
    outcomes, caught_writing = json.loads(done.stdout)
    assert outcomes.keys() <= {"earlier", "new"}
    assert caught_writing > 0
