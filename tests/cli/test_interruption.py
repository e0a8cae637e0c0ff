import os
import signal

import pytest

import kgkeras as kg
from kgkeras_cli import fitting, interruption
from kgkeras_cli.main import main
from tests.helpers import ring_facts, same_weights

TRAIN = "train facts.csv --model transeplus --dim 8 --batch-size 32 --epochs 10"


@pytest.fixture(autouse=True)
def facts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "facts.csv").write_text("\n".join(map(",".join, ring_facts())))


def interrupted(monkeypatch, *options):
    def press(self, epoch, logs=None):
        if epoch == 4:
            signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch:
        patch.setattr(fitting._Report, "on_epoch_begin", press)
        return main([*TRAIN.split(), *options])


def test_ctrl_c_keeps_a_model_and_resume_ends_as_an_unbroken_run(monkeypatch, capsys):
    monkeypatch.setattr(interruption, "_SECONDS_BETWEEN_BACKUPS", 0)
    assert interrupted(monkeypatch) == 130
    assert "best model so far as model.keras" in capsys.readouterr().err
    early = kg.load_model("model.keras")
    assert main([*TRAIN.split(), "--out", "model.keras"]) == 1
    assert "Add --resume" in capsys.readouterr().err

    assert main([*TRAIN.split(), "--resume"]) == 0
    assert "epoch 4/10" not in capsys.readouterr().err
    assert main(TRAIN.split()) == 0
    assert sorted(os.listdir()) == ["facts.csv", "model-2.keras", "model.keras"]
    resumed, unbroken = map(kg.load_model, ("model.keras", "model-2.keras"))
    assert same_weights(resumed, unbroken)
    assert not same_weights(resumed, early)


def test_an_unfinished_model_replaces_nothing(monkeypatch, tmp_path):
    (tmp_path / "m.keras").write_text("precious")
    assert interrupted(monkeypatch, "--out", "m.keras") == 130
    assert (tmp_path / "m.keras").read_text() == "precious"
    assert sorted(os.listdir()) == ["facts.csv", "m.interrupted-1.keras", "m.keras"]
