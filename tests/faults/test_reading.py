"""Silent faults that users of other libraries have met, through Python and the command line."""

import re

import numpy as np
import pytest

import kgkeras as kg

pytestmark = pytest.mark.filterwarnings("ignore::kgkeras.errors.DataWarning")

URI = "http://example.org/" + "x" * 480
PLAIN = [("Paris", "in", "France"), ("Lyon", "in", "France")]
FILES = {
    "words for nothing": (
        "NA,nan,null\nNone,nan,true\n",
        [("NA", "nan", "null"), ("None", "nan", "true")],
    ),
    "spellings of a number": ("007,r,7\n7.0,r,1e3\n", [("007", "r", "7"), ("7.0", "r", "1e3")]),
    "a quote in a TSV": (
        '12" vinyl\tformat_of\tBlue\nCD\tformat_of\tRed\n',
        [('12" vinyl', "format_of", "Blue"), ("CD", "format_of", "Red")],
    ),
    "a comma in quotes": ('"Lyon, France",twin_of,Leeds\n', [("Lyon, France", "twin_of", "Leeds")]),
    "long addresses": (f"{URI}1,r,{URI}2\n", [(f"{URI}1", "r", f"{URI}2")]),
    "other scripts": ("北京,في,Zürich\n", [("北京", "في", "Zürich")]),
    "a header in another order": (
        "Head,Tail,Relation,note\nParis,France,in,x\nLyon,France,in,\n",
        PLAIN,
    ),
    "a spreadsheet's habits": (
        "\ufeffCities;;\r\n\r\nhead;relation;tail\r\nParis;in;France\r\n;;\r\nLyon;in;France\r\n",
        PLAIN,
    ),
    "a name like a reciprocal's": (
        "a,likes,b\nb,likes_inverse,a\n",
        [("a", "likes", "b"), ("b", "likes_inverse", "a")],
    ),
    "a repeat": ("Paris,in,France\nLyon,in,France\nParis,in,France\n", PLAIN),
}


@pytest.mark.parametrize(("text", "facts"), FILES.values(), ids=FILES)
def test_a_file_gives_its_facts(tmp_path, run, text, facts):
    (path := tmp_path / "facts.txt").write_bytes(text.encode())
    assert list(kg.read_triples(path)) == facts
    found = run("inspect", path)
    assert [tuple(row.values()) for row in found["first_rows"]] == facts
    assert found["entities"] == len({label for fact in facts for label in fact[::2]})


@pytest.mark.parametrize(
    ("row", "cause"), [("c,r", "expected 3 fields .* found 2"), ("c,,d", "the relation is empty")]
)
def test_a_bad_row_is_named(tmp_path, refusal, row, cause):
    (path := tmp_path / "facts.csv").write_text(f"a,r,b\n\nb,r,c\n{row}\n")
    with pytest.raises(ValueError, match=(message := f"facts.csv, line 4: {cause}")):
        kg.read_triples(path)
    assert re.search(message, refusal("train", path, "--out", tmp_path / "m.keras"))


def test_sparse_integer_ids_are_three_entities():
    graph = kg.read_triples(np.array([[5, 0, 900], [900, 0, 10_000_000]]))
    answers = kg.models.TransEPlus(graph, dim=4).top_k(head=5, relation=0)
    assert sorted(answers["tail"]) == [5, 10_000_000]


def test_a_repeat_is_never_in_two_splits(graph):
    train, valid, test = kg.read_triples([*graph, *graph]).split(0.2, 0.2)
    assert sorted([*train, *valid, *test]) == sorted(graph)


def test_rows_marked_false_are_never_trained_on(tmp_path, refusal):
    (path := tmp_path / "f.csv").write_text("head,relation,tail,Label\na,r,b,1\na,r,c,0\n")
    with pytest.raises(ValueError, match="mark 1 triples as false"):
        kg.read_triples(path)
    assert "mark 1 triples as false" in refusal("train", path, "--out", tmp_path / "m.keras")
    assert len(kg.read_triples(path, columns=(0, 1, 2))) == 2
