"""The entry point: results to standard output, all else to standard error."""

import contextlib
import gc
import io
import json
import re
import sys
import warnings
from collections.abc import Sequence
from types import ModuleType

from kgkeras_cli.arguments import build_parser

# The library's advice names Python arguments.
_AS_OPTIONS = {
    r"columns=\((\d), (\d), (\d)\)": r"--columns \1,\2,\3",
    "header=True": "--header",
    "header=False": "--no-header",
    "separator=": "--separator ",
    r'encoding="([\w-]+)"': r"--encoding \1",
    "sheet=": "--sheet ",
    "literals=True": "--literals",
    "kg.read_labelled": "kgkeras calibrate --label COLUMN",
    'space="_"': "--space _",
    'pass table_dtype="float16"': "pass --table-dtype float16",
    "`(space|format|dim|columns|encoding)`": r"--\1",
    "valid=0 and test=0": "--valid 0 --test 0",
}


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    try:
        with contextlib.redirect_stdout(sys.stderr), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _tell("note", message)
            result, text = getattr(_commands(), args.command)(args)
    except OSError as error:
        _tell("error", f"{error.filename}: {error.strerror}." if error.filename else error)
        return 1
    except (ValueError, ImportError, MemoryError) as error:
        _tell("error", error)
        return 1
    except KeyboardInterrupt:
        _tell("error", "interrupted.")
        return 130
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    print(json.dumps(result, allow_nan=False) if args.json else text)
    return 0


def _commands() -> ModuleType:
    """Collecting among TensorFlow's million objects would take seconds, now and at the exit."""
    gc.disable()
    try:
        from kgkeras_cli import commands
    finally:
        gc.freeze()
        gc.enable()
    return commands


def _tell(kind: str, message: object) -> None:
    text = str(message)
    for argument, option in _AS_OPTIONS.items():
        text = re.sub(argument, option, text)
    if terminal := sys.modules.get("kgkeras.terminal"):  # Unless the import is what failed.
        text = terminal.visible(text)
    print(f"kgkeras: {kind}: {text}", file=sys.stderr)
