"""What the benchmark commands share."""

import argparse
import json
import os
import subprocess
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

BACKENDS = ("tensorflow", "jax")
WORKERS = Path(__file__).parent / "workers"


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    default = os.environ.get("KGKERAS_DATA")
    arguments.add_argument(
        "--data",
        type=lambda text: Path(text).resolve(),
        default=default,
        required=default is None,
        help="holds a folder for each data set, with train, valid and test as .tsv.gz",
    )
    return arguments


def run_tables(arguments: argparse.ArgumentParser, *tables: Callable[[Any], None]) -> None:
    """Calls the functions that `--tables` names, or all, with the parsed arguments."""
    by_name = {table.__name__: table for table in tables}
    arguments.add_argument("--tables", nargs="+", choices=by_name, default=list(by_name))
    args = arguments.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    for name in args.tables:
        by_name[name](args)


def run(*command: object, cwd: str | None = None, **env: str) -> str:
    """Returns a command's standard output."""
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env={**os.environ, **env}, capture_output=True, text=True
    )
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stderr[-3000:]}")
    return done.stdout


def run_json(*command: object, cwd: str | None = None, **env: str) -> Any:
    return json.loads(run(*command, cwd=cwd, **env).splitlines()[-1])


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print_row("---", *["--:"] * (len(names) - 1))
