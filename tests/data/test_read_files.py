import csv
import gzip

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgkeras as kg
from kgkeras.errors import DataWarning

FACTS = [("Paris", "capital_of", "France"), ("Lyon", "in", "France"), ("Paris", "in", "France")]
CLEAN = "Paris,capital_of,France\nLyon,in,France\nParis,in,France\n"
MANY = "".join(f"e{i},r{i % 2},e{i + 1}\n" for i in range(30))


@pytest.fixture
def read(tmp_path):
    def read(content, name="facts.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(kg.read_triples(path, **options))

    return read


SAVED_AS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "pipes": CLEAN.replace(",", " | "),
    "spaces": CLEAN.replace(",", "  "),
    "space after comma": CLEAN.replace(",", ", "),
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n  \n,,\n"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.split()),
    "header": "head,relation,tail\n" + CLEAN,
    "bom and header": "\ufeffSubject,Predicate,Object\n" + CLEAN,
    "short header": "h,r,t\n" + CLEAN,
    "title": "Cities of France\n\nhead,relation,tail\n" + CLEAN,
    "padded title": "Cities, by country,\n,,\nHEAD,RELATION,TAIL\n" + CLEAN,
    "excel hint": "sep=;\n" + ("head,relation,tail\n" + CLEAN).replace(",", ";"),
    "repeated header": "".join(f"head,relation,tail\n{line}\n" for line in CLEAN.split()),
    "other order": "Head,Tail,Relation,note\n" + "".join(f"{h},{t},{r},\n" for h, r, t in FACTS),
    "gephi": "Source,Target,Type\n" + "".join(f"{h},{t},{r}\n" for h, r, t in FACTS),
    "pandas index": pd.DataFrame(FACTS, columns=["head", "relation", "tail"]).to_csv(),
    "all quoted": pd.DataFrame(FACTS).to_csv(header=False, index=False, quoting=csv.QUOTE_ALL),
    "all quoted tsv": "".join('"{}"\t"{}"\t"{}"\n'.format(*fact) for fact in FACTS),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_saved_another_way_reads_the_same(read, form):
    assert read(SAVED_AS[form]) == FACTS


def test_gzip(read):
    assert read(gzip.compress(CLEAN.encode()), "facts.csv.gz") == FACTS


def test_labels_stay_as_typed(read):
    labels = ["NA", "nan", "null", "None", "true", "007", "7", "7.0", "1e3", "#1", "=1+1", "北京"]
    labels += ["القاهرة", "Zürich", "http://x/" + "a" * 500 + "1", "http://x/" + "a" * 500 + "2"]
    facts = [(label, "is", label) for label in labels]
    assert read("".join(",".join(fact) + "\n" for fact in facts)) == facts


def test_quotes_in_a_tsv_are_text(read):
    facts = [('12" vinyl', "format_of", "Blue"), ('"Heroes"', "by", "Bowie"), ('"a', "b", 'c"')]
    assert read("".join("\t".join(fact) + "\n" for fact in facts)) == facts
    assert read('"Heroes"\tby\tBowie\n') == [facts[1]]


def test_a_spreadsheets_quotes_in_a_tsv_are_not(read):
    assert read('"12"" vinyl"\tformat_of\tBlue\n') == [('12" vinyl', "format_of", "Blue")]


def test_separators_inside_labels(read):
    assert read('"Lyon, France",twin_of,Leeds\n') == [("Lyon, France", "twin_of", "Leeds")]
    assert read("a, b, c\tr\td, e\n") == [("a, b, c", "r", "d, e")]


@pytest.mark.parametrize(
    "text",
    ["head,part_of,body\narm,part_of,body\n", "h,r,t\nt,r,u\n", "Ann,relation,Bo\nBo,likes,Cy\n"],
)
def test_a_fact_is_not_taken_for_a_header(read, text):
    assert len(read(text)) == 2


def test_an_unknown_header_is_not_taken_for_a_fact(read):
    text = "drug,effect,disease\n" + MANY
    with pytest.raises(ValueError, match=r"line 1: this row could be a header or a fact"):
        read(text)
    assert read(text, header=True) == read(MANY)
    assert read(text, columns=("Drug", "effect", "disease")) == read(MANY)
    assert read(text, header=False)[0] == ("drug", "effect", "disease")


def test_own_names_around_a_relation_column(read):
    assert read("City,Relationship,Country\n" + MANY) == read(MANY)


def test_a_relation_may_be_called_relation(read):
    assert read("head,relation,tail\ntail,relation,b\n") == [("tail", "relation", "b")]


@pytest.mark.parametrize("first", ["source,type,end", "Ann,relation,Bo"])
def test_a_doubtful_header_is_asked_about(read, first):
    with pytest.raises(ValueError, match="line 1: this row could be a header or a fact"):
        read(f"{first}\na,type,b\n")
    assert read(f"{first}\na,type,b\n", header=True) == [("a", "type", "b")]


@pytest.mark.parametrize("first", ['"Lyon, France",twin_of,Leeds', "Paris,capital_of,France"])
def test_a_lone_first_fact_that_is_unlike_a_header(read, first):
    assert len(read(f"{first}\n{MANY}")) == 31


def test_columns_by_position(read):
    text = "".join(f"{h},{t},{r},x,{'y' * (h == 'Lyon')}\n" for h, r, t in FACTS)
    assert read(text, columns=(0, 2, 1)) == FACTS
    with pytest.raises(ValueError, match="expected 3 columns"):
        read(text)


def test_relation_in_the_last_column_is_noticed(read):
    text = "".join(f"e{i},e{i + 1},r{i % 2}\n" for i in range(30))
    with pytest.raises(ValueError, match="look like head, tail, relation"):
        read(text)
    assert read(text, columns=(0, 2, 1)) == read(MANY)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "\nNice,in\n", r'facts.csv, line 5: expected 3 fields .*found 2: "Nice,in"'),
        ("Nice,in\n" + CLEAN, "line 1: expected 3 fields"),
        ("a,b\nc,d\n", "line 1: expected 3 fields"),
        ("a,r,b\nc,r\n", "line 2: expected 3 fields"),
        ("a,r,b\nc,r,d,e\n", "line 2: expected 3 fields"),
        (CLEAN + "Lyon, France,in,Europe\n", "line 4: expected 3 fields .*found 4.*quotes"),
        (CLEAN + "Nice,,France\n", "line 4: the relation is empty"),
        (CLEAN + "Nice,in, \n", "line 4: the tail is empty"),
        ("head,relation,tail,weight\na,r,b,1\na,b,1\n", "line 3: expected 4 fields"),
        ('head,relation,tail,note\na,r,b,"two\nlines"\n,r,b,\n', "line 4: the head is empty"),
        ("Cities\n" + CLEAN, "line 1: .*title"),
        ("Paris,in,France\nhead,relation,tail\nLyon,in,France\n", "line 1: .*above the header"),
        (CLEAN + '"Nice,in,France\n' + CLEAN, "line 4: a quote"),
        ('"Nice,in,France\nLyon",in,France\n' + CLEAN, "line 1: a quote in the head runs on"),
        ("", "facts.csv: the file is empty"),
        ("\n \n", "the file is empty"),
        ("head,relation,tail\n", "header but no facts"),
        ("head,head,relation,tail\na,b,r,c\n", "two columns are named 'head'"),
        ("a,b;c;d,e\n", "could be separated by"),
        ((CLEAN * 900 + "Zürich,in,Schweiz\n").encode("cp1252"), "line 2701: this is not UTF-8"),
        (CLEAN.encode("utf-16"), "line 1: this is not UTF-8"),
        (CLEAN.encode("utf-16-le"), "line 1: this is not UTF-8"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_bad_input_names_the_cause_and_the_place(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_a_cut_gzip_file(read):
    with pytest.raises(ValueError, match="damaged or cut short"):
        read(gzip.compress(MANY.encode())[:-12], "facts.csv.gz")


def test_a_missing_column_lists_those_there_are(read):
    with pytest.raises(ValueError, match=r"no column 'x'.*'head'"):
        read("head,relation,tail\n" + CLEAN, columns=("x", "relation", "tail"))


def test_repeats_count_once_and_are_reported(read):
    with pytest.warns(DataWarning, match="3 rows .* repeat"):
        assert read(CLEAN * 2) == FACTS


labels = st.text("ab7.,;\"'# é北", min_size=1, max_size=6).filter(lambda s: s == s.strip())


@given(st.lists(st.tuples(labels, labels, labels), min_size=1, unique=True), st.sampled_from(",;"))
def test_what_a_csv_writer_wrote_reads_back(tmp_path_factory, facts, separator):
    path = tmp_path_factory.mktemp("csv") / "facts.csv"
    frame = pd.DataFrame(facts, columns=["head", "relation", "tail"])
    frame.to_csv(path, sep=separator, index=False)
    assert list(kg.read_triples(path)) == facts


@pytest.mark.filterwarnings("ignore::kgkeras.errors.DataWarning")
@pytest.mark.parametrize(("name", "separator"), [("GoT.csv", ","), ("kg.txt", "\t")])
def test_wild_files(data, name, separator):
    path = data / "wild" / name
    rows = [tuple(line.split(separator)) for line in path.read_text("utf-8").splitlines()]
    assert list(kg.read_triples(path)) == list(dict.fromkeys(rows))
