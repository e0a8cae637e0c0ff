import numpy as np
import pandas as pd
import pytest

import kgkeras as kg
from kgkeras.data.types import read_types
from kgkeras.errors import DataWarning
from tests.helpers import ring_facts


@pytest.fixture
def file(tmp_path):
    def write(text, name="facts.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def weights(graph):
    return dict(zip(graph, graph.weights.tolist(), strict=True))


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("head,relation,tail,weight\na,r,b,0.5\nb,r,c,2", "weight"),
        ("My facts\n\nWeight;Tail;Head;Relation\r\n0,5;b;a;r\r\n2;c;b;r\r\n", "weight"),
        ("drug,effect,disease,p\na,r,b,50%\nb,r,c,200 %", "p"),
        ("head,relation,tail,note,trust\na,r,b,,5e-1\nb,r,c,x,2.0", 4),
        ("a\tr\tb\t.5\nb\tr\tc\t+2", 3),
        ("0.5 a r b\n2 b r c", 0),
    ],
)
def test_weights_are_read_as_people_save_them(file, text, column):
    graph = kg.read_triples(file(text), weight=column)
    assert weights(graph) == {("a", "r", "b"): 0.5, ("b", "r", "c"): 2}


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        *((cell, "line 3: the weight must be a number") for cell in ("", "-1", "x", "inf", "NaN")),
        ("1,200", "line 3: the weight's comma could mark decimals or thousands"),
        ("1,2,3", "line 3: the weight must be a number"),
    ],
)
def test_a_bad_weight_is_an_error_with_its_line(file, cell, message):
    with pytest.raises(ValueError, match=message):
        kg.read_triples(file(f"head;relation;tail;w\na;r;b;1\nb;r;c;{cell}\n"), weight="w")


@pytest.mark.parametrize("cells", ["1,250 0.5", "1.250 0,5", "1'250.0 .5", "1\xa0250,00 0,500"])
def test_one_cell_can_settle_what_a_comma_means(cells):
    rows = [("a", "r", i, cell) for i, cell in enumerate(cells.split(" "))]
    assert kg.read_triples(rows, weight=3).weights.tolist() == [1250, 0.5]


def test_weights_of_a_frame():
    frame = pd.DataFrame({"w": [1, 3, 1], "head": list("aba"), "relation": "r", "tail": "c"})
    with pytest.warns(DataWarning, match="1 rows .* repeat"):
        graph = kg.read_triples(frame, weight="w")
    assert graph.to_frame()["weight"].tolist() == [1, 3]
    assert kg.read_triples(frame[:2]).weights is None
    for values, message in (([1, 3, 2], "two weights, 1 and 2"), ([1, None, 1], "row 2")):
        with pytest.raises(ValueError, match=message):
            kg.read_triples(frame.assign(w=values), weight="w")
    with pytest.raises(ValueError, match="one of the triple's own"):
        kg.read_triples(frame, ("head", "relation", "tail"), weight="tail")


def test_weights_follow_their_facts_through_splits_folders_and_other_ids(file):
    graph = kg.read_triples([(*fact, i) for i, fact in enumerate(ring_facts())], weight=3)
    train, valid, _ = graph.split()
    folder = file(train.to_frame().to_csv(index=False), "train.csv").parent
    file("\n".join(map(",".join, valid)), "valid.csv")
    loaded = kg.datasets.load(folder, weight="weight")
    assert list(loaded.valid) == list(valid)
    other = kg.models.LinkPredictor([("a", "a", "a"), *graph], dim=2).knowledge.align(train)
    assert weights(loaded.train) == weights(other) == {f: weights(graph)[f] for f in train}


@pytest.mark.parametrize(
    "text",
    [
        "a\tr\tb\t1\na\tr\tc\t-1",
        "Label;Head;Relation;Tail\nTRUE;a;r;b\nFALSE;a;r;c",
        "id,head,relation,tail,Label\n1,a,r,b,1\n2,a,r,c,0",
        "head,relation,tail,correct\na,r,b,Yes\na,r,c,no",
    ],
)
def test_labelled_triples_become_two_graphs(file, text):
    true, false = kg.read_labelled(file(text))
    assert (list(true), list(false)) == ([("a", "r", "b")], [("a", "r", "c")])


@pytest.mark.parametrize(
    ("text", "message"),
    [("a,r,b,1\na,r,c,maybe", "line 2: the label must be"), ("a,r,b", "expected 4 columns")],
)
def test_a_bad_label_is_an_error(file, text, message):
    with pytest.raises(ValueError, match=message):
        kg.read_labelled(file(text))


ENTITIES = kg.read_triples([("Lyon, FR", "r", 7)]).entity_vocabulary


@pytest.mark.parametrize(
    "source",
    [
        "Lyon, FR\tcity\nLyon, FR\tCITY\nLyon, FR\tplace\n7\tnumber\nMars\tplace",
        'Our types\n\nType;Entity\ncity;Lyon, FR\nplace;"Lyon, FR"\nnumber;7\n',
        'id,note,Entity Type\n"Lyon, FR",x,city\n"Lyon, FR",,place\n7,y,number\n7,z,',
        {"Lyon, FR": {"city", "place"}, 7: "number", "Mars": []},
        pd.Series({"7": "number", "Lyon, FR": ["city", "place"]}),
        pd.DataFrame({"type": ["city", "place", "number"], "e": ["Lyon, FR", "Lyon, FR", 7]}),
        [("Lyon, FR", "city"), ("Lyon, FR", "place"), (7, "number")],
    ],
)
def test_types_are_read_from_any_source(file, source):
    rows = read_types(file(source) if isinstance(source, str) else source, ENTITIES)
    assert np.unique(rows, axis=0).tolist() == [[0, 1], [1, 0], [1, 2]]


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "none of the graph's"), ("Mars,planet", "none of the graph's"), ("7,a,b", "found 3")],
)
def test_unusable_types_are_an_error(file, text, message):
    with pytest.raises(ValueError, match=message):
        read_types(file(text), ENTITIES)
