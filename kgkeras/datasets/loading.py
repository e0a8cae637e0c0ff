"""Reading a folder of train, validation and test files, and its texts."""

import os
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kgkeras.data.columns import Columns, Extra, MissingColumnError, plain_name
from kgkeras.data.descriptions import joined, read_descriptions
from kgkeras.data.files.opening import COMPRESSIONS
from kgkeras.data.graph import Splits
from kgkeras.data.numbering import build_graphs
from kgkeras.data.read import read_columns, weight_column
from kgkeras.data.sources import ENDINGS, Reading, is_table
from kgkeras.data.triples import NO_TRIPLES, new_rows
from kgkeras.data.values import parse_truth
from kgkeras.data.vocabulary import Label
from kgkeras.datasets.catalog import CATALOG
from kgkeras.errors import report

SAMPLE = Path(__file__).parent / "sample"

_SPLITS = {"train": "train|training", "valid": "valid|validation|val|dev", "test": "test|testing"}
_STEMS = {**_SPLITS, "names": "names?", "descriptions": "descriptions?"}
_ENDING = "".join(f"({'|'.join(map(re.escape, each))})?" for each in (ENDINGS, COMPRESSIONS))


def load(
    name_or_folder: str | os.PathLike[str],
    columns: Columns | None = None,
    *,
    header: bool | None = None,
    separator: str | None = None,
    weight: str | int | None = None,
    **options: Any,
) -> Splits:
    """Loads `(train, valid, test)` over one set of labels.

    ```python
    train, valid, test = kg.datasets.load("sample")
    train, valid, test = kg.datasets.load("fb15k-237")  # downloaded once
    ```

    A held-out fact whose entity is not in `train` is kept, as benchmarks require, and
    `evaluate` reports how many there are. One that repeats a fact of an earlier split is
    left out of the later one, with a warning.

    Args:
        name_or_folder: `"sample"`, the name of a benchmark set, an OpenKE folder, or a folder
            with files named `train`, `valid` (or `dev`) and `test`, in any format that
            `read_triples` takes. Only `train` must be there.
        columns: as in `read_triples`.
        header: as in `read_triples`.
        separator: as in `read_triples`.
        weight: as in `read_triples`. Only `train` must have that column.
        **options: as in `read_triples`.
    """
    folder = _folder(name_or_folder, "read_triples")
    files = {split: path for split in _SPLITS if (path := _find(folder, split))}
    if "train" not in files:
        raise FileNotFoundError(f"{folder}: there is no train.tsv, train.csv or the like.")
    reading, extra = Reading(columns, header, separator, **options), weight_column(weight)
    tables = [(str(files["train"]), read_columns(files["train"], reading, extra, all_true=True))]
    tables += [(str(path), _held_out(path, reading, extra)) for path in [*files.values()][1:]]
    graphs = dict(zip(files, build_graphs(tables), strict=True))
    parts = [graphs["train"]]
    for split in ("valid", "test"):
        graph = graphs.get(split, parts[0].with_ids(NO_TRIPLES))
        parts.append(graph.take(new_rows(graph.ids, np.concatenate([p.ids for p in parts]))))
        parts[-1].name = str(files.get(split, f"the {split} split of {folder}"))
        parts[-1].repeats = graph.repeats
        if shared := len(graph) - len(parts[-1]):
            report(f"{shared:,} facts of {files[split]} are in an earlier split, and count there.")
    return Splits.of(parts)


def _held_out(path: Path, reading: Reading, weight: Extra | None) -> list[pd.Series]:
    """Such a file may lack the weights, or have false triples that a column marks."""
    try:
        return read_columns(path, reading, weight, all_true=True)
    except ValueError as error:
        if weight and isinstance(error, MissingColumnError):
            return _held_out(path, reading, None)
        try:
            *triple, truth = read_columns(path, reading, Extra(None, parse_truth))
        except ValueError:
            raise error from None
    report(f"{(~truth).sum():,} triples of {path} are marked false, and are left out.")
    return [column[truth.to_numpy()] for column in triple]


def load_descriptions(
    name_or_folder: str | os.PathLike[str], names: bool = True
) -> dict[Label, str]:
    """Loads a data set's mapping from label to text.

    Args:
        name_or_folder: `"sample"`, or a folder with a file named `descriptions` or `names`,
            with the endings that `load` takes.
        names: whether an entity's name, if the folder has names, stands before its description,
            as in "Lyon: city in France".
    """
    folder = _folder(name_or_folder, "read_descriptions")
    paths = [_find(folder, "names") if names else None, _find(folder, "descriptions")]
    parts = [read_descriptions(path) for path in paths if path]
    if not parts:
        raise FileNotFoundError(f"{folder}: there is no descriptions.tsv or descriptions.csv.")
    labels = (label for part in parts for label in part)
    return {label: joined(part.get(label, "") for part in parts) for label in labels}


def _folder(name_or_folder: str | os.PathLike[str], reader: str) -> Path:
    if name_or_folder == "sample":
        return SAMPLE
    folder = Path(name_or_folder).expanduser()
    if is_table(folder):
        raise NotADirectoryError(f"{folder} is a file. Read it with kg.{reader}.")
    if folder.is_dir():
        return folder
    name = {plain_name(name): name for name in CATALOG}.get(plain_name(name_or_folder))
    if name is None or not re.fullmatch(r"[\w-]+", os.fspath(name_or_folder)):
        raise FileNotFoundError(
            f"{folder}: there is no such file or folder, and the named sets are "
            f"{['sample', *CATALOG]}."
        )
    from kgkeras.datasets.download import fetch  # pooch is slow to import.

    return fetch(name)


def _find(folder: Path, split: str) -> Path | None:
    """OpenKE's files count only where there are no others."""
    found: list[Path] = []
    for name in (f"({_STEMS[split]}){_ENDING}", rf"{split}2id\.txt"):
        paths = (path for path in folder.iterdir() if re.fullmatch(name, path.name, re.IGNORECASE))
        found = found or sorted(filter(is_table, paths))
    if len(found) > 1:
        raise ValueError(
            f"{folder}: both {found[0].name} and {found[1].name} could be the {split} file. "
            "Keep one."
        )
    return found[0] if found else None
