"""Times each reader on 100,000 facts and on ten times as many. It needs Linux."""

import csv
import sys
import tempfile
from pathlib import Path

import pandas as pd
from common import WORKERS, print_header, print_row, run_json
from scale import FACTS, generate

import kgkeras as kg

SIZES = (100_000, 1_000_000)
FILES = {
    "TSV": "facts.tsv",
    "CSV, quoted": "facts.csv",
    "TSV, gzipped": "facts.tsv.gz",
    "Parquet": "facts.parquet",
    "Excel": "facts.xlsx",
    "JSON Lines": "facts.jsonl",
    "N-Triples": "facts.nt",
    "Turtle": "facts.ttl",
    "OpenKE": "train2id.txt",
    "DataFrame": "facts.parquet",
    "NetworkX": "facts.parquet",
}


def write_all(folder: Path, size: int) -> int:
    """Returns the number of distinct facts."""
    generate(folder / "facts.tsv", size / FACTS)
    frame = (graph := kg.read_triples(folder / "facts.tsv")).to_frame()
    frame.to_csv(folder / "facts.csv", index=False, quoting=csv.QUOTE_ALL)
    frame.to_csv(folder / "facts.tsv.gz", sep="\t", index=False)
    frame.to_parquet(folder / "facts.parquet")
    frame.to_json(folder / "facts.jsonl", orient="records", lines=True)
    kg.write_table(frame, folder / "facts.xlsx")
    (folder / "facts.nt").write_text("".join(f"<a:{h}> <a:{r}> <a:{t}> .\n" for h, r, t in graph))
    turtle = "".join(f":{h} :{r} :{t} .\n" for h, r, t in graph)
    (folder / "facts.ttl").write_text(f"@prefix : <a:> .\n{turtle}")
    for name, rows in {
        "train": pd.DataFrame(graph.ids[:, [0, 2, 1]]),
        "entity": pd.Series(graph.entities).reset_index().iloc[:, ::-1],
        "relation": pd.Series(graph.relations).reset_index().iloc[:, ::-1],
    }.items():
        text = rows.to_csv(sep="\t", header=False, index=False)
        (folder / f"{name}2id.txt").write_text(f"{len(rows)}\n{text}")
    return len(graph)


def main() -> None:
    rows: dict[str, list[str]] = {form: [] for form in FILES}
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            facts = write_all(Path(folder), size)
            for form, name in FILES.items():
                worker = sys.executable, WORKERS / "one_reader.py", Path(folder, name), form
                seconds, megabytes, count = run_json(*worker, KERAS_BACKEND="jax")
                if count != facts:
                    raise SystemExit(f"{form} gave {count:,} of {facts:,} facts.")
                rows[form] += [f"{seconds:.2f}", f"{megabytes:.0f}"]
    print_header("format", *(f"{size:,}: {unit}" for size in SIZES for unit in ("s", "MB")))
    for form, cells in rows.items():
        print_row(form, *cells)


if __name__ == "__main__":
    main()
