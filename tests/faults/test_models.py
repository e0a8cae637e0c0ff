"""Faults in splitting, training, ranking and saving. Each command is checked against Python."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

import kgkeras as kg
from kgkeras.errors import NotFiniteError, UnknownLabelError
from tests.helpers import run_python, write_facts

pytestmark = pytest.mark.filterwarnings("ignore::kgkeras.errors.DataWarning")

LINE = [(f"p{i}", "r", f"p{i + 1}") for i in range(9)]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def on_a_line(spacing, **splits):
    """Saves a folder, and a model whose score is minus the distance of p0, p1 and so on."""
    os.mkdir("set")
    for name, facts in {"train": LINE, **splits}.items():
        write_facts(f"set/{name}.csv", facts)
    data = kg.datasets.load("set")
    model = kg.models.TransEPlus(data.train, dim=1, norm=1)
    places = spacing * np.arange(len(model.entities))[:, None]
    model.set_weights([places, np.zeros((2, 1))])
    model.save("m.keras")
    return model, data.test


@pytest.mark.parametrize(
    ("spacing", "splits", "ranks"),
    [
        (0, {"test": [("p0", "r", "p5")]}, [5, 5]),  # Nine candidates tie.
        (1e-5, {"test": [("p0", "r", "p9")]}, [9, 9]),
        (1, {"train": LINE * 3, "test": [("p0", "r", "p0")] * 2}, [1, 1]),
        (1, {"valid": [("p0", "r", "p2"), ("p7", "r", "p9")], "test": [("p0", "r", "p9")]}, [8, 8]),
        (1, {"test": [("p0", "r", "unseen")]}, [11, 10]),
    ],
    ids=["constant", "fifth decimal", "repeats", "validation rival", "unseen entity"],
)
def test_ranks(run, spacing, splits, ranks):
    model, test = on_a_line(spacing, **splits)
    assert model.rank(test)[["head_rank", "tail_rank"]].to_numpy().tolist() == [ranks]
    found = run("evaluate", "m.keras", "set")
    assert (found["mr"], found["facts"]) == (np.mean(ranks), 1)


def test_a_separate_file_a_subset_and_an_unknown_label(run, refusal):
    model, _ = on_a_line(1)
    write_facts("test.csv", fact := [("p6", "r", "p9")])  # Its own ids would be 0 and 1.
    assert model.rank("test.csv")["tail_rank"][0] == 5.5
    assert run("evaluate", "m.keras", "test.csv")["mr"] == (5.5 + 3) / 2
    for subset in (["p0", "p5"], ["p0", "p5", "p9"]):
        assert model.rank(fact, candidates=subset)["tail_rank"][0] == 2

    write_facts("typo.csv", typo := [*fact, ("P6", "r", "p9")])
    with pytest.raises(UnknownLabelError, match=r'"P6".*row 2.*mean "p6"'):
        model.predict(typo)
    assert 'typo.csv, line 2. Did you mean "p6"' in refusal("predict", "m.keras", "typo.csv")


def test_nan_is_an_error(refusal):
    model, test = on_a_line(np.nan, test=[("p0", "r", "p5")])
    with pytest.raises(NotFiniteError):
        model.evaluate(test)
    assert "NaN" in refusal("evaluate", "m.keras", "set")


def test_scores_answers_and_ranks_agree_with_reciprocals(run, trained, splits):
    trained.save("m.keras")
    head, relation, tail = fact = next(iter(splits.test))
    write_facts("asked.csv", [fact, (head, relation, "?"), ("", relation, tail)])
    rows = run("predict", "m.keras", "asked.csv", "-k", 40, "--include-known")["answers"]
    whole, forward, backward = (r for r in rows if (r["head"], r["tail"]) == (head, tail))
    assert whole["score"] == forward["score"] == trained.predict([fact])[0]
    assert backward["score"] == trained.predict([fact], side="head")[0]
    ranks = trained.rank([fact], filtered=False)
    assert (backward["rank"], forward["rank"]) == (ranks["head_rank"][0], ranks["tail_rank"][0])
    assert {row["relation"] for row in rows} == {relation}


def test_a_star_cannot_be_split(refusal):
    write_facts("star.csv", [("hub", "has", str(i)) for i in range(5000)])
    with pytest.raises(ValueError, match="holds out 0"):
        kg.read_triples("star.csv").split()
    assert "holds out 0" in refusal("train", "star.csv")


@pytest.mark.parametrize("batch_size", [8, 1000], ids=["a last batch of one", "one large batch"])
def test_every_pair_is_linked_and_nothing_is_held_out(run, batch_size):
    write_facts("all.csv", facts := [(a, "r", b) for a in "abc" for b in "abc"])
    sampler = kg.sampling.UniformSampler(facts, batch_size=batch_size)
    assert sum(sampler[i]["real"].sum() for i in range(len(sampler))) == 9
    options = f"--model transeplus --dim 4 --epochs 2 --valid 0 --test 0 --batch-size {batch_size}"
    assert run("train", "all.csv", *options.split())["epoch"] == 2


def test_an_exact_translation_has_finite_gradients():
    model = kg.models.TransEPlus(LINE, dim=4, norm=2)
    model.set_weights([np.zeros_like(weights) for weights in model.get_weights()])
    model.fit(LINE, epochs=1, verbose=0)
    assert all(np.isfinite(weights).all() for weights in model.get_weights())


def test_another_process_and_locale_keep_the_split_and_the_labels(graph):
    facts = [(f"北京{h}", "في" + r, f"北京{t}") for h, r, t in graph]
    write_facts("facts.csv", reversed(facts))
    train = "train facts.csv --model transeplus --dim 4 --epochs 1"
    commands = [train, "export model.keras vectors.txt", "discover model.keras -k 1 --json"]
    program = f"from kgkeras_cli.main import main\nfor c in {commands}: assert not main(c.split())"
    done = run_python("-c", program, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert done.returncode == 0, done.stderr
    assert not any(noise in done.stderr for noise in ("oneDNN", "I0000", "E0000", "absl"))
    assert json.loads(done.stdout.splitlines()[-1])["answers"][0]["head"].startswith("北京")
    assert Path("vectors.txt").read_text("utf-8").splitlines()[1].startswith("北京e0 ")
    known = kg.load_model("model.keras").knowledge
    assert set(known.graph(known.training)) == set(kg.read_triples(facts).split().train)


def test_a_full_disk_leaves_the_earlier_model(trained, splits, refusal, monkeypatch):
    def full(*args, **kwargs):
        raise OSError("No space left on device")

    trained.save("m.keras")
    before = Path("m.keras").read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    assert "No space" in refusal("export", "m.keras", "copy.keras", "--without-facts")
    write_facts("valid.csv", splits.valid)
    assert "No space" in refusal("calibrate", "m.keras", "valid.csv")
    assert (Path("m.keras").read_bytes(), sorted(os.listdir())) == (
        before,
        ["m.keras", "valid.csv"],
    )
