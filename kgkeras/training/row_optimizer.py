"""Running any element-wise Keras optimizer on a few rows of its tables."""

import math
from collections.abc import Callable, Sequence

import keras
from keras import ops

from kgkeras import backend
from kgkeras.backend import Tensor

_NOT_ELEMENT_WISE = ("Adafactor", "Lamb", "Muon", "LossScaleOptimizer", "MultiOptimizer")


def check_optimizer(optimizer: keras.optimizers.Optimizer) -> None:
    """Refuses an optimizer whose update of one row depends on the rows that a step leaves."""
    for cls in type(optimizer).__mro__:
        if cls.__name__ in _NOT_ELEMENT_WISE:
            raise ValueError(
                "A step updates only its batch's rows, which needs an element-wise optimizer "
                f"such as Adam, Adagrad or SGD. Received: {cls.__name__}"
            )
    for option in ("use_ema", "gradient_accumulation_steps"):
        if getattr(optimizer, option):
            raise ValueError(f"A step updates only its batch's rows, so `{option}` cannot work.")


class RowOptimizer:
    """A twin of the user's optimizer, built on tables that are only as tall as a batch needs.

    A step copies the touched rows and their optimizer state into the twin, lets the twin's
    own code update them, and writes them back in place. The user's optimizer holds all
    lasting state, so callbacks, schedules and saving work on it as usual.

    Args:
        optimizer: built on `tables`, then `others`.
        tables: the variables that are updated by rows.
        heights: the number of rows that a step touches in each table.
        others: the variables that are updated whole.
    """

    def __init__(
        self,
        optimizer: keras.optimizers.Optimizer,
        tables: Sequence[keras.Variable],
        heights: Sequence[int],
        others: Sequence[keras.Variable],
    ) -> None:
        self._tables, self._others = list(tables), list(others)
        self.twin, self._rows = _twin(optimizer, self._tables, heights, self._others)
        owners = slot_owners(optimizer, self._tables, self._others)
        self._state = [
            *zip(self._tables, self._rows, range(len(tables)), strict=True),
            *zip(optimizer.variables, self.twin.variables, owners, strict=True),
        ]

    def minimize(
        self,
        loss: Callable[..., Tensor],
        row_ids: Sequence[Tensor],
        state: Sequence[keras.Variable],
        frozen: Sequence[Tensor] | None = None,
    ) -> Tensor:
        """Takes one step and returns the loss.

        Args:
            loss: a function of each table's rows.
            row_ids: for each table, distinct rows, padded with repeats of the first.
            state: the other variables that `loss` reads.
            frozen: if given, marks the rows of each table that stay as they are. All other
                variables then stay too.
        """
        before = [w if t is None else backend.take_rows(w, row_ids[t]) for w, _, t in self._state]
        for (_, part, _), old in zip(self._state, before, strict=True):
            part.assign(old)

        others = self._others if frozen is None else []
        pairs = zip(self._tables + others, self._rows + others, strict=True)
        trained = [part for whole, part in pairs if whole.trainable]
        fixed = [v for v in (*self._rows, *state) if not any(v is t for t in trained)]
        value, gradients = backend.gradients(
            lambda: self.twin.scale_loss(loss(*map(ops.convert_to_tensor, self._rows))),
            trained,
            fixed,
        )
        self.twin.apply(gradients, trained)

        for (whole, part, table), old in zip(self._state, before, strict=True):
            if table is None:
                whole.assign(part)
            elif self._tables[table].trainable:
                new = ops.convert_to_tensor(part)
                if frozen is not None:
                    new = ops.where(_by_row(frozen[table], new), ops.cast(old, new.dtype), new)
                _write_rows(whole, row_ids[table], new)
        return value / (self.twin.loss_scale_factor or 1)


def slot_owners(
    optimizer: keras.optimizers.Optimizer,
    tables: list[keras.Variable],
    others: list[keras.Variable],
) -> list[int | None]:
    """Returns, for each of the optimizer's variables, the table whose rows it follows, if any."""
    return [owner for owner, _ in _slots(optimizer, tables, others)]


def state_bytes(optimizer: keras.optimizers.Optimizer, tables: list[keras.Variable]) -> int:
    """Returns the size that the optimizer's state for some tables would have."""
    slots = [(owner, slot) for owner, slot in _slots(optimizer, tables, []) if owner is not None]
    return sum(4 * tables[owner].shape[0] * math.prod(slot.shape[1:]) for owner, slot in slots)


def _slots(
    optimizer: keras.optimizers.Optimizer,
    tables: list[keras.Variable],
    others: list[keras.Variable],
) -> list[tuple[int | None, keras.Variable]]:
    # A slot belongs to the table whose height it follows, here 2 + the table's number.
    small, _ = _twin(optimizer, tables, [1] * len(tables), others)
    probe, _ = _twin(optimizer, tables, range(2, 2 + len(tables)), others)
    pairs = zip(small.variables, probe.variables, strict=True)
    return [(None if a.shape == b.shape else b.shape[0] - 2, a) for a, b in pairs]


def unbuilt_copy(optimizer: keras.optimizers.Optimizer) -> keras.optimizers.Optimizer:
    """A schedule is handed over as it is, since a user's own need not be serialisable."""
    rate = optimizer._learning_rate
    if isinstance(rate, keras.Variable):
        return type(optimizer).from_config(optimizer.get_config())
    optimizer._learning_rate = 0.0
    try:
        return type(optimizer).from_config({**optimizer.get_config(), "learning_rate": rate})
    finally:
        optimizer._learning_rate = rate


def is_padding(row_ids: Tensor) -> Tensor:
    return ops.logical_and(row_ids == row_ids[0], ops.arange(row_ids.shape[0]) > 0)


def _by_row(flags: Tensor, rows: Tensor) -> Tensor:
    return flags[(..., *[None] * (len(rows.shape) - 1))]


def _write_rows(variable: keras.Variable, row_ids: Tensor, rows: Tensor) -> None:
    # Padding repeats the first id, so it must write what the first row writes.
    padding = _by_row(is_padding(row_ids), rows)
    rows = ops.cast(ops.where(padding, rows[:1], rows), variable.dtype)
    variable.assign(ops.scatter_update(variable.value, row_ids[:, None], rows))


def _twin(
    optimizer: keras.optimizers.Optimizer,
    tables: list[keras.Variable],
    heights: Sequence[int],
    others: list[keras.Variable],
) -> tuple[keras.optimizers.Optimizer, list[keras.Variable]]:
    rows = [
        keras.Variable("zeros", (height, *table.shape[1:]), "float32", name=table.name)
        for table, height in zip(tables, heights, strict=True)
    ]
    for part, table in zip(rows, tables, strict=True):
        part.constraint, part.rate_share = table.constraint, getattr(table, "rate_share", 1.0)

    twin = unbuilt_copy(optimizer)
    pairs = zip(tables + others, rows + others, strict=True)
    twin.exclude_from_weight_decay([b for a, b in pairs if not optimizer._use_weight_decay(a)])
    twin.build(rows + others)
    return twin, rows
