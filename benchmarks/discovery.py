"""Counts the test facts near the top of `discover`, and near the top of a list by score."""

import warnings

import pandas as pd
from common import parser, print_header, print_row

import kgkeras as kg

CUTS = (20, 100, 1000)


def by_score(model: kg.models.LinkPredictor, train: kg.Graph) -> pd.DataFrame:
    asked = train.to_frame().drop_duplicates(["head", "relation"])
    return model.top_k(asked["head"], asked["relation"]).nlargest(CUTS[-1], "score")


def main() -> None:
    data = parser(__doc__).parse_args().data
    warnings.simplefilter("ignore", UserWarning)
    print_header("test facts in the first", *(f"{k:,}" for k in CUTS))
    for name in ("sample", "codex-s", "fb15k-237"):
        train, _, test = kg.datasets.load(name if name == "sample" else data / name)
        model = kg.models.LinkPredictor(train, dim=128)
        model.fit(train, epochs=20, verbose=0)
        lists = {"`discover`": model.discover(CUTS[-1]), "by score": by_score(model, train)}
        for title, found in lists.items():
            hits = pd.MultiIndex.from_frame(found.iloc[:, :3]).isin(list(test))
            print_row(f"{name}, {title}", *(hits[:k].sum() for k in CUTS))


if __name__ == "__main__":
    main()
