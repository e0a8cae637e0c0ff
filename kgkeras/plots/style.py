"""What all plots share: the figure, the colours, and how a user's label is written."""

import itertools
import unicodedata
from typing import Any

from kgkeras.errors import import_extra
from kgkeras.terminal import visible

BLUE, ORANGE, GREY = "#2a6fb0", "#d9742b", "#8a8f98"
# matplotlib's own font lacks the scripts of East and South Asia. These are tried if installed.
_MORE_FONTS = (
    *(f"Noto Sans {script}" for script in ("CJK", "Devanagari", "Bengali", "Tamil", "Thai")),
    *("Source Han Sans", "PingFang", "Microsoft YaHei", "WenQuanYi", "Nirmala UI"),
)


def new_figure(width: float, height: float, panels: int = 1, **layout: Any) -> tuple[Any, Any]:
    """Returns a figure that pyplot does not hold on to, and its row of axes."""
    figure = import_extra("matplotlib.figure", "plots").Figure(
        (width, height), layout="constrained"
    )
    axes = figure.subplots(**{"ncols": panels, **layout}, squeeze=False).ravel()
    for panel in axes:
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def text_style() -> dict[str, Any]:
    """The arguments of a text that holds a label. Dollar signs in it are no formula."""
    installed = import_extra("matplotlib.font_manager", "plots").get_font_names()
    more = sorted(name for name in installed if name.startswith(_MORE_FONTS))
    return {"parse_math": False, "fontfamily": ["sans-serif", *more]}


def short(label: Any, room: int = 40) -> str:
    """Keeps both ends of a long label, and more of the last, in which addresses differ."""
    text = visible(str(label))
    if text.startswith(("http://", "https://")) and columns(text) > room:
        text = "…/" + text.rstrip("/").rpartition("/")[2]
    if columns(text) <= room:
        return text
    return f"{_start(text, room // 3)}…{_start(text[::-1], room - room // 3 - 1)[::-1]}"


def columns(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


def _start(text: str, room: int) -> str:
    return text[: sum(used <= room for used in itertools.accumulate(map(columns, text[:room])))]
