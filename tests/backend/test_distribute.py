"""Real processes on loopback."""

import json
import os
import socket
import subprocess
import sys

import keras
import numpy as np
import pytest

import kgkeras as kg
from tests.helpers import ROOT, ring_facts

ON_JAX = keras.backend.backend() == "jax"
needs_jax = pytest.mark.skipif(not ON_JAX, reason="The run on JAX covers it.")
FACTS = [*ring_facts(), ("odd", "next", "e0")]  # 41 rows make no equal shards.

SCRIPT = """
import json, os, sys
import keras, kgkeras as kg
from tests.backend.test_distribute import job, report

rank = kg.distribute()

def die(epoch, logs):
    if [rank, epoch] == json.loads(sys.argv[2]):
        os._exit(9)

model = job(sys.argv[1], keras.callbacks.LambdaCallback(on_epoch_begin=die))
model.save(sys.argv[1] + ".keras")
shard = model.entity_table.embeddings.value.addressable_shards[0].data.shape
print(json.dumps([shard[0], *report(model)]))
"""


def job(backup, *callbacks):
    train, valid, _ = kg.read_triples(FACTS).split(0.1, 0)
    model = kg.models.LinkPredictor(train, dim=8, epochs=6, batch_size=32, negatives=8)
    callbacks = [keras.callbacks.BackupAndRestore(backup), *callbacks]
    model.fit(train, validation_data=valid, callbacks=callbacks, verbose=0)
    return model


def report(model):
    more = model.extend([("new", "next", "e3")])
    return [
        *model.evaluate(FACTS, verbose=0),
        *model.top_k("odd", "next", k=3)["score"].tolist(),
        *model.similar("odd", 3)["score"].tolist(),
        *more.embeddings("new").iloc[0].tolist(),
    ]


def launch(backup, processes, victim=None, devices=1):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        coordinator = f"127.0.0.1:{probe.getsockname()[1]}" * (processes > 1)
    shared = {"KGKERAS_COORDINATOR": coordinator, "KGKERAS_PROCESSES": str(processes)}
    shared |= {"JAX_PLATFORMS": "cpu", "JAX_NUM_CPU_DEVICES": str(devices)}
    command = [sys.executable, "-c", SCRIPT, backup, json.dumps(victim)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "cwd": ROOT}
    started = [
        subprocess.Popen(command, env={**os.environ, **shared, "KGKERAS_RANK": str(i)}, **pipes)
        for i in range(processes)
    ]
    try:
        return [(process.communicate(timeout=240)[0], process.returncode) for process in started]
    finally:
        for process in started:
            process.kill()


def result(output, status):
    assert status == 0, output
    return json.loads(next(line for line in output.splitlines()[::-1] if line.startswith("[")))


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    return report(job(tmp_path_factory.mktemp("backup")))


@needs_jax
def test_two_processes_give_the_result_of_one_with_half_the_table_each(alone, tmp_path):
    for finished in launch(tmp_path / "b", 2):
        rows, *found = result(*finished)
        assert rows == 21
        assert np.allclose(found, alone, atol=1e-4)
    assert np.allclose(report(kg.load_model(tmp_path / "b.keras")), alone, atol=1e-4)
    assert os.listdir(tmp_path) == ["b.keras"]


@needs_jax
def test_a_death_stops_the_other_and_the_backup_resumes_on_other_shards(alone, tmp_path):
    assert all(status for _, status in launch(tmp_path / "b", 2, victim=[1, 3]))
    assert json.loads(next(tmp_path.glob("b/run-*/note.json")).read_text())["epoch"] == 3
    # It would die if it began again.
    rows, *found = result(*launch(tmp_path / "b", 1, victim=[0, 0], devices=4)[0])
    assert rows == 11
    assert np.allclose(found, alone, atol=1e-4)


def test_what_is_missing_is_named(monkeypatch):
    monkeypatch.delenv("KGKERAS_COORDINATOR", raising=False)
    with pytest.raises(ValueError, match="KGKERAS_COORDINATOR" if ON_JAX else "need JAX"):
        kg.distribute(processes=2, rank=0)
