"""Times kgkeras beside DGL-KE and PyKEEN on FB15k-237: dim 200, batch 1024, 256 negatives.

The programs take turns for several rounds, so that a busy spell hits them all. Each figure is
a median over the rounds. A peer's figure is that of its best setting.
"""

import statistics
import sys
from collections import defaultdict

from common import BACKENDS, WORKERS, print_header, print_row, run_json
from peers import LAYOUTS, dglke_rate, peer_arguments, pykeen_rates, unpacked


def main() -> None:
    args = peer_arguments(__doc__, rounds=3)
    data, peers = args.data / "fb15k-237", args.peers

    seen = defaultdict(list)
    with unpacked(data) as folder:
        for _ in range(args.rounds):
            for norm in (2, 1):
                for layout in LAYOUTS:
                    rate = dglke_rate(peers, folder, f"TransE_l{norm}", 200 * norm - 100, layout)
                    seen["training", norm, layout].append(rate)
                for backend in BACKENDS:
                    worker = (sys.executable, WORKERS / "ours.py", "speed", data, norm)
                    for name, value in run_json(*worker, KERAS_BACKEND=backend).items():
                        seen[name, norm, backend].append(value)
                (rate,) = pykeen_rates(peers, data, "ranking", [f"TransE L{norm}"]).values()
                seen["ranking", norm, "pykeen"].append(rate)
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
    for name in ("first epoch, s", "first evaluate, s"):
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
