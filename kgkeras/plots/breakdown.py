"""Where a model does well: by relation, and by how many facts an answer has."""

from typing import Any

import numpy as np
import pandas as pd

from kgkeras.errors import positive_int
from kgkeras.evaluation.labelled import label_ids
from kgkeras.evaluation.ranking import summarize
from kgkeras.models.predictor import Predictor
from kgkeras.plots.style import BLUE, ORANGE, columns, new_figure, short, text_style

_SIDES = {"tail": BLUE, "head": ORANGE}


def metrics_by_relation(model: Predictor, facts: Any, metric: str = "mrr", most: int = 25) -> Any:
    """Draws a metric of the tail queries and of the head queries of each relation.

    ```python
    kg.plots.metrics_by_relation(model, test).savefig("relations.png")
    ```

    Args:
        model: a trained model.
        facts: held-out facts to rank.
        metric: one of those of `evaluate`.
        most: how many relations are shown, from the one with the most facts down.
    """
    ranks = _ranks(model, facts, metric)
    sizes = ranks["relation"].value_counts()
    shown, groups = sizes[: positive_int("most", most)], ranks.groupby("relation", sort=False)
    names = [f"{short(name, 50)} ({size:,})" for name, size in shown.items()]
    figure, (panel,) = new_figure(5 + 0.08 * max(map(columns, names)), 1.4 + 0.32 * len(shown))
    for shift, (side, colour) in zip((-0.2, 0.2), _SIDES.items(), strict=True):
        values = [_value(groups.get_group(name)[f"{side}_rank"], metric) for name in shown.index]
        panel.barh(np.arange(len(shown)) + shift, values, 0.4, color=colour, label=f"{side}s")
    panel.set_yticks(range(len(shown)), names, **text_style())
    title = f"The {len(shown)} largest of {len(sizes):,}" if len(sizes) > most else "All"
    panel.set(xlabel=metric, ylim=(len(shown) - 0.4, -0.6), title=f"{title} relations (facts)")
    figure.legend(loc="outside lower right", ncols=2, frameon=False)
    return figure


def metrics_by_degree(model: Predictor, facts: Any, metric: str = "mrr") -> Any:
    """Draws a metric against the number of training facts that the true answer has.

    The arguments are those of `metrics_by_relation`.
    """
    model.knowledge.require_facts("this plot")
    ranks, knowledge = _ranks(model, facts, metric), model.knowledge
    answers = np.concatenate([label_ids(knowledge.entities, ranks[side]) for side in _SIDES])
    both = pd.concat([ranks[f"{side}_rank"] for side in _SIDES], ignore_index=True)
    groups = both.groupby(np.frexp(knowledge.training_degrees()[answers])[1])  # 0, 1, 2-3, 4-7
    names = [f"{2 ** (n - 1):,}–{2**n - 1:,}" if n > 1 else str(n) for n in groups.groups]

    figure, (panel,) = new_figure(max(2 + 0.55 * len(names), 5.5), 4)
    bars = panel.bar(names, groups.apply(_value, metric), color=BLUE)
    panel.bar_label(bars, [f"{size:,}" for size in groups.size()], fontsize=8)
    panel.set_xticks(range(len(names)), names, rotation=40, ha="right", rotation_mode="anchor")
    panel.set(xlabel="training facts of the true answer", ylabel=metric)
    panel.set_title("By degree, with the number of queries")
    return figure


def _ranks(model: Predictor, facts: Any, metric: str) -> pd.DataFrame:
    if metric not in (known := list(summarize(np.ones(1)))):
        raise ValueError(f"`metric` must be one of {known}. Received: {metric!r}")
    if not isinstance(model, Predictor):
        raise TypeError(
            f"This plot is of a model that ranks facts. Received: {type(model).__name__}"
        )
    return model.rank(facts)


def _value(ranks: pd.Series, metric: str) -> float:
    return summarize(ranks.to_numpy())[metric]
