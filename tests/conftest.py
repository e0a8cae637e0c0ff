import gc
import json
import os
from pathlib import Path

import pytest
from hypothesis import settings

import kgkeras as kg
from kgkeras.layers.text import hub
from kgkeras_cli.main import main
from tests.helpers import ring_facts
from tests.text import write_bert

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
# Compiled models stay alive in the back end's caches, and each full collection would visit them.
gc.freeze()
gc.set_threshold(50_000, 20, 100)


@pytest.fixture(scope="session")
def graph():
    return kg.read_triples(ring_facts())


@pytest.fixture(scope="session")
def splits(graph):
    return graph.split(valid=0.1, test=0.1, seed=0)


@pytest.fixture(scope="session")
def trained(splits):
    """Shared between tests, which must not change it."""
    model = kg.models.LinkPredictor(splits.train, dim=32)
    model.fit(splits.train, epochs=60, verbose=0)
    return model


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("KGKERAS_DATA")
    if not folder:
        pytest.skip("Set KGKERAS_DATA to a folder of benchmark data.")
    return Path(folder)


@pytest.fixture(scope="session")
def bert(tmp_path_factory):
    """The folder of a tiny pretrained model."""
    return write_bert(tmp_path_factory.mktemp("tiny-bert"))


@pytest.fixture(scope="session")
def minilm():
    try:
        return hub.fetch("all-MiniLM-L6-v2")
    except OSError:
        pytest.skip("all-MiniLM-L6-v2 cannot be downloaded.")


@pytest.fixture
def run(capsys):
    """Runs a command in this process, and returns its JSON."""

    def run(*args):
        status = main([*map(str, args), "--json"])
        out, err = capsys.readouterr()
        assert status == 0, err
        return json.loads(out)

    return run


@pytest.fixture
def refusal(capsys):
    """Runs a command that must fail, and returns its last line."""

    def refusal(*args):
        assert main(list(map(str, args))) == 1
        return capsys.readouterr().err.splitlines()[-1]

    return refusal
