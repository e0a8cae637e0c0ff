"""The errors and the warning that are particular to kgkeras."""

import importlib
import math
import warnings
from numbers import Integral
from typing import Any


class UnknownLabelError(ValueError):
    """An entity or relation that the model or graph does not have."""


class NotFiniteError(ValueError):
    """A loss, weight or score is NaN or infinite."""


class NotCalibratedError(ValueError):
    """Probabilities were asked of a model that has no calibration for its current weights."""


class LimitError(ValueError):
    """The input is past one of the stated limits."""


class DataWarning(UserWarning):
    """Something about the facts that the user should know, such as repeated rows."""


def report(message: str) -> None:
    warnings.warn(message, DataWarning, stacklevel=3)


def import_extra(module: str, extra: str) -> Any:
    """Imports an optional dependency, or says how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"This needs {module}, which cannot be imported ({error}). Run: pip install "
            f'"kgkeras[{extra}]"'
        ) from error


def whole_number(name: str, value: object, least: int = 0) -> int:
    """Returns the argument `name` as an int, or says what is wrong with it."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"`{name}` must be a whole number of {least} or more. Received: {value!r}")
    return int(value)


def positive_int(name: str, value: object) -> int:
    return whole_number(name, value, least=1)


def non_negative(name: str, value: float) -> float:
    """Returns the argument `name` as a float, or says what is wrong with it."""
    if not 0 <= value < math.inf:
        raise ValueError(f"`{name}` must be a number of 0 or more. Received: {value!r}")
    return float(value)


def positive(name: str, value: float) -> float:
    if not value > 0:
        raise ValueError(f"`{name}` must be above 0. Received: {value!r}")
    return float(value)


def proportion(name: str, value: float) -> float:
    if not 0 <= value <= 1:
        raise ValueError(f"`{name}` must be a number from 0 to 1. Received: {value!r}")
    return float(value)
