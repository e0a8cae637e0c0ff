"""Times every scorer on FB15k-237 beside a peer: dim 200, batch 1024, 256 negatives.

Training is set against DGL-KE where that has the scorer, else against PyKEEN. Ranking is set
against PyKEEN.
"""

import statistics
import sys
from collections import defaultdict

from common import BACKENDS, WORKERS, print_header, print_row, run_json
from peers import LAYOUTS, dglke_rate, peer_arguments, pykeen_rates, unpacked

# Our scorer, DGL-KE's name for it, and the steps for which that is timed.
IN_DGLKE = {
    "TransE": ("TransE_l2", 200),
    "TransR": ("TransR", 2),
    "RotatE L1": ("RotatE", 3),
    "DistMult": ("DistMult", 200),
    "ComplEx": ("ComplEx", 200),
    "RESCAL": ("RESCAL", 4),
}
LEAN = ["DistMult lean", "ComplEx lean"]
OTHERS = ["RotatE", "TransH", "TransD", "PairRE", "SimplE", "HolE", "QuatE"]


def main() -> None:
    args = peer_arguments(__doc__, rounds=1)
    data, names = args.data / "fb15k-237", [*IN_DGLKE, *OTHERS]
    seen = defaultdict(list)
    for _ in range(args.rounds):
        with unpacked(data) as folder:
            for name, (model, steps) in IN_DGLKE.items():
                rates = (dglke_rate(args.peers, folder, model, steps, x) for x in LAYOUTS)
                seen[name, "training", "peer"].append(max(rates))
        for backend in BACKENDS:
            worker = (sys.executable, WORKERS / "ours.py", "scorers", data, *LEAN, *names)
            for name, (training, ranking) in run_json(*worker, KERAS_BACKEND=backend).items():
                seen[name, "training", backend].append(training)
                seen[name, "ranking", backend].append(ranking)
        for task, theirs in (("training", OTHERS), ("ranking", names)):
            for name, rate in pykeen_rates(args.peers, data, task, theirs).items():
                seen[name, task, "peer"].append(rate)

    for task in ("training", "ranking"):
        print_header(f"{task}, facts/s", "peer", *BACKENDS)
        for name in names + LEAN * (task == "training"):
            plain = name.removesuffix(" lean")
            theirs = statistics.median(seen[plain, task, "peer"])
            ours = [statistics.median(seen[name, task, backend]) for backend in BACKENDS]
            peer = "DGL-KE" if task == "training" and plain in IN_DGLKE else "PyKEEN"
            cells = [f"{rate:,.0f} ({rate / theirs:,.1f}x)" for rate in ours]
            print_row(name, f"{peer} {theirs:,.0f}", *cells)


if __name__ == "__main__":
    main()
