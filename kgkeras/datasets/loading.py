"""Reading a folder of train, validation and test files, and its texts."""

import os
import re
from pathlib import Path

import numpy as np
import pandas as pd

from kgkeras.data.columns import Columns, MissingColumnError
from kgkeras.data.descriptions import joined, read_descriptions
from kgkeras.data.graph import Splits
from kgkeras.data.read import build_graphs, read_columns, weight_column
from kgkeras.data.triples import NO_TRIPLES, new_rows
from kgkeras.data.vocabulary import Label
from kgkeras.errors import report

NAMED = {"sample": Path(__file__).parent / "sample"}

_SPLITS = {"train": "train|training", "valid": "valid|validation|val|dev", "test": "test|testing"}
_STEMS = {**_SPLITS, "names": "names?", "descriptions": "descriptions?"}


def load(
    name_or_folder: str | os.PathLike[str],
    columns: Columns | None = None,
    *,
    header: bool | None = None,
    separator: str | None = None,
    weight: str | int | None = None,
) -> Splits:
    """Loads `(train, valid, test)` over one set of labels.

    ```python
    train, valid, test = kg.datasets.load("sample")
    ```

    A held-out fact whose entity is not in `train` is kept, as benchmarks require, and
    `evaluate` reports how many there are. One that repeats a fact of an earlier split is
    left out of the later one, with a warning.

    Args:
        name_or_folder: `"sample"`, or a folder with files named `train`, `valid` (or `dev`)
            and `test`, ending in `.tsv`, `.csv` or `.txt`, gzipped or not. Only `train`
            must be there.
        columns: as in `read_triples`.
        header: as in `read_triples`.
        separator: as in `read_triples`.
        weight: as in `read_triples`. Only `train` must have that column.
    """
    folder = _folder(name_or_folder, "read_triples")
    files = {split: path for split in _SPLITS if (path := _find(folder, split))}
    if "train" not in files:
        raise FileNotFoundError(f"{folder}: there is no train.tsv, train.csv or train.txt.")

    def read(split: str) -> list[pd.Series]:
        try:
            return read_columns(files[split], columns, header, separator, weight_column(weight))
        except MissingColumnError:
            if split == "train":
                raise
            return read_columns(files[split], columns, header, separator)

    graphs = dict(zip(files, build_graphs([(str(files[s]), read(s)) for s in files]), strict=True))
    parts = [graphs["train"]]
    for split in ("valid", "test"):
        graph = graphs.get(split, parts[0].with_ids(NO_TRIPLES))
        parts.append(graph.take(new_rows(graph.ids, np.concatenate([p.ids for p in parts]))))
        parts[-1].name = str(files.get(split, f"the {split} split of {folder}"))
        if shared := len(graph) - len(parts[-1]):
            report(f"{shared:,} facts of {files[split]} are in an earlier split, and count there.")
    return Splits.of(parts)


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
    named = NAMED.get(name_or_folder) if isinstance(name_or_folder, str) else None
    folder = named or Path(name_or_folder).expanduser()
    if folder.is_file():
        raise NotADirectoryError(f"{folder} is a file. Read it with kg.{reader}.")
    if not folder.is_dir():
        raise FileNotFoundError(
            f"{folder}: there is no such file or folder, and the named sets are {list(NAMED)}."
        )
    return folder


def _find(folder: Path, split: str) -> Path | None:
    pattern = re.compile(rf"({_STEMS[split]})(\.(tsv|csv|txt|tab))?(\.gz)?", re.IGNORECASE)
    found = sorted(p for p in folder.iterdir() if pattern.fullmatch(p.name) and p.is_file())
    if len(found) > 1:
        raise ValueError(
            f"{folder}: both {found[0].name} and {found[1].name} could be the {split} file. "
            "Keep one."
        )
    return found[0] if found else None
