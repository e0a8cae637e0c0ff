import json
import os

import numpy as np
import pandas as pd
import pytest

import kgkeras as kg
from kgkeras.data.vocabulary import Vocabulary
from kgkeras.exports import vectors as writers
from tests.helpers import run_python
from tests.text import word_model, zoo

PLAIN = ["=1+1", "北京", "مصر", "café", "007", "NA", '"quoted"', "a,b", "#"]
SPACED = ["New York", " padded "]


def model_of(labels):
    ids = np.array([(i, 0, i + 1) for i in range(len(labels) - 1)], np.int32)
    graph = kg.Graph(ids, Vocabulary(labels, "entity"), Vocabulary(["=near"], "relation"))
    return kg.models.LinkPredictor(graph, dim=6)


def read_numpy(path):
    with np.load(path, allow_pickle=False) as file:
        return file["labels"].tolist(), file["vectors"]


def read_parquet(path):
    table = pd.read_parquet(path)
    return table.iloc[:, 0].tolist(), np.stack(table["vector"])


def read_word2vec(path):
    found = pytest.importorskip("gensim.models").KeyedVectors.load_word2vec_format(path)
    return found.index_to_key, found.vectors


def read_projector(path):
    """Asks TensorBoard's plugin, as its page does."""
    from tensorboard.plugins.base_plugin import TBContext
    from tensorboard.plugins.projector.projector_plugin import ProjectorPlugin
    from werkzeug.test import Client

    apps = ProjectorPlugin(TBContext(logdir=str(path))).get_plugin_apps()
    info = Client(apps["/info"]).get("/?run=.").json["embeddings"][0]
    tensor, metadata = (
        Client(apps[route]).get(f"/?run=.&name={info['tensorName']}").data
        for route in ("/tensor", "/metadata")
    )
    vectors = np.frombuffer(tensor, np.float32).reshape(info["tensorShape"])
    return metadata.decode().split("\n")[:-1], vectors


@pytest.mark.parametrize(
    ("name", "format", "read", "labels"),
    [
        ("v.npz", None, read_numpy, [*PLAIN, *SPACED, "a\tb", "c\nd"]),
        ("v.NPZ", None, read_numpy, [3, 10, 2**40]),
        ("v.parquet", None, read_parquet, [*PLAIN, *SPACED, "a\tb", "c\nd", "e\0"]),
        ("v.parquet", None, read_parquet, [3, 10, 2**40]),
        ("v.txt", None, read_word2vec, PLAIN),
        ("v", "TensorBoard", read_projector, PLAIN + SPACED),
    ],
)
def test_its_consumer_reads_the_same_labels_and_numbers(tmp_path, name, format, read, labels):
    model = model_of(labels)
    for _ in range(2):  # The second replaces the first.
        model.export(tmp_path / name, format)
    found, vectors = read(tmp_path / name)
    assert found == model.entities
    assert set(found) == set(labels)
    assert np.array_equal(vectors, model.embeddings())
    assert os.listdir(tmp_path) == [name]


def test_some_labels_relations_and_mixed_labels(tmp_path):
    model = model_of(["a", 5, "c"])
    model.export(tmp_path / "v.parquet", labels=["c", 5])
    assert read_parquet(tmp_path / "v.parquet")[0] == ["c", "5"]
    model.export(tmp_path / "v.npz", kind="relation")
    assert read_numpy(tmp_path / "v.npz")[0] == ["=near"]


@pytest.mark.parametrize(
    ("format", "label"),
    [
        ("word2vec", "a b"),
        ("word2vec", "a\tb"),
        ("projector", "a\tb"),
        ("projector", "a\nb"),
        ("projector", " "),
        ("numpy", "a\0"),
    ],
)
def test_a_label_that_a_format_cannot_hold_is_named(tmp_path, format, label):
    model = model_of(["x", label])
    with pytest.raises(ValueError, match="cannot hold") as error:
        model.export(tmp_path / "out", format)
    assert repr(label) in str(error.value)
    assert not os.listdir(tmp_path)
    model.export(tmp_path / "out", format, space="_")


def test_blanks_are_replaced_unless_labels_would_merge(tmp_path):
    model = model_of(["New York", "New_York"])
    with pytest.raises(ValueError, match="'New York' and 'New_York' would both be"):
        model.export(tmp_path / "v.vec", space="_")
    model.export(tmp_path / "v.vec", space="+")
    assert read_word2vec(tmp_path / "v.vec")[0] == ["New+York", "New_York"]


def test_one_long_label_does_not_blow_up_numpy(tmp_path, monkeypatch):
    monkeypatch.setattr(writers, "_MOST_PADDING", 100)
    with pytest.raises(ValueError, match="Export to Parquet"):
        model_of(["a", "b" * 99]).export(tmp_path / "v.npz")


def test_nothing_of_the_user_is_overwritten(trained, tmp_path):
    (tmp_path / "notes.keras").write_text("mine")
    for name, format in [
        ("", "projector"),
        ("", "numpy"),
        ("notes.keras", "numpy"),
        ("v.csv", None),
    ]:
        with pytest.raises((FileExistsError, ValueError), match=r"Cannot|suit|ends in"):
            trained.export(tmp_path / name, format)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


CONSUMER = """
import json, sys
sys.modules["kgkeras"] = None
import tensorflow as tf

for path, inputs in json.load(open(sys.argv[1])).items():
    model = tf.saved_model.load(path)
    scores = model.signatures["serving_default"](**{k: tf.constant(v) for k, v in inputs.items()})
    try:
        model.serve(*[["nobody"]] * len(inputs))
    except tf.errors.InvalidArgumentError as error:
        print(json.dumps([scores["score"].numpy().tolist(), error.message]))
"""


def test_a_saved_model_scores_labels_without_kgkeras(tmp_path):
    facts, texts = zoo()
    attention = kg.layers.DescriptionEncoder(attention=True)
    models = [
        model_of([*PLAIN, *SPACED, "a\tb", 5]),
        kg.models.LinkPredictor(facts, kg.layers.TransRLayer(), 8, reciprocal=False),
        kg.models.LinkPredictor(facts, kg.layers.HolELayer(), 8),
        word_model(attention).extend(descriptions={"new": "a red fox"}),
        kg.models.DualTower(facts, texts, 8, kg.layers.BagOfWordsEncoder()),
    ]
    jobs, wanted = {}, []
    for i, model in enumerate(models):
        model.export(tmp_path / str(i), "tf_saved_model")
        graph = model.knowledge.graph(model.knowledge.training)
        triples = graph.to_frame().astype(str)
        if "new" in model.entities:
            triples.loc[0, "head"] = "new"
        inputs = triples.to_dict("list")
        if isinstance(model, kg.models.DualTower):
            inputs = {"entity": inputs["head"], "neighbor": inputs["tail"]}
        jobs[str(tmp_path / str(i))] = inputs
        wanted.append(model.predict(graph if i == 0 else triples))
    (tmp_path / "jobs.json").write_text(json.dumps(jobs))
    done = run_python("-c", CONSUMER, tmp_path / "jobs.json", PYTHONPATH="")
    assert len(done.stdout.splitlines()) == len(models), done.stderr
    for line, scores in zip(done.stdout.splitlines(), wanted, strict=True):
        found, message = json.loads(line)
        assert np.allclose(found, scores, atol=1e-5)
        assert "Unknown entity" in message
        assert "nobody" in message
