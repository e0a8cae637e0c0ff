"""Runs each stage of a job on a file of facts, and prints its seconds and peak memory."""

import json
import sys
import warnings
from pathlib import Path

import numpy as np
from ours import EpochTimer
from stages import found, stage

import kgkeras as kg


def main(path: Path) -> dict[str, object]:
    warnings.simplefilter("ignore", kg.errors.DataWarning)
    with stage("read"):
        graph = kg.read_triples(path)
    with stage("split"):
        train, valid, test = graph.split(0.01, 256)
        del graph
    with stage("build"):
        model = kg.models.TransEPlus(train, dim=200, norm=2)
    sampler, timer = kg.sampling.UniformSampler(train, 256, 1024), EpochTimer()
    with stage("`fit`, 2,000 steps"):
        model.fit(sampler, epochs=5, steps_per_epoch=400, callbacks=[timer], verbose=0)
    with stage("`fit`, 1 step and validation"):
        model.fit(sampler, steps_per_epoch=1, validation_data=valid, verbose=0)
    del sampler
    facts = test.to_frame()
    with stage("`evaluate`, 256 facts"):
        model.evaluate(test, verbose=0)
    with stage("`top_k`, 32 queries"):
        model.top_k(facts["head"][:32], facts["relation"][:32])
    with stage("`similar`, 32 queries"):
        model.similar(facts["head"][:32])
    with stage("save"):
        model.save(path.with_suffix(".keras"))
    with stage("export to Parquet"):
        model.export(path.with_suffix(".parquet"))
    path.with_suffix(".parquet").unlink()
    variables = [*model.weights, *model.optimizer.variables]
    size = sum(np.prod(v.shape) * np.dtype(v.dtype).itemsize for v in variables) / 1e9
    return {"stages": found, "steps/s": 400 / np.median(timer.seconds[1:]), "GB": size}


def load(path: Path) -> dict[str, object]:
    with stage("load"):
        kg.load_model(path.with_suffix(".keras"))
    return {"stages": found}


if __name__ == "__main__":
    print(json.dumps({"job": main, "load": load}[sys.argv[1]](Path(sys.argv[2]))))
