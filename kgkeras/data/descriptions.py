"""Reading a text for each entity."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from kgkeras.data.cells import HEADER_WITHIN, Cells
from kgkeras.data.columns import Columns, find_name, plain_name
from kgkeras.data.sources import Reading, open_source
from kgkeras.data.table import Table
from kgkeras.data.vocabulary import Label, as_label

_TEXT_NAME = re.compile(
    r"(entity|node|item|long|short)?"
    r"(description|desc|text|gloss|definition|abstract|summary|comment)s?"
)
_LABEL_NAME = re.compile(
    r"(entity|node|item|subject|head)s?(id|name|label)?|(id|label|name|title|key|uri|iri)s?"
)


def read_descriptions(
    source: Any,
    columns: Columns | None = None,
    *,
    header: bool | None = None,
    separator: str | None = None,
    **options: Any,
) -> dict[Label, str]:
    """Reads a mapping from each entity's label to its text.

    ```python
    kg.read_descriptions("descriptions.tsv")
    kg.read_descriptions(frame, columns=("id", "name", "abstract"))
    kg.read_descriptions({"Lyon": "a city in France"})
    ```

    A missing text becomes an empty one. Two different texts for one label are an error.

    Args:
        source: a file as in `read_triples`, a DataFrame, a mapping, a Series that is indexed by
            label, (label, text) pairs, or a NetworkX graph whose nodes have a text.
        columns: the names or positions of the labels' column, then of the texts'. Several
            texts are joined by a colon; a name belongs first. By default the columns are found
            by name or, if there are two, taken in order.
        header: whether a file has a header. By default this is worked out.
        separator: the character between a file's fields. By default this is worked out.
        **options: `encoding` and `sheet` as in `read_triples`, and the `language` that is
            preferred among RDF's labels and comments, by default `"en"`.
    """
    if columns is not None and (isinstance(columns, str) or len(columns) < 2):
        raise ValueError(f"`columns` must name the label, then the text. Received: {columns!r}")
    opened = open_source(source, "descriptions", Reading(separator=separator, **options))
    if isinstance(opened, Cells):
        return _from_cells(opened, columns, header)
    return _gather(_rows(opened, columns), opened.at, opened.name)


def _rows(table: Table, columns: Columns | None) -> Iterable[Sequence[Any]]:
    source = table.content
    row = Mapping if columns is None else Mapping | list | tuple
    if isinstance(source, list) and source and all(isinstance(each, row) for each in source):
        source = pd.DataFrame(source, dtype=object)
    if isinstance(source, pd.DataFrame):
        name = source.index.name
        if source.shape[1] == 1 or (name is not None and name not in source):
            source = source.reset_index()
        positions = _choose(table.name, list(source), columns)
        return source.iloc[:, positions].itertuples(index=False, name=None)
    if isinstance(source, Mapping | pd.Series):
        return source.items()
    if isinstance(source, Iterable):
        return (_pair(pair, table, i) for i, pair in enumerate(source))
    raise TypeError(f"Expected a path, a table or a mapping of texts. Received: {source!r}")


def joined(parts: Iterable[str]) -> str:
    return ": ".join(filter(None, parts))


def _pair(pair: Any, table: Table, row: int) -> Sequence[Any]:
    if isinstance(pair, str | Mapping) or not pd.api.types.is_list_like(pair) or len(pair) != 2:
        raise table.error(row, "each description needs its label, as (label, text)", pair)
    return pair


def _from_cells(cells: Cells, columns: Columns | None, header: bool | None) -> dict[Label, str]:
    at = None if header is False else _find_header(cells, columns, bool(header))
    names = [] if at is None else cells.row(at)[: cells.used[at]]
    rows = np.arange(0 if at is None else at + 1, len(cells))
    # Files that were joined repeat their header.
    repeats = rows[np.asarray(cells.column(0, rows)) == names[0]] if names else []
    rows = np.setdiff1d(rows, [row for row in repeats if cells.row(row)[: len(names)] == names])
    if not len(rows):
        raise ValueError(f"{cells.name}: the file has no descriptions.")

    width = len(names) or max(int(np.bincount(cells.used[rows]).argmax()), 2)
    if columns is not None and not names:
        width = max(width, int(np.bincount(cells.widths[rows]).argmax()))
    for row in rows[(cells.widths[rows] < 2) | (cells.used[rows] > width)][:1]:
        advice = cells.quoting_advice("text")
        if cells.widths[row] < 2 or cells.separator in ("\t", " "):
            advice = "Save texts with tabs or line breaks as CSV, and put a header under a title."
        raise cells.error(row, f"expected {width} fields, found {cells.widths[row]}", advice)
    positions = _choose(cells.name, names or [""] * width, columns)
    table = zip(*(cells.column(position, rows).to_pylist() for position in positions), strict=True)
    return _gather(table, lambda row: cells.at(rows[row]), cells.name)


def _find_header(cells: Cells, columns: Columns | None, sure: bool) -> int | None:
    """Rows above a header are a title, so they must have one cell each."""
    wanted = [name for name in columns or () if isinstance(name, str)]
    for at in range(min(len(cells), HEADER_WITHIN)):
        row = [cell for cell in cells.row(at) if cell]
        if wanted and all(find_name(name, row) is not None for name in wanted):
            return at
        if len(row) > 1 and not wanted:
            plain = list(map(plain_name, row))
            labelled = _LABEL_NAME.fullmatch(plain[0]) and not any(" " in cell for cell in row)
            if sure or labelled or any(map(_TEXT_NAME.fullmatch, plain[1:])):
                return at
            if _TEXT_NAME.fullmatch(plain[0]) and any(map(_LABEL_NAME.fullmatch, plain[1:])):
                return at
            if not _header_follows(cells, at):
                return None
    return None


def _header_follows(cells: Cells, at: int) -> bool:
    """A title may hold the separator, if a header that leaves no doubt comes next."""
    plain = list(map(plain_name, cells.row(at + 1))) if at + 1 < len(cells) else []
    return any(map(_TEXT_NAME.fullmatch, plain)) and any(map(_LABEL_NAME.fullmatch, plain))


def _choose(place: str, names: list[Any], columns: Columns | None) -> list[int]:
    if columns is not None:
        found = [c if isinstance(c, Integral) else find_name(str(c), names) for c in columns]
        for column, position in zip(columns, found, strict=True):
            if position not in range(len(names)):
                raise ValueError(f"{place} has no column {column!r}. Its columns are {names}.")
        return found  # type: ignore[return-value]
    plain = list(map(plain_name, names))
    # pandas writes its index as a first column with no name.
    indexed = len(names) > 2 and plain[0] in ("", "unnamed0") and all(plain[1:])
    positions = range(indexed, len(names))
    texts = [i for i in positions if _TEXT_NAME.fullmatch(plain[i])]
    others = [i for i in positions if i not in texts]
    labels = others if len(others) == 1 else [i for i in others if _LABEL_NAME.fullmatch(plain[i])]
    labels = [plain.index("node")] if "node" in plain else labels
    if len(labels) == len(texts) == 1:
        return [*labels, *texts]
    if len(positions) == 2:
        return list(positions)
    raise ValueError(
        f"{place}: expected 2 columns (label, text), found {names if any(plain) else len(names)}. "
        "Say which hold the label and the text, as in columns=(0, 1)."
    )


def _gather(rows: Iterable[Sequence[Any]], at: Callable[[int], str], name: str) -> dict[Label, str]:
    found: dict[str, tuple[Label, str, int]] = {}
    for row, (label, *parts) in enumerate(rows):
        if _is_missing(label) or not str(label).strip():
            raise ValueError(f'{name}, {at(row)}: the label is empty, beside "{_cut(parts[0])}".')
        label = as_label(label)
        text = joined(_text(part, label) for part in parts)
        _, earlier, first = found.get(str(label), (label, "", row))
        if not earlier:
            found[str(label)] = label, text, row
        elif text and text != earlier:
            raise ValueError(
                f'{name}: "{label}" has two texts, "{_cut(earlier)}" ({at(first)}) and '
                f'"{_cut(text)}" ({at(row)}). Keep one, or join them.'
            )
    return {label: text for label, text, _ in found.values()}


def _text(value: Any, label: Label) -> str:
    if _is_missing(value):
        return ""
    try:
        text = value.decode() if isinstance(value, bytes) else value
        if isinstance(text, str | int | float | np.number):
            return str(text).strip().encode().decode()
    except UnicodeError:
        pass
    raise ValueError(f'The description of "{label}" must be text. Received: {_cut(repr(value))}')


def _is_missing(value: Any) -> bool:
    return pd.api.types.is_scalar(value) and bool(pd.isna(value))


def _cut(value: Any) -> str:
    text = str(value)
    return text if len(text) <= 60 else text[:60] + "..."
