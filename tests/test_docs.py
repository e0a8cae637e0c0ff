import re
import runpy
import warnings

import keras
import numpy as np
import pytest

import kgkeras as kg
from tests.helpers import ROOT, ring_facts
from tests.text import zoo

PAGES = "tutorial discover plots scorers samplers classification recommender scale"


@pytest.mark.parametrize("page", ["README.md", *(f"docs/{name}.md" for name in PAGES.split())])
def test_the_code_on_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len(model_of(page).top_k(head="Lyon", relation="part_of")) == 10


def model_of(page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    names = {"__name__": "page"}
    keras.config.set_max_epochs(2)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Limiting epochs")
            exec("\n".join(blocks), names)
    finally:
        keras.config.set_max_epochs(None)
    return names["model"]


@pytest.fixture
def few_texts(minilm, monkeypatch):
    """Of the entities that the pages name and a tenth of the others, as encoding all takes long."""
    texts = kg.datasets.load_descriptions("sample")
    some = {label: texts[label] for label in [*list(texts)[::10], "Paris", "Wales"]}
    monkeypatch.setattr(kg.datasets, "load_descriptions", lambda name: some)


def test_the_page_on_similar_entities_runs(few_texts, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len(model_of("docs/similar.md").similar("Lyon")) == 10
    assert (tmp_path / "vectors.parquet").stat().st_size


def test_the_page_on_descriptions_runs(few_texts, tmp_path, monkeypatch):
    test_the_code_on_a_page_runs("docs/descriptions.md", tmp_path, monkeypatch)
    assert (tmp_path / "attention.png").stat().st_size


def test_the_example_of_encoders(minilm, tmp_path):
    facts, texts = zoo()
    for name, part in kg.read_triples(facts).split(0, 0.1)._asdict().items():
        if len(part):
            part.to_frame().to_csv(tmp_path / f"{name}.csv", index=False)
    (tmp_path / "descriptions.tsv").write_text("\n".join(map("\t".join, texts.items())))
    example = runpy.run_path(str(ROOT / "examples/swap_encoders.py"))
    for name in [name for name in example["ENCODERS"] if name != "our own"]:
        assert isinstance(example["ENCODERS"].pop(name)(), kg.layers.TextEncoder)
    table = example["main"](str(tmp_path), "60")
    assert table["MRR"]["our own"] > table["MRR"]["no text"]
    assert table["MRR of new entities"]["our own"] > 0.5


def test_the_recommender_learns_tastes(tmp_path):
    rng = np.random.default_rng(0)
    plays = [(u, 4 * a + u % 4) for u in range(200) for a in rng.choice(30, 8, replace=False)]
    files = {
        "item_index2entity_id.txt": [(a, 1000 + a) for a in range(120)],
        "kg.txt": [(1000 + a, "genre", a % 4) for a in range(120)],
        "user_artists.dat": [("userID", "artistID"), *plays],
    }
    for name, rows in files.items():
        (tmp_path / name).write_text("\n".join("\t".join(map(str, row)) for row in rows))
    table = runpy.run_path(str(ROOT / "examples/recommender.py"))["main"](str(tmp_path), "1")
    auc = table["AUC", "mean"]
    assert auc["most played"] < 0.6 < 0.75 < auc.drop("most played").min()


def test_the_example(tmp_path, monkeypatch, capsys):
    best = run_example("missing_links.py", tmp_path, monkeypatch)["best"]
    assert (best["tail"] == best["held_out"]).mean() > 0.5
    assert "held_out" in capsys.readouterr().out


def run_example(name, tmp_path, monkeypatch, *arguments):
    (tmp_path / "facts.csv").write_text("\n".join(map(",".join, ring_facts())))
    monkeypatch.setattr("sys.argv", [name, str(tmp_path / "facts.csv"), *arguments])
    return runpy.run_path(str(ROOT / "examples" / name))


def test_the_example_of_a_scorer(tmp_path, monkeypatch):
    found = run_example("own_scorer.py", tmp_path, monkeypatch)
    assert found["mrr"]["Gated"] > 0.5
    assert found["loaded"].embeddings(kind="relation").shape == (3, 16)


def test_keras_tuner_returns_the_model_of_its_best_trial(tmp_path, monkeypatch):
    pytest.importorskip("keras_tuner")
    found = run_example("tune.py", tmp_path, monkeypatch, "2")
    assert found["model"].evaluate(found["valid"], verbose=0)[0] == found["best"].score > 0.5


def test_the_transe_plus_experiment(splits, tmp_path):
    pytest.importorskip("matplotlib")
    for name, part in splits._asdict().items():
        part.to_frame().to_csv(tmp_path / f"{name}.csv", index=False)
    example = runpy.run_path(str(ROOT / "examples/transe_plus.py"))
    for name in [name for name in example["RUNS"] if name not in ("+ self_adversarial", "HolE")]:
        model, sampler = example["RUNS"].pop(name)(splits.train)
        assert model.entities == sampler.graph.entities
    table = example["main"](str(tmp_path), "0", str(tmp_path / "curves.svg"))
    assert list(table.index) == ["+ self_adversarial", "HolE"]
    assert table["mrr"].between(0.02, 1).all()
    assert "validation MRR" in (tmp_path / "curves.svg").read_text()
