import csv
import io
from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from kgkeras.data import sources
from kgkeras.data.files import opening

pieces = st.sampled_from(["a", "é", " ", ",", "\n", "\r\n", "\r", "\x0b", ',"b,\n",'])


@given(st.lists(pieces, max_size=30).map("".join), st.sampled_from([1, 5, 1000]))
def test_stretches_of_any_length_give_what_csv_reads(tmp_path_factory, text, length):
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    path.write_bytes(text.encode())
    reader, wanted, line = csv.reader(io.StringIO(text, newline="")), [], 1
    for row in reader:
        if any(row := [cell.strip() for cell in row]):
            wanted.append((line, row))
        line = reader.line_num + 1
    with mock.patch.object(opening, "_CHARACTERS_AT_ONCE", length):
        found = sources.open_source(path, "triples", sources.Reading(separator=","))
    assert [(line, found.row(i)) for i, line in enumerate(found.lines)] == wanted
