import csv

import openpyxl
import pandas as pd
import pytest

import kgkeras as kg

LABELS = ["=1+1", "{=A1}", "+x", " @cmd", "-2+3", "-5", "007", "a;=b", "http://x.org", "北京"]
FRAME = pd.DataFrame({"head": LABELS, "score": -1.5})


def test_a_workbook_holds_text_cells(tmp_path):
    kg.write_table(FRAME, path := tmp_path / "t.xlsx")
    rows = list(openpyxl.load_workbook(path).active.rows)[1:]
    assert [(a.value, a.data_type, b.value) for a, b in rows] == [(x, "s", -1.5) for x in LABELS]
    with pytest.raises(ValueError, match="32,767 characters"):
        kg.write_table(pd.DataFrame({"head": ["x" * 40_000]}), path)
    assert len(pd.read_excel(path)) == len(LABELS)


@pytest.mark.parametrize(("ending", "separator"), [("csv", ","), ("TSV", "\t")])
def test_no_cell_of_a_text_file_starts_a_formula(tmp_path, ending, separator):
    kg.write_table(FRAME, path := tmp_path / f"t.{ending}")
    _, *rows = csv.reader(path.read_text("utf-8-sig").splitlines(), delimiter=separator)
    wanted = ["'=1+1", "{=A1}", "'+x", "' @cmd", "'-2+3", *LABELS[5:]]
    assert rows == [[label, "-1.5"] for label in wanted]


def test_parquet_keeps_labels_and_other_endings_are_refused(tmp_path):
    kg.write_table(FRAME, path := tmp_path / "t.parquet")
    assert pd.read_parquet(path)["head"].tolist() == LABELS
    with pytest.raises(ValueError, match="must end in"):
        kg.write_table(FRAME, tmp_path / "t.html")
