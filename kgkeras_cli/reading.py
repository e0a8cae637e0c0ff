"""The facts that a command's arguments name."""

import os
from argparse import Namespace
from pathlib import Path
from typing import Any

import kgkeras as kg
from kgkeras.data.sources import is_table
from kgkeras.data.triples import union


def facts(args: Namespace) -> kg.Graph | kg.Splits:
    source = "sample" if args.source is None else args.source
    if args.source and os.path.exists(source):
        source = Path(source)  # A folder of the user's wins over a named set.
    is_file = isinstance(source, Path) and is_table(source)
    read = kg.read_triples if is_file else kg.datasets.load
    return read(source, weight=getattr(args, "weight", None), **options(args))


def false_triples(args: Namespace) -> kg.Graph | None:
    return None if args.false is None else kg.read_triples(args.false, **options(args))


def options(args: Namespace) -> dict[str, Any]:
    names = ("columns", "header", "separator", "encoding", "sheet", "literals")
    return {name: value for name in names if (value := getattr(args, name)) is not None}


def splits(args: Namespace) -> kg.Splits:
    """Reads the source, and holds out from its training facts any split that it lacks."""
    data = facts(args)
    if isinstance(data, kg.Graph):
        return data.split(args.valid, args.test, args.seed)
    if len(data.valid) and len(data.test):
        return data
    shares = (0 if len(data.valid) else args.valid, 0 if len(data.test) else args.test)
    more = data.train.split(*shares, args.seed)
    held_out = [union(old.ids, new.ids) for old, new in zip(data[1:], more[1:], strict=True)]
    return kg.Splits.of([more.train, *map(data.train.with_ids, held_out)])
