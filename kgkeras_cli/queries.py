"""Answering a file of queries."""

from typing import Any

import numpy as np
import pandas as pd

import kgkeras as kg
from kgkeras.data.columns import ROLES


def answer(model: kg.models.LinkPredictor, asked: np.ndarray, **options: Any) -> pd.DataFrame:
    """Takes id triples with -1 in the open slot. A whole triple gets its score, and no rank."""
    parts, knowledge = [], model.knowledge
    labels = (
        knowledge.graph(np.maximum(asked, 0)).to_frame().assign(query=np.arange(len(asked)) + 1)
    )
    for slot, role in enumerate(ROLES):
        if len(rows := labels[asked[:, slot] < 0].drop(columns=role)):
            given = [name for name in ROLES if name != role]
            found = model.top_k(**rows[given].drop_duplicates().to_dict("list"), **options)
            parts.append(rows.astype(object).merge(found.astype(dict.fromkeys(given, object))))
    if len(whole := labels[asked.min(axis=1) >= 0]):
        parts.append(whole.assign(score=model.predict(whole[list(ROLES)])))
    table = pd.concat(parts).astype({"query": int}).sort_values("query", kind="stable")
    if "rank" in table and len(whole):
        table["rank"] = np.array([None if pd.isna(n) else int(n) for n in table["rank"]], object)
    return table.filter(["query", *ROLES, "score", "rank"]).reset_index(drop=True)
