import bz2
import gzip
import json
import lzma

import networkx
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgkeras as kg
from kgkeras.data.types import read_types
from kgkeras.errors import DataWarning

ROLES = ["head", "relation", "tail"]
FACTS = [("007", "NA", "7"), ("Zürich", "null", "=1+1"), ("2020-01-02", "NA", "北京")]


def excel(frame, path, **options):
    engine = {"options": {"strings_to_formulas": False, "strings_to_urls": False}}
    frame.to_excel(path, index=False, engine="xlsxwriter", engine_kwargs=engine, **options)


WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "tsv.xz": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "xlsx": excel,
    "jsonl.gz": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "json": lambda frame, path: frame.to_json(path, orient="records"),
}
labels = st.text(st.sampled_from("07.e aé北,;\"'=\\"), min_size=1, max_size=4).filter(
    lambda text: text == text.strip()
)


@pytest.mark.parametrize("ending", WRITERS)
@given(facts=st.lists(st.tuples(labels, labels, labels), min_size=1, max_size=6, unique=True))
def test_what_was_written_is_read(tmp_path_factory, ending, facts):
    path = tmp_path_factory.getbasetemp() / f"written.{ending}"
    WRITERS[ending](pd.DataFrame(facts, columns=ROLES), path)
    assert list(kg.read_triples(path)) == facts


@pytest.mark.parametrize("ending", WRITERS)
def test_every_kind_of_table_in_every_format(tmp_path, run, ending):
    def saved(**columns):
        WRITERS[ending](pd.DataFrame(columns), path := tmp_path / f"table.{ending}")
        return path

    a, r, b = zip(*FACTS, strict=True)
    path = saved(b=b, w=[0.5, 2, 1], r2=r, a=a)
    graph = kg.read_triples(path, ("A", "r2", "b"), weight="w")
    assert (list(graph), graph.weights.tolist()) == (FACTS, [0.5, 2, 1])
    first = run("inspect", path, "--columns", "a,r2,b")["first_rows"][0]
    assert tuple(first.values()) == FACTS[0]
    assert list(kg.read_triples(path, (3, 2, 0), header=True)) == FACTS

    path = saved(Tail=b, Relation=r, Head=a, label=[True, False, True])
    assert list(map(list, kg.read_labelled(path))) == [FACTS[::2], FACTS[1:2]]
    with pytest.raises(ValueError, match="mark 1 triples as false"):
        kg.read_triples(path)
    assert kg.read_descriptions(saved(text=b, id=a)) == dict(zip(a, b, strict=True))
    with pytest.warns(DataWarning, match="3 of 6 entities have no type"):
        typed = read_types(saved(entity=a, type=r), graph.entity_vocabulary)
    assert [(graph.entities[e], n) for e, n in typed] == list(zip(a, [0, 1, 0], strict=True))
    with pytest.raises(ValueError, match=r"table\..*(line|row) \d: the tail is empty"):
        kg.read_triples(saved(head=a, relation=r, tail=["x", None, "y"]))


@pytest.mark.parametrize("ending", ["parquet", "xlsx", "jsonl", "json", "ttl", "csv.bz2", "zip"])
def test_a_file_that_is_not_what_its_name_says(tmp_path, ending):
    (path := tmp_path / f"facts.{ending}").write_text("a,r,b\n")
    with pytest.raises(ValueError, match=f"facts.{ending}"):
        kg.read_triples(path)
    with pytest.raises(FileNotFoundError):
        kg.read_triples(tmp_path / "absent.parquet")


@pytest.mark.parametrize(("ending", "module"), [("gz", gzip), ("bz2", bz2), ("XZ", lzma)])
def test_compressed_and_joined_files(tmp_path, ending, module):
    part = "\ufeffhead,relation,tail\r\n{},r,b\r\n"
    packed = module.compress((part.format("x") + part.format("y")).encode())
    (path := tmp_path / f"facts.csv.{ending}").write_bytes(packed)
    assert list(kg.read_triples(path)) == [("x", "r", "b"), ("y", "r", "b")]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(tmp_path, run, refusal, encoding):
    (path := tmp_path / "facts.txt").write_bytes("Zürich\tin\tSuisse\r\n".encode(encoding))
    assert f"--encoding {encoding}" in refusal("inspect", path)
    assert run("inspect", path, "--encoding", encoding)["first_rows"][0]["head"] == "Zürich"


def test_json_keeps_numbers_as_typed_and_names_lines(tmp_path):
    (path := tmp_path / "f.jsonl").write_text('[7, "r", 7.0]\n\n[12345678901234567890, "r", 1e3]\n')
    assert list(kg.read_triples(path)) == [("7", "r", "7.0"), ("12345678901234567890", "r", "1e3")]
    path.write_text('["a", "r", "b"]\n\n["a", "r", ["b", "c"]]\n')
    with pytest.raises(ValueError, match="line 3: the tail must be text"):
        kg.read_triples(path)
    (path := tmp_path / "texts.json").write_text(json.dumps({"007": "a spy"}))
    assert kg.read_descriptions(path) == {"007": "a spy"}


def test_workbooks(tmp_path, run, refusal):
    rows = [["My facts"], [], ROLES, [7, "born", pd.Timestamp("1920-11-11")], [1.5, "r", True]]
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        for name, cells in {"Empty": [], "Facts": rows, "Ids": [[10**17, "r", "b"]]}.items():
            pd.DataFrame(cells).to_excel(
                book, sheet_name=name, header=False, index=False, startcol=1
            )
    assert "['Facts', 'Ids']. Say which to read, as in --sheet 0" in refusal("inspect", path)
    wanted = [("7", "born", "1920-11-11"), ("1.5", "r", "TRUE")]
    assert list(kg.read_triples(path, sheet="facts")) == wanted
    assert run("inspect", path, "--sheet", 1)["facts"] == 2
    assert "only 15 digits" in refusal("inspect", path, "--sheet", "Ids")


def test_parquet_in_parts_and_with_an_index(tmp_path):
    frame = pd.DataFrame([(2**60 + 1, "a", 2**60), (5, "b", 6)], columns=ROLES)
    frame.to_parquet(parts := tmp_path / "parts.parquet", partition_cols=["relation"])
    frame.set_index("head").to_parquet(whole := tmp_path / "whole.parquet")
    assert (
        list(kg.read_triples(parts)) == list(kg.read_triples(whole)) == list(kg.read_triples(frame))
    )


TURTLE = """@prefix : <x:> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Lyon a :City ; :mayor [ :party :Green ] ; :people 500000 ;
    rdfs:label "Lione"@it, "Lyons"@en-GB ; rdfs:comment "a city", "une ville"@fr .
"""


def test_rdf(tmp_path, run):
    (path := tmp_path / "g.ttl").write_text("\ufeff" + TURTLE, "utf-8")
    with pytest.warns(DataWarning, match="5 statements .* end in a literal"):
        graph = kg.read_triples(path)
    assert graph.entities == ["_:g.ttl#1", "x:City", "x:Green", "x:Lyon"]
    assert '"Lione"@it' in kg.read_triples(path, literals=True).entities
    assert run("inspect", path, "--literals")["facts"] == 8
    assert kg.read_descriptions(path) == {"x:Lyon": "Lyons: a city"}
    assert kg.read_descriptions(path, language="fr") == {"x:Lyon": "Lyons: une ville"}
    with pytest.warns(DataWarning, match="no type"):
        assert read_types(path, graph.entity_vocabulary).tolist() == [[3, 0]]
    path.write_text(TURTLE + ":a :b .")
    with pytest.raises(ValueError, match=r"g\.ttl is not valid Turtle.* line 4"):
        kg.read_triples(path)


def test_networkx():
    multi = networkx.MultiDiGraph()
    multi.add_edges_from([(1, "b", "likes", {"weight": 2}), (1, "b", "knows", {"weight": 3})])
    graph = kg.read_triples(multi, weight="weight")
    assert (list(graph), graph.weights.tolist()) == ([(1, "likes", "b"), (1, "knows", "b")], [2, 3])
    plain = networkx.Graph([("a", "b", {"type": "meets", "source": "a diary"})])
    assert list(kg.read_triples(plain)) == [("a", "meets", "b"), ("b", "meets", "a")]
    plain.nodes["a"].update(name="Ann", description="a baker")
    assert kg.read_descriptions(plain) == {"a": "a baker", "b": ""}
    with pytest.raises(ValueError, match="need an attribute named `relation`"):
        kg.read_triples(networkx.DiGraph([("a", "b", {"weight": 2})]))


@pytest.fixture
def openke(tmp_path):
    files = {
        "entity": "3\nNew York\t2\n007\t0\nUSA\t900000000000\n",
        "relation": "2\nin\t1\nvisits\t0\n",
        "train": "2\n2 900000000000 1\n0 2 0\n",
        "test": "1\r\n0 900000000000 0\r\n",
    }
    for name, text in files.items():
        (tmp_path / f"{name}2id.txt").write_bytes(text.encode())
    return tmp_path


def test_openke(openke, run):
    train, _, test = kg.datasets.load(openke)
    assert list(train) == [("New York", "in", "USA"), ("007", "visits", "New York")]
    assert list(test) == list(kg.read_triples(openke / "test2id.txt")) == [("007", "visits", "USA")]
    assert run("inspect", openke)["splits"] == {"train": 2, "valid": 0, "test": 1}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("train", "5\n0 2 0\n", "1 rows follow this count"),
        ("train", "1\n0 1 2\n", "line 2: the relation has no label"),
        ("train", "1\n0 x 0\n", "line 2: field 2 must be an id"),
        ("relation", "2\nin\t1\nof\t1\n", "line 3: an earlier row has"),
        ("entity", "99999999999\na\t0\n", "the limit is 1,000,000,000"),
    ],
)
def test_a_broken_openke_folder(openke, name, text, message):
    (openke / f"{name}2id.txt").write_text(text)
    with pytest.raises(ValueError, match=message):
        kg.datasets.load(openke)


@pytest.mark.filterwarnings("ignore::kgkeras.errors.DataWarning")
def test_files_from_the_wild(data):
    triples, turtle = (kg.read_triples(data / f"wild/schema.{end}") for end in ("nt", "ttl"))
    lines = (data / "wild/schema.nt").read_text("utf-8").splitlines()
    rows = {tuple(x[1:-1] for x in line.split()[:3]) for line in lines if line and '"' not in line}
    assert set(triples) == set(turtle) == rows
    texts = kg.read_descriptions(data / "wild/schema.ttl")
    assert texts["http://schema.org/Book"] == "Book: A book."

    path = data / "wild/hongloumeng_relation.txt"
    with pytest.raises(ValueError, match="5 columns"):
        kg.read_triples(path)
    cells = [line.split(",") for line in path.read_text("utf-8").split()]
    assert set(kg.read_triples(path, (0, 2, 1))) == {(row[0], row[2], row[1]) for row in cells}
    for name in ("user_artists.dat", "item_index2entity_id.txt"):  # These hold no triples.
        with pytest.raises(ValueError, match=name):
            kg.read_triples(data / "wild" / name)


@pytest.mark.filterwarnings("ignore::kgkeras.errors.DataWarning")
def test_the_w3c_files_parse(data):
    paths = list((data / "ntriples-w3c").glob("*.nt"))
    assert len(paths) == 43
    for path in paths:
        lines = [line.strip() for line in path.read_bytes().splitlines()]
        statements = sum(line[:1] in (b"<", b"_") for line in lines)
        graph = kg.read_triples(path, literals=True)
        assert len(graph) + graph.repeats == statements, path
        assert not any(label.startswith('"') for label in kg.read_triples(path).entities)
