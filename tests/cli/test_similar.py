import json
from pathlib import Path

import numpy as np

import kgkeras as kg
from kgkeras_cli.main import main
from tests.text import zoo


def test_train_a_tower_and_use_it(tmp_path, monkeypatch, capsys):
    def run(command):
        assert main([*command.split(), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    monkeypatch.chdir(tmp_path)
    facts, texts = zoo()
    Path("facts.csv").write_text("\n".join(map(",".join, facts)))
    Path("texts.csv").write_text("\n".join(map(",".join, texts.items())))
    options = "--model dual-tower --descriptions texts.csv --encoder bow --dim 16 --epochs 30"
    assert run(f"train facts.csv {options}")["recall_at_50"] > 0.5
    model = kg.load_model("model.keras")
    wanted = model.similar(["n1", "n2"], 3).to_dict("records")
    assert run("similar model.keras n1 --entity n2 -k 3")["answers"] == wanted
    found = run("similar model.keras --text owl --candidate fox --candidate owl")["answers"]
    assert [row["neighbor"] for row in found] == ["owl", "fox"]
    assert len(run("similar model.keras --all -k 1")["answers"]) == len(model.entities)
    assert run("evaluate model.keras facts.csv")["recall_at_50"] > 0.5
    assert run("export model.keras v.npz") == {"out": "v.npz", "format": "numpy"}
    assert np.array_equal(np.load("v.npz")["vectors"], model.embeddings())

    for command, message in {
        "similar model.keras N1": 'Did you mean "n1"',
        "similar model.keras": "Give one of",
        "predict model.keras --head n1 --relation kind": "Use kgkeras similar",
        "export model.keras v.csv": "--format",
    }.items():
        assert main(command.split()) == 1
        assert message in capsys.readouterr().err


def test_the_advice_on_spaces_names_the_option(tmp_path, capsys):
    kg.models.LinkPredictor([("New York", "in", "USA")], dim=4).save(tmp_path / "m.keras")
    command = ["export", str(tmp_path / "m.keras"), str(tmp_path / "v.txt")]
    assert main(command) == 1
    assert "'New York'. Export to Parquet, or give --space _" in capsys.readouterr().err
    assert main([*command, "--space", "_"]) == 0
    assert "New_York " in (tmp_path / "v.txt").read_text()
