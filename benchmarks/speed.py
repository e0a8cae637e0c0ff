"""Times kgkeras beside DGL-KE and PyKEEN on FB15k-237: dim 200, batch 1024, 256 negatives.

The programs take turns for several rounds, so that a busy spell hits them all. Each figure is
a median over the rounds. A peer's figure is that of its best setting.
"""

import gzip
import os
import re
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from common import BACKENDS, WORKERS, parser, print_header, print_row, run, run_json

BATCH = 1024


def dglke_rate(peers: Path, folder: str, norm: int, processes: int, threads: int) -> float:
    """Returns positives a second by DGL-KE's own clock, which leaves out its start-up."""
    steps = {1: 100, 2: 300}[norm]
    options = (
        f"--model_name TransE_l{norm} --dataset own --format raw_udd_hrt --data_path . "
        f"--data_files train.tsv --hidden_dim 200 --batch_size {BATCH} --neg_sample_size 256 -adv "
        f"--num_proc {processes} --num_thread {threads} --max_step {steps} --no_save_emb"
    )
    output = run(
        peers / "dglke/bin/dglke_train", *options.split(), cwd=folder, DGLBACKEND="pytorch"
    )
    return steps * processes * BATCH / float(re.findall(r"training takes ([\d.]+)", output)[0])


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--peers", type=Path, default=Path(__file__).parent / ".peers")
    arguments.add_argument("--rounds", type=int, default=3)
    args = arguments.parse_args()
    data, peers, cores = args.data / "fb15k-237", args.peers.resolve(), os.cpu_count() or 1
    if not (peers / "dglke").exists():
        raise SystemExit(f"No peers in {peers}. Run: bash benchmarks/install_peers.sh")

    seen = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "train.tsv").write_bytes(gzip.decompress((data / "train.tsv.gz").read_bytes()))
        for _ in range(args.rounds):
            for norm in (2, 1):
                for layout in ((cores, 1), (1, cores)):
                    seen["training", norm, layout].append(dglke_rate(peers, folder, norm, *layout))
                for backend in BACKENDS:
                    worker = (sys.executable, WORKERS / "ours.py", "speed", data, norm)
                    for name, value in run_json(*worker, KERAS_BACKEND=backend).items():
                        seen[name, norm, backend].append(value)
                worker = (peers / "pykeen/bin/python", WORKERS / "pykeen_ranking.py", data, norm)
                seen["ranking", norm, "pykeen"].append(run_json(*worker))
            print("A round is done.", file=sys.stderr, flush=True)
    median = {key: statistics.median(values) for key, values in seen.items()}

    print_header("TransE", "peer", *BACKENDS)
    for task, unit, peer in (("training", "facts/s", "DGL-KE"), ("ranking", "facts/s", "PyKEEN")):
        for norm in (2, 1):
            best = max(
                v for k, v in median.items() if k[:2] == (task, norm) and k[2] not in BACKENDS
            )
            ours = [median[task, norm, backend] for backend in BACKENDS]
            cells = [f"{rate:,.0f} ({rate / best:.1f}x)" for rate in ours]
            print_row(f"{task}, L{norm}, {unit}", f"{peer} {best:,.0f}", *cells)
    for name in ("first epoch, s", "first evaluate, s", "warm top_k, ms"):
        for norm in (2, 1):
            print_row(f"{name}, L{norm}", "", *(f"{median[name, norm, b]:.1f}" for b in BACKENDS))

    print_header("ms a step, L2", "14,541 entities", "1,000,000 entities", "ratio")
    for backend in BACKENDS:
        small, large = run_json(
            sys.executable, WORKERS / "ours.py", "scale", data, KERAS_BACKEND=backend
        )
        print_row(backend, f"{small:.2f}", f"{large:.2f}", f"{large / small:.2f}")


if __name__ == "__main__":
    main()
