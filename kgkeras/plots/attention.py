"""A text's words, shaded by the attention of each relation."""

from typing import Any

from kgkeras.models import LinkPredictor
from kgkeras.plots.style import columns, new_figure, short, text_style

_WORDS_A_ROW = 24


def attention(model: LinkPredictor, entity: Any, relation: Any, side: str = "tail") -> Any:
    """Draws `model.attention` with the words across, and a row for each relation.

    ```python
    kg.plots.attention(model, "Paris", ["part_of", "instance_of"]).savefig("attention.png")
    ```
    """
    table = model.attention(entity, relation, side)
    length = int(table["position"].max()) + 1
    words = [short(word, 20) for word in table["word"][:length]]
    relations = [short(name) for name in table["relation"][::length]]
    weights = table["weight"].to_numpy().reshape(-1, length)

    starts = range(0, length, _WORDS_A_ROW)
    across = min(length, _WORDS_A_ROW)
    size = 2.5 + 0.09 * max(map(columns, relations)) + 0.35 * across
    height = 0.6 + len(starts) * (0.5 + 0.07 * max(map(columns, words)) + 0.35 * len(relations))
    figure, axes = new_figure(size, height, nrows=len(starts))
    text = text_style()
    for panel, start in zip(axes, starts, strict=True):
        part = slice(start, start + _WORDS_A_ROW)
        image = panel.imshow(weights[:, part], "Blues", vmin=0, vmax=weights.max(), aspect="auto")
        panel.set_xticks(
            range(len(words[part])),
            words[part],
            rotation=45,
            ha="right",
            rotation_mode="anchor",
            **text,
        )
        panel.set_yticks(range(len(relations)), relations, **text)
        panel.set_xlim(-0.5, across - 0.5)
        panel.spines[:].set_visible(False)
    figure.colorbar(image, ax=list(axes), label="weight", aspect=10 * len(starts))
    figure.suptitle(f"Attention over the text of {short(entity)}", **text)
    return figure
