"""Times `similar` beside FAISS's flat index, on the back end that Keras picks."""

import argparse
import os
import statistics
import time
from collections.abc import Callable

import faiss
import numpy as np
from common import print_header, print_row
from scipy.spatial import KDTree

import kgkeras as kg

QUERIES, K = 4096, 10


def latent_graph(entities: int) -> kg.Graph:
    """Links each of some random points in six dimensions to three of its nearest twelve."""
    rng = np.random.default_rng(0)
    points = rng.normal(size=(entities, 6))
    near = KDTree(points).query(points, 13, eps=1, workers=-1)[1][:, 1:]
    tails = rng.permuted(near, axis=1)[:, :3].ravel()
    return kg.read_triples(np.stack([np.arange(len(tails)) // 3, 0 * tails, tails], axis=1))


def seconds(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--entities", type=int, default=1_000_000)
    arguments.add_argument("--epochs", type=int, default=4)
    arguments.add_argument("--model", help="a saved model to search; it is made if it is missing")
    args = arguments.parse_args()
    if args.model and os.path.exists(args.model):
        model = kg.load_model(args.model, compile=False)
    else:
        graph = latent_graph(args.entities)
        model = kg.models.DualTower(graph, dim=128)
        model.fit(graph, epochs=args.epochs, verbose=0)
        if args.model:
            model.save(args.model)

    vectors = np.array(model.embeddings(), order="C")
    faiss.normalize_L2(vectors)
    flat = faiss.IndexFlatIP(vectors.shape[1])
    flat.add(vectors)
    rows = np.random.default_rng(1).choice(len(vectors), QUERIES, replace=False)
    labels = [model.entities[row] for row in rows]
    searches = {
        "FAISS's flat index": lambda n: flat.search(vectors[rows[:n]], K + 1),
        "`similar`": lambda n: model.similar(labels[:n], K),
        "`similar`, approximate": lambda n: model.similar(labels[:n], K, approximate=True),
    }
    found, first = {}, {}
    for title, search in searches.items():
        first[title] = seconds(lambda t=title, s=search: found.update({t: s(QUERIES)}))
    nearest = found.pop("FAISS's flat index")[1]
    truth = {(row, other) for row, near in zip(rows, nearest, strict=True) for other in near}
    times: dict[tuple[str, int], list[float]] = {}
    for size in (QUERIES,) * 3 + (1,) * 9:  # They take turns.
        for title, search in searches.items():
            times.setdefault((title, size), []).append(seconds(lambda s=search, n=size: s(n)))

    print_header(f"{len(vectors):,} entities", "queries/s", "recall", "one query, ms", "first, s")
    for title in searches:
        recall = 1.0
        if title in found:
            pairs = zip(
                *(model.entity_ids(found[title][c]) for c in ("entity", "neighbor")), strict=True
            )
            recall = len(truth.intersection(pairs)) / (K * QUERIES)
        batch, single = (statistics.median(times[title, size]) for size in (QUERIES, 1))
        cells = f"{QUERIES / batch:,.0f}", f"{recall:.3f}", f"{1000 * single:.1f}"
        print_row(title, *cells, f"{first[title]:.0f}")


if __name__ == "__main__":
    main()
