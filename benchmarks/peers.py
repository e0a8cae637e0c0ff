"""Running DGL-KE and PyKEEN at dim 200, batch 1024 and 256 negatives."""

import argparse
import contextlib
import gzip
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from common import WORKERS, parser, run, run_json

BATCH = 1024
_CORES = os.cpu_count() or 1
# DGL-KE's processes and threads.
LAYOUTS = ((_CORES, 1), (1, _CORES))


def peer_arguments(description: str | None, rounds: int) -> argparse.Namespace:
    arguments = parser(description)
    arguments.add_argument("--peers", type=Path, default=Path(__file__).parent / ".peers")
    arguments.add_argument("--rounds", type=int, default=rounds)
    args = arguments.parse_args()
    args.peers = args.peers.resolve()
    if not (args.peers / "dglke").exists():
        raise SystemExit(f"No peers in {args.peers}. Run: bash benchmarks/install_peers.sh")
    return args


@contextlib.contextmanager
def unpacked(data: Path) -> Iterator[str]:
    """Yields a folder with the training facts as DGL-KE reads them."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "train.tsv").write_bytes(gzip.decompress((data / "train.tsv.gz").read_bytes()))
        yield folder


def dglke_seconds(
    peers: Path, folder: str, options: str, steps: int, layout: tuple[int, int]
) -> float:
    """Trains, and returns the time by DGL-KE's own clock, which leaves out its start-up."""
    options += (
        f" --dataset own --format raw_udd_hrt --data_path . --data_files train.tsv -adv "
        f"--batch_size {BATCH} --neg_sample_size 256 --num_proc {layout[0]} "
        f"--num_thread {layout[1]} --max_step {steps}"
    )
    output = run(
        peers / "dglke/bin/dglke_train", *options.split(), cwd=folder, DGLBACKEND="pytorch"
    )
    return float(re.findall(r"training takes ([\d.]+)", output)[0])


def dglke_rate(peers: Path, folder: str, model: str, steps: int, layout: tuple[int, int]) -> float:
    """Returns positives a second."""
    width = "100 --double_ent" if model == "RotatE" else "200"
    options = f"--model_name {model} --hidden_dim {width} --no_save_emb"
    return steps * layout[0] * BATCH / dglke_seconds(peers, folder, options, steps, layout)


def pykeen_rates(peers: Path, data: Path, task: str, names: list[str]) -> dict[str, float]:
    """Returns facts a second for each scorer. `task` is "training" or "ranking"."""
    return run_json(peers / "pykeen/bin/python", WORKERS / "pykeen_rates.py", data, task, *names)
