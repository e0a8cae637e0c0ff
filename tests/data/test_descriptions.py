import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgkeras as kg

TEXTS = {"007": "an agent, on Her Majesty's service", "NA": 'a 12" record; rare', "北京": "首都"}
TSV = "".join(f"{label}\t{text}\n" for label, text in TEXTS.items())
FRAME = pd.DataFrame({"Entity": list(TEXTS), "Description": list(TEXTS.values())})


def read(tmp_path, text, name="texts.csv", **options):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return kg.read_descriptions(tmp_path / name, **options)


@pytest.mark.parametrize(
    "text",
    [
        TSV,
        "\ufeff" + TSV.replace("\n", "\r\n\r\n"),
        "id\ttext\n" + TSV,
        "ID\tAbout\n" + TSV,
        "drug\tGloss\n" + TSV + "drug\tGloss\n" + TSV,
        "Our catalogue\n\nlabel\tdescription\n" + TSV,
        "Catalogue, second edition\n" + FRAME.to_csv(index=False),
        FRAME.to_csv(),
        FRAME.to_csv(sep=";", index=False),
        FRAME.to_csv(sep="\t", index=False),
        FRAME.to_csv(header=False, index=False),
        FRAME.iloc[:, ::-1].assign(year=1999).to_csv(index=False),
        TSV.replace("\n", "\t\t\n"),
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == TEXTS


def test_objects_and_gzip(tmp_path):
    by_label = FRAME.set_index("Entity")
    for source in (TEXTS, FRAME, by_label, by_label["Description"], list(TEXTS.items())):
        assert kg.read_descriptions(source) == TEXTS
    assert kg.read_descriptions(FRAME.to_numpy()) == TEXTS
    assert read(tmp_path, gzip.compress(TSV.encode()), "texts.tsv.gz") == TEXTS
    assert kg.read_descriptions({np.int64(5): None, 6.0: np.nan, "x": 7}) == {
        5: "",
        6: "",
        "x": "7",
    }


def test_a_first_row_about_a_word_that_could_name_a_column_is_kept(tmp_path):
    assert read(tmp_path, "entity\tthat which exists\n" + TSV)["entity"] == "that which exists"
    assert read(tmp_path, "name\ttext\n" + TSV, header=False)["name"] == "text"


def test_several_columns_make_one_text(tmp_path):
    text = "id,name,abstract\n1,Lyon,a city\n2,Rhône,\n"
    with pytest.raises(ValueError, match=r"expected 2 columns.*columns=\(0, 1\)"):
        read(tmp_path, text)
    found = read(tmp_path, text, columns=("ID", "name", "abstract"))
    assert found == {"1": "Lyon: a city", "2": "Rhône"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "a\tone\nb\ttwo\na\tthree\n",
            r'"a" has two texts, "one" \(line 1\) and "three" \(line 3\)',
        ),
        ("a,one\nb,two, or so\nc,three\n", "line 2: expected 2 fields, found 3.*Put quotes"),
        ("a\tone that\ngoes on\nb\ttwo\n", "line 2: expected 2 fields, found 1"),
        ("a\tone\n\ttwo\n", 'line 2: the label is empty, beside "two"'),
        ("a\tlikes\tb\nb\tlikes\tc\n", "expected 2 columns"),
        ("id,text\n", "no descriptions"),
        ("", "no descriptions"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, text)


def test_bad_objects():
    for source, message in [
        ({5: "one", "5": "two"}, "two texts"),
        (pd.Series(["one", "two"], ["a", "a"]), "two texts"),
        (["a text", "another"], "needs its label"),
        ({"a": ["one", "two"]}, '"a" must be text'),
        ({"a": "half a pair \ud83d"}, '"a" must be text'),
    ]:
        with pytest.raises(ValueError, match=message):
            kg.read_descriptions(source)


@given(st.lists(st.text('ab ,;"\n\té中', min_size=1).map("x{}x".format), min_size=1, max_size=8))
def test_what_pandas_writes_is_read_back(tmp_path_factory, texts):
    frame = pd.DataFrame({"id": [f"e{i}" for i in range(len(texts))], "text": texts})
    found = read(tmp_path_factory.mktemp("texts"), frame.to_csv(index=False))
    assert found == dict(frame.to_numpy())


def test_a_data_set_puts_names_first(tmp_path):
    (tmp_path / "descriptions.tsv").write_text("1\ta city\n2\ta river\n")
    (tmp_path / "Names.csv").write_text("1,Lyon\n3,Alps\n")
    assert kg.datasets.load_descriptions(tmp_path) == {
        "1": "Lyon: a city",
        "2": "a river",
        "3": "Alps",
    }
    assert kg.datasets.load_descriptions(tmp_path, names=False) == {"1": "a city", "2": "a river"}
    assert (
        list(kg.datasets.load_descriptions("sample")) == kg.datasets.load("sample").train.entities
    )


@pytest.mark.parametrize(("name", "count"), [("wn18rr", 40_943), ("fb15k", 14_010), ("umls", 135)])
def test_real_files_are_read_to_the_letter(data, name, count):
    with gzip.open(data / name / "descriptions.tsv.gz", "rt", encoding="utf-8") as file:
        expected = dict(line.strip().split("\t") for line in file)
    assert kg.datasets.load_descriptions(data / name, names=False) == expected
    assert len(expected) == count
