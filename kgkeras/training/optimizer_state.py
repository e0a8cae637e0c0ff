"""Building a user's optimizer on the tables, so that its state is saved in pieces like them."""

import functools
from typing import Any

import keras

from kgkeras.layers.checksummed import load_variables, save_variables
from kgkeras.optimizers import Adagrad
from kgkeras.training.row_optimizer import slot_owners


def build_on(
    optimizer: keras.optimizers.Optimizer,
    tables: list[keras.Variable],
    others: list[keras.Variable],
) -> None:
    if any(table.dtype == "float16" for table in tables) and not isinstance(optimizer, Adagrad):
        raise ValueError(
            f"{type(optimizer).__name__} would keep its state in float16, like the table, and "
            "lose its small numbers. Use kg.optimizers.RowwiseAdagrad or kg.optimizers.Adagrad."
        )
    optimizer.build(tables + others)
    for slot, owner in zip(
        optimizer.variables, slot_owners(optimizer, tables, others), strict=True
    ):
        if owner is not None:
            slot.table, slot.true_rows = owner, tables[owner].true_rows
    optimizer.save_own_variables = functools.partial(save_variables, optimizer.variables)
    optimizer.load_own_variables = functools.partial(_load, optimizer)


def _load(optimizer: keras.optimizers.Optimizer, store: Any) -> None:
    if sum(map(str.isdecimal, store.keys())) == len(optimizer.variables):
        load_variables(optimizer.variables, store, None)
    else:  # Keras warns that the state is another optimizer's.
        type(optimizer).load_own_variables(optimizer, store)
