"""The known facts around a link."""

from typing import Any

import numpy as np

from kgkeras.models.calibrated import CalibratedPredictor
from kgkeras.plots.style import BLUE, GREY, ORANGE, new_figure, short, text_style

_SHARED, _OWN = 5, 5


def neighborhood(model: CalibratedPredictor, head: Any, relation: Any, tail: Any) -> Any:
    """Draws a link, the neighbours that its two ends share, and some of each end's own.

    ```python
    head, relation, tail = model.discover(1).iloc[0, :3]
    kg.plots.neighborhood(model, head, relation, tail).savefig("link.png")
    ```

    The grey arrows are training facts, those of rare neighbours first. They are the link's
    context, and no account of how the model scored it.
    """
    knowledge, link = model.knowledge, [(head, relation, tail)]
    knowledge.require_facts("this plot")
    left, _, right = knowledge.encode(link)[0]
    facts, degrees = knowledge.training, knowledge.training_degrees()
    facts = facts[np.isin(facts[:, ::2], (left, right)).any(axis=1)]

    def around(end: int) -> np.ndarray:
        others = np.setdiff1d(facts[(facts[:, ::2] == end).any(axis=1), ::2], (left, right))
        return others[np.argsort(degrees[others], kind="stable")]

    of_left, of_right = around(left), around(right)
    shared = of_left[np.isin(of_left, of_right)]
    places = {right: (1.0, 0.0), left: (-1.0, 0.0)}
    for x, group in ((-2.5, of_left), (2.5, of_right)):
        own = group[~np.isin(group, shared)][:_OWN]
        places |= {e: (x, 0.9 * (len(own) / 2 - 0.5 - i)) for i, e in enumerate(own)}
    heights = (1.2, -1.2, 2.1, -2.1, 3.0)
    places |= {e: (0.0, y) for e, y in zip(shared[:_SHARED], heights, strict=False)}

    low, high = (f(y for _, y in places.values()) for f in (min, max))
    figure, (panel,) = new_figure(12, 2.2 + 0.95 * (high - low))
    text = {"ha": "center", "va": "center", **text_style()}
    boxes = {}
    for entity, place in places.items():
        is_end = entity in (left, right)
        box = {"boxstyle": "round,pad=0.4", "fc": BLUE if is_end else "#eef1f5", "ec": "none"}
        name = short(knowledge.entities.decode(np.array([entity]))[0], 24)
        look = {"color": "white" if is_end else "black", "fontsize": 10 if is_end else 9}
        boxes[entity] = panel.text(*place, name, bbox=box, zorder=3, **look, **text)

    def arrow(start: int, end: int, name: str, colour: str, style: str, bend: float = 0) -> None:
        a, b = np.array(places[start]), np.array(places[end])
        ends = {"patchA": boxes[start].get_bbox_patch(), "patchB": boxes[end].get_bbox_patch()}
        line = {"arrowstyle": style, "color": colour, "connectionstyle": f"arc3,rad={bend}"}
        panel.annotate("", b, a, arrowprops=line | ends, zorder=4)
        outer = 0.5 if {start, end} <= {left, right} else 0.6 if start in (left, right) else 0.4
        at = a + outer * (b - a) + (0, -1.6 * bend * np.sign(b[0] - a[0]))
        paper = {"fc": "white", "ec": "none", "pad": 1}
        panel.text(*at, name, color=colour, fontsize=8, bbox=paper, zorder=5, **text)

    shown = facts[np.isin(facts[:, ::2], list(places)).all(axis=1) & (facts[:, 0] != facts[:, 2])]
    for a, b in np.unique(np.sort(shown[:, ::2]), axis=0):
        rows = shown[np.isin(shown[:, ::2], (a, b)).all(axis=1)]
        (start, first, end), kinds = rows[0], np.unique(rows[:, 1])
        more = f" +{len(kinds) - 1}" * (len(kinds) > 1)
        name = short(knowledge.relations.labels[first], 26) + more
        both_ways = (rows[:, 1] == first).sum() > 1
        bend = 0.25 * ({a, b} == {left, right}) * (1 if start == left else -1)
        arrow(start, end, name, GREY, "<|-|>" if both_ways else "-|>", bend)
    arrow(left, right, short(relation, 26), ORANGE, "-|>")

    verdict = f"score {model.predict(link)[0]:.2f}"
    if model.calibration:
        verdict += f", probability {model.predict_proba(link)[0]:.2f}"
    panel.set(xlim=(-3.1, 3.1), ylim=(low - 0.7, high + 0.5))
    panel.set_title(
        f"{short(relation, 70)}: {verdict}. Shared neighbours: {len(shared):,}", **text_style()
    )
    panel.set_axis_off()
    return figure
