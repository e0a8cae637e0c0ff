import json
from pathlib import Path

import pytest

import kgkeras as kg
from kgkeras_cli.main import main
from tests.helpers import ring_facts, run_python, same_weights, write_facts

QUICK = ["--dim", "16", "--epochs", "12"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, trained):
    monkeypatch.chdir(tmp_path)
    write_facts("facts.csv", ring_facts())
    trained.save("ring.keras")


@pytest.mark.parametrize("model", ["default", "TransE", "transe+", "TransH"])
def test_train_reports_the_saved_models_test_metrics(run, graph, model):
    result = run("train", "facts.csv", "--model", model, "--out", "m.keras", *QUICK)
    write_facts("test.csv", graph.split().test)
    assert run("evaluate", "m.keras", "test.csv").items() - result.items() == {("facts", 18)}


def test_train_keeps_the_best_epoch_and_the_test_split_has_no_say(capsys, splits):
    models = []
    for name, test in (("a", splits.test), ("b", [(h, r, "e0") for h, r, _ in splits.valid])):
        Path(name).mkdir()
        for split, facts in (("train", splits.train), ("valid", splits.valid), ("test", test)):
            write_facts(f"{name}/{split}.csv", facts)
        assert main(["train", name, "--out", f"{name}.keras", "--model", "transeplus", *QUICK]) == 0
        lines = capsys.readouterr().err.splitlines()
        models.append(
            (kg.load_model(f"{name}.keras"), [x.split()[5] for x in lines if "val_mrr" in x])
        )
    assert same_weights(models[0][0], models[1][0])
    assert models[0][1] == models[1][1]
    unaware = kg.models.TransEPlus(splits.train.with_ids(splits.train.ids), dim=16)
    unaware.set_weights(models[0][0].get_weights())
    assert f"{unaware.evaluate(list(splits.valid), verbose=0)[0]:.4f}" == max(models[0][1])


def test_an_earlier_model_is_not_overwritten_unasked(run):
    Path("model.keras").write_text("earlier")
    result = run("train", "facts.csv", "--valid", "0", "--test", "0", *QUICK)
    assert (result["model"], result["epoch"], "mrr" in result) == ("model-2.keras", 12, False)
    assert Path("model.keras").read_text() == "earlier"


def test_train_takes_weights_samplers_types_and_false_triples(run, graph):
    rows = [(*fact, "0" if fact[1] == "teammate" else "2") for fact in ring_facts()]
    write_facts("weighted.csv", [("head", "relation", "tail", "Trust"), *rows])
    write_facts("types.csv", [(entity, "member") for entity in graph.entities])
    write_facts("false.csv", [("e0", "next", "e7")])
    options = "--weight trust --sampler range --sampler hard --types types.csv --false false.csv"
    run("train", "weighted.csv", "--model", "transeplus", *options.split(), *QUICK)
    model = kg.load_model("model.keras")
    untrained = kg.models.TransEPlus(graph, dim=16).embeddings(kind="relation")
    moved = (model.embeddings(kind="relation") != untrained).any(axis=1)
    assert moved.to_dict() == {"next": True, "previous": True, "teammate": False}


def test_calibrate_gives_predict_probabilities(run, splits):
    false = [(head, relation, head) for head, relation, _ in splits.valid]
    write_facts("marked.csv", [*((*f, "yes") for f in splits.valid), *((*f, "no") for f in false)])
    assert not run("calibrate", "ring.keras", "marked.csv", "--label", "3")["sampled"]
    assert run("calibrate", "ring.keras")["sampled"]
    probed = (model := kg.load_model("ring.keras")).calibration.probe.triples
    assert model.knowledge.count_trained_on(probed) == 0
    write_facts("valid.csv", splits.valid)
    assert run("calibrate", "ring.keras", "valid.csv", "--base-rate", "0.2")["base_rate"] == 0.2
    answers = run("predict", "ring.keras", "--head=e0", "--relation=next", "--include-known")
    best, *_, last = answers["answers"]
    assert (best["tail"], best["true"], last["true"]) == ("e1", True, False)
    assert best["probability"] > 0.5 > last["probability"]


def test_predict(run, trained):
    answers = run("predict", "ring.keras", "--tail", "e1", "--relation", "next", "-k", "3")
    assert answers["answers"] == trained.top_k(tail="e1", relation="next", k=3).to_dict("records")
    (scored,) = run("predict", "ring.keras", "--head=e0", "--relation=next", "--tail=e1")["answers"]
    assert scored["score"] == trained.predict(("e0", "next", "e1"))[0]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train short.csv", "short.csv, line 2: expected 3 fields"),
        ("train empty.csv", "empty.csv: the file is empty"),
        ("train absent.csv", "absent.csv: there is no such file"),
        ("train star.csv", "--valid 0 --test 0"),
        ("train facts.csv --out m.h5", "ends in .keras"),
        ("train facts.csv --out absent/m.keras", "folder absent is missing"),
        ("train facts.csv --dim 7", "even width"),
        ("train facts.csv --dropout 1", "`dropout` must be below 1"),
        ("train facts.csv --model quate --dim 6", "multiple of 4"),
        ("train facts.csv --seed -1", "`seed` must be"),
        ("train facts.csv --model transeplus --learning-rate 1e38", "diverged"),
        ("train facts.csv --weight trust", "no column 'trust'"),
        ("train facts.csv --model transe --types facts.csv", "--types needs --sampler range"),
        ("calibrate ring.keras facts.csv --base-rate 1", "`base_rate` must be"),
        ("evaluate ring.keras star.csv", 'Unknown entity "hub" in star.csv'),
        ("evaluate facts.csv facts.csv", "facts.csv is damaged, cut short or not a kgkeras model"),
        ("predict absent.keras --head e0 --relation next", "absent.keras: No such file"),
        ("predict ring.keras --head E0 --relation next", 'Did you mean "e0"?'),
        ("predict ring.keras --head e0", "exactly two"),
    ],
)
def test_bad_input_gets_one_line_and_a_failure(capsys, command, message):
    write_facts("short.csv", [("a", "r", "b"), ("a", "r")])
    write_facts("empty.csv", [])
    write_facts("star.csv", [("hub", "has", str(i)) for i in range(50)])
    assert main(command.split()) == 1
    out, err = capsys.readouterr()
    assert (out, list(Path().glob("m*.keras"))) == ("", [])
    assert err.splitlines()[-1].startswith("kgkeras: error: ")
    assert message in err.splitlines()[-1]


def test_train_with_no_argument_learns_the_sample():
    done = run_python("-m", "kgkeras", "train", "--json", XLA_FLAGS="")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["mrr"] > 0.2
    assert "Paris" in kg.load_model("model.keras").entities


def test_help_does_not_import_keras():
    done = run_python("-c", "import sys, kgkeras_cli.main; print('keras' in sys.modules)")
    assert done.stdout == "False\n"
