import json
from pathlib import Path

import pytest

import kgkeras as kg
from kgkeras_cli.arguments import build_parser
from kgkeras_cli.main import main
from kgkeras_cli.texts import text_arguments
from tests.text import zoo


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    facts, texts = zoo()
    Path("facts.csv").write_text("\n".join(map(",".join, facts)))
    Path("texts.csv").write_text("\n".join(map(";".join, [("ID", "Text"), *texts.items()])))


def test_train_with_texts_and_ask_about_a_new_entity(capsys):
    options = "--descriptions texts.csv --encoder bow --model distmult --dim 16 --epochs 60"
    assert main(["train", "facts.csv", "--json", *options.split()]) == 0
    assert json.loads(capsys.readouterr().out)["mrr"] > 0.5
    Path("new.tsv").write_text("Hedwig\ta quiet white owl\n")
    question = "--descriptions new.tsv --head Hedwig --relation colour -k 1 --json"
    assert main(["predict", "model.keras", *question.split()]) == 0
    assert json.loads(capsys.readouterr().out)["answers"][0]["tail"] == "white"


def test_the_names_of_encoders(bert):
    def encoder(*options):
        return text_arguments(build_parser().parse_args(["train", *map(str, options)]))["encoder"]

    assert isinstance(encoder("--encoder", "Bag-of-words"), kg.layers.BagOfWordsEncoder)
    assert isinstance(encoder("--model", "dkrl"), kg.layers.ConvEncoder)
    assert encoder("--model", "T-CRAN").attention
    assert not encoder("--encoder", "DescriptionEncoder").attention
    assert encoder("--encoder", bert, "--fine-tune", 1).fine_tune == 1
    assert encoder("--descriptions", "texts.csv") is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--encoder bow", "Give --descriptions"),
        ("--descriptions facts.csv", "--text-columns 0,1"),
        ("--descriptions nothing.csv", "nothing.csv: No such file"),
        ("--descriptions texts.csv --text-columns 1,0 --encoder bow", "No label of the"),
        ("--descriptions texts.csv --encoder ./nothing", "no such folder. --encoder also takes"),
        ("--descriptions texts.csv --encoder bow --fine-tune 1", "needs a pretrained"),
        ("--descriptions texts.csv --word-vectors w.vec", "needs --encoder bow"),
    ],
)
def test_errors_are_one_clear_line(options, message, capsys):
    assert main(["train", "facts.csv", *options.split()]) == 1
    assert message in capsys.readouterr().err.splitlines()[-1]
