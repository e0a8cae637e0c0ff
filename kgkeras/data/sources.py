"""Choosing the reader for a file or an object. All kinds of table come through here."""

import os
from pathlib import Path
from typing import Any, Literal, NamedTuple

from kgkeras.data import networks
from kgkeras.data.cells import Cells
from kgkeras.data.columns import Columns
from kgkeras.data.files import openke, rdf, records, sheets, text
from kgkeras.data.files.opening import ending
from kgkeras.data.table import Table

_PARQUET, _JSON_LINES = (".parquet", ".pq"), (".jsonl", ".ndjson")
ENDINGS = (
    *(".tsv", ".csv", ".txt", ".tab", ".json"),
    *(*_JSON_LINES, *_PARQUET, *sheets.ENDINGS, *rdf.ENDINGS),
)
# Cut at their commas or spaces, some of these would pass for a table.
_UNREAD = {
    **dict.fromkeys((".n3", ".rdf", ".owl", ".jsonld", ".xml"), "Convert it to Turtle"),
    **dict.fromkeys((".zip", ".tar", ".tgz", ".7z", ".zst"), "Unpack it first"),
    **dict.fromkeys((".graphml", ".gexf", ".gml"), "Read it with NetworkX, and pass that graph"),
}


class Reading(NamedTuple):
    """The options of `read_triples` and `read_descriptions`."""

    columns: Columns | None = None
    header: bool | None = None
    separator: str | None = None
    encoding: str = "utf-8"
    sheet: str | int | None = None
    literals: bool | None = None
    language: str = "en"


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def is_table(path: Path) -> bool:
    """Whether a path is one table, and no folder of splits."""
    return path.exists() and (not path.is_dir() or ending(path) in _PARQUET)


def open_source(
    source: Any, content: Literal["triples", "descriptions", "types"], reading: Reading
) -> Cells | Table:
    """Gives cells where a header has still to be found, and otherwise a table."""
    if networks.is_network(source):
        named = reading.columns is not None
        is_facts = content == "triples"
        source = networks.edge_table(source, named) if is_facts else networks.node_table(source)
    if not is_path(source):
        return Table(source, f"The {content}")
    path, encoding = Path(source).expanduser(), reading.encoding
    if (kind := ending(path)) in _PARQUET:
        return records.read_parquet(path)
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Read it with kg.datasets.load.")
    if kind in _UNREAD:
        raise ValueError(f"{path}: {kind} files cannot be read. {_UNREAD[kind]}.")
    if kind in sheets.ENDINGS:
        return sheets.read_cells(path, reading.sheet)
    if kind in _JSON_LINES:
        return records.read_json_lines(path, encoding)
    if kind == ".json":
        return records.read_json(path, encoding)
    if kind in rdf.ENDINGS:
        if content == "triples":
            return rdf.read_facts(path, encoding, reading.literals)
        if content == "types":
            return rdf.read_types(path, encoding)
        return rdf.read_texts(path, encoding, reading.language)
    if content == "triples" and reading.columns is None and openke.holds_facts(path):
        return openke.read_facts(path, encoding)
    return text.read_cells(path, reading.separator, encoding, 3 if content == "triples" else 2)
