import gzip
import zipfile

import numpy as np
import pandas as pd
import pytest

import kgkeras as kg
from kgkeras import limits
from kgkeras.errors import LimitError


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet"])
def test_the_length_of_a_label(tmp_path, ending):
    def read(length):
        frame, path = (
            pd.DataFrame({"h": "b", "r": "in", "t": ["é" * length]}),
            tmp_path / f"f.{ending}",
        )
        write = {
            "csv": lambda: frame.to_csv(path, index=False, header=False),
            "jsonl": lambda: frame.to_json(path, orient="records", lines=True),
            "parquet": lambda: frame.to_parquet(path),
        }
        write[ending]()
        return kg.read_triples(path)

    assert len(read(131_072).entities[1]) == 131_072
    with pytest.raises(ValueError, match=r"limit.*131,?072"):
        read(131_073)


def test_a_line_without_end(tmp_path):
    (path := tmp_path / "f.csv").write_bytes(b"a," * 10_000_000)
    with pytest.raises(LimitError, match="a line is over the limit"):
        kg.read_triples(path)


def test_a_json_file_may_be_one_long_line(tmp_path):
    (path := tmp_path / "f.json").write_text(f'[["a", "r", "b"],{" " * 20_000_000}["b", "r", "c"]]')
    assert list(kg.read_triples(path)) == [("a", "r", "b"), ("b", "r", "c")]


def test_a_term_without_end(tmp_path):
    (path := tmp_path / "f.nt").write_bytes(b"<a:" + b"a" * 20_000_000)
    with pytest.raises(LimitError, match=r"f\.nt: a term is over"):
        kg.read_triples(path)


def test_how_far_an_archive_expands(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "_FREE_BYTES", 1000)
    filler = b"\n" * 5_000_000
    for name in ("f.csv.gz", "f.nt.gz", "f.jsonl.gz"):
        (tmp_path / name).write_bytes(gzip.compress(filler))
    for name in ("f.xlsx", "m.keras"):
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("assets/labels.json", filler)
    pd.DataFrame(np.zeros((500_000, 3), np.int8)).to_parquet(tmp_path / "f.parquet")
    for path in tmp_path.iterdir():
        with pytest.raises(LimitError, match="200 times its size"):
            (kg.load_model if path.suffix == ".keras" else kg.read_triples)(path)


def test_the_number_of_ids(monkeypatch):
    monkeypatch.setattr(limits, "MOST_IDS", 3)
    with pytest.raises(LimitError, match="has 4 ids"):
        kg.read_triples([("a", "r", "b"), ("c", "r", "d")])
