from pathlib import Path

import pandas as pd
import pytest

import kgkeras as kg
from kgkeras.data.questions import read_queries
from kgkeras.data.sources import Reading
from kgkeras_cli import interruption
from tests.helpers import write_facts


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.csv", "e0,next,?\ne1,previous,\n"),
        ("q.tsv", "e0\tnext\ne1\tprevious\n"),
        ("q.csv", "\ufeffTo ask\r\n\r\nRelation;Head\r\nnext;e0\r\nprevious;e1\r\n"),
        ("q.csv", "note,object,predicate,subject\nx,,next,e0\n,?,previous,e1\n"),
        ("q.jsonl", '{"head": "e0", "relation": "next"}\n{"relation": "previous", "head": "e1"}'),
    ],
)
def test_a_file_of_queries_as_people_save_it(trained, name, text):
    Path(name).write_bytes(text.encode())
    assert read_queries(name, trained.knowledge, Reading()).tolist() == [[0, 0, -1], [1, 1, -1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [("e0,next,?\ne1,?,?\n", "line 2: a query needs two"), ("head,tail\n", "has no queries")],
)
def test_a_bad_file_of_queries(trained, text, message):
    Path("q.csv").write_text(text)
    with pytest.raises(ValueError, match=message):
        read_queries("q.csv", trained.knowledge, Reading())


def test_each_query_is_answered_in_order(run, refusal, trained):
    trained.save("m.keras")
    asked = [("e0", "next", "?"), ("e0", "?", "e9"), ("e0", "next", "e1"), ("e0", "next", "?")]
    write_facts("q.csv", asked)
    assert run("predict", "m.keras", "q.csv", "-k", 2, "--out", "a.xlsx")["rows"] == 7
    found = pd.read_excel("a.xlsx")
    assert found["query"].tolist() == [1, 1, 2, 2, 3, 4, 4]
    assert found["tail"][-2:].tolist() == trained.top_k("e0", "next", k=2)["tail"].tolist()
    assert "would replace" in refusal("predict", "m.keras", "q.csv", "--out", "q.csv")


def test_discover_hides_all_the_users_facts_and_gives_probabilities(run, trained, graph, splits):
    trained.save("m.keras")
    model = kg.load_model("m.keras")
    model.calibrate(splits.valid)
    model.save("m.keras")
    rows = run("discover", "m.keras", "-k", 3, "--relation", "next")["answers"]
    facts = [(row["head"], row["relation"], row["tail"]) for row in rows]
    assert not set(facts) & set(graph)
    assert [row["probability"] for row in rows] == pytest.approx(model.predict_proba(facts))


def test_two_runs_never_share_an_output():
    with interruption.claimed_output(None, False) as first:
        with interruption.claimed_output(None, False) as second:
            assert (first.name, second.name) == ("model.keras", "model-2.keras")
        with pytest.raises(ValueError, match="Another run"):
            interruption.claimed_output("model.keras", True).__enter__()
    assert not list(Path().iterdir())
