"""What all figures share."""

from collections.abc import Sequence
from colorsys import hsv_to_rgb
from math import ceil
from pathlib import Path
from textwrap import fill
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from socialbandits.results.report.fonts import without_glyph_warnings

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLOURS = ["#000000", "#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7", "#999999"]
ARM_PALETTE = [*COLOURS[1:], "#F0E442", "#332288", "#882255", "#000000"]
DPI = 160
_DASHES = ["-", "--", "-.", ":"]
_LOG = " (log scale)"
_MARKERS = "os^Dv<>P"
_SAVING: Any = {"svg.hashsalt": "socialbandits", "pdf.fonttype": 42}
_NO_LAYOUT: Any = {"figure.autolayout": False, "figure.constrained_layout.use": False}
_NO_DATE: dict[str, dict] = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}


def plain(text: object) -> str:
    """Return a user's text escaped, since matplotlib would read $…$ as mathematics."""
    return str(text).replace("$", r"\$")


def wrapped(text: str, width: int) -> str:
    """Return text escaped for matplotlib, in lines of at most `width` characters."""
    return plain(fill(text, width))


def panel_title(name: str, width: int = 40) -> str:
    """Return a condition's name as a title, with its swept values on their own line if need be."""
    lines = [name] if len(name) <= width else name.replace(" (", "\n(", 1).splitlines()
    return "\n".join(wrapped(line, width) for line in lines)


def shortened(text: str, most: int) -> str:
    """Return text cut to `most` characters in the middle, since names differ at their ends."""
    return text if len(text) <= most else f"{text[: (most - 1) // 2]}…{text[-(most // 2) :]}"


def line_style(index: int) -> dict[str, Any]:
    """Return the colour and dashes of the line with this index.

    Both differ, so that lines survive printing in grey.
    """
    dashes = _DASHES[(index + index // len(COLOURS)) % len(_DASHES)]
    return {"color": COLOURS[index % len(COLOURS)], "linestyle": dashes, "linewidth": 1.5}


def marker_style(index: int) -> dict[str, Any]:
    """Return the style of the line with this index, with a marker."""
    return line_style(index) | {"marker": _MARKERS[index % len(_MARKERS)], "markersize": 4}


def arm_colours(arms: int) -> list[str]:
    """Return a colour for each arm.

    Past the palette, hues are spread evenly, and neighbours differ in shade.
    """
    if arms <= len(ARM_PALETTE):
        return ARM_PALETTE[:arms]
    shades = [(0.85, 0.9), (0.4, 0.95), (0.9, 0.55)]
    hues = 3 * ceil(arms / 3)
    return [to_hex(hsv_to_rgb(arm / hues, *shades[arm % 3])) for arm in range(arms)]


def panels(
    count: int, columns: int = 3, size: tuple[float, float] = (4.2, 3.4), **shared: Any
) -> tuple[Figure, list[Axes]]:
    """Return a new figure with so many axes in a grid.

    pyplot does not track it, so it needs no display and is never leaked.
    """
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure(
        figsize=(max(5.6, size[0] * columns), size[1] * rows + 0.4), layout="constrained"
    )
    axes = figure.subplots(rows, columns, squeeze=False, **shared).ravel().tolist()
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def given_or_new(ax: Axes | None) -> Axes:
    """Return the given axes, or those of a new pyplot figure."""
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=(6.4, 4.2), layout="constrained")[1]


def finish(ax: Axes, x: str, y: str, title: str = "") -> None:
    """Give axes their labels, their title and the common look."""
    ax.set(xlabel=plain(x), ylabel=plain(y))
    ax.set_title(plain(title), fontsize=10)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(alpha=0.25, linewidth=0.5)
    _announce_log_scales(ax)
    if x == "Round":
        whole_ticks(ax.xaxis)


def capitalised(text: str) -> str:
    """Return text with a capital first, unless its first word is one letter, such as c."""
    return text if len(text.split()[0]) == 1 else text[0].upper() + text[1:]


def first_of(shown: int, count: int, things: str) -> str:
    """Return what to add to a caption if a figure leaves some things out."""
    return f"; the first {shown} of {count:,} {things}" if shown < count else ""


def whole_ticks(axis: Any) -> None:
    """Put an axis's ticks at whole numbers only."""
    axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))


def in_percent(axis: Any) -> None:
    """Label an axis of shares in percent."""
    axis.set_major_formatter(lambda share, _: f"{100 * share:g}%")


def share_axis(ax: Axes) -> None:
    """Make the y axis run from 0% to 100%, with a margin so that the frame hides no curve."""
    ax.set_ylim(-0.03, 1.03)
    in_percent(ax.yaxis)


def draw_band(ax: Axes, x: Any, y: Any, low: Any, high: Any, label: str, style: dict) -> None:
    """Draw a line, with a band from `low` to `high` around it."""
    ax.fill_between(x, low, high, color=style["color"], alpha=0.16, linewidth=0)
    ax.plot(x, y, label=plain(label), **style)


def draw_estimate(ax: Axes, label: str, look: int, rows: Any, name: str) -> None:
    """Draw the column `name` against the column `round`, with its interval as a band."""
    value, low, high = (rows[name + end] for end in ("", "_low", "_high"))
    draw_band(ax, rows["round"], value, low, high, label, line_style(look))


def draw_dots(
    ax: Axes, y: Any, rows: Any, name: str, look: int = 1, label: str | None = None
) -> None:
    """Draw the column `name` along x, with its interval as a line."""
    style: dict[str, Any] = marker_style(look) | {"linestyle": "none"}
    ax.hlines(y, rows[f"{name}_low"], rows[f"{name}_high"], style["color"])
    ax.plot(rows[name], y, label=label and plain(label), **style)


def name_rows(ax: Axes, names: Sequence[str]) -> None:
    """Label the y axis with a name for each row, from the top down."""
    ax.set_yticks(
        range(len(names)),
        ["\n".join(wrapped(line, 70) for line in name.splitlines()) for name in names],
    )
    ax.set_ylim(len(names) - 0.5, -0.5)


def legend(owner: Axes | Figure, *axes: Axes, **options: Any) -> None:
    """Add a legend of the axes' lines to a figure or to axes.

    Handles are passed by name, since matplotlib hides labels that start with _.
    """
    sources: Any = axes or [owner]
    by_label = {line.get_label(): line for ax in sources for line in ax.lines}
    lines = [line for label, line in by_label.items() if not label.startswith("_child")]
    if isinstance(owner, Figure):
        longest = max(len(line.get_label()) for line in lines)
        fit = int(owner.get_figwidth() * 13 / (longest + 8))
        columns = max(1, min(fit, 4))
        options = {"loc": "outside lower center", "ncols": columns} | options
        rows = ceil(len(lines) / columns)
        owner.set_figheight(owner.get_figheight() + 0.19 * max(0, rows - 2))  # the axes keep theirs
    labels = [f" {x}" if x.startswith("_") else x for x in (line.get_label() for line in lines)]
    owner.legend(lines, labels, frameon=False, **{"fontsize": 9} | options)


def log_axis(ax: Axes, which: str) -> None:
    """Give the "x" or "y" axis a log scale, with plain numbers as ticks."""
    ax.set(**{f"{which}scale": "log"})
    axis = getattr(ax, f"{which}axis")
    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 2000 * low else (1,)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axis.set_minor_formatter(NullFormatter())
    _announce_log_scales(ax)


def _announce_log_scales(ax: Axes) -> None:
    """Add "(log scale)" to the label of each axis that has one."""
    for axis in (ax.xaxis, ax.yaxis):
        label = axis.get_label_text()
        if axis.get_scale() == "log" and label and not label.endswith(_LOG):
            axis.set_label_text(label + _LOG)


def spans_far(values: Sequence[float] | np.ndarray, factor: float = 4) -> bool:
    """Return whether positive values lie far enough apart for a log scale."""
    return bool(np.min(values) > 0 and np.max(values) > factor * np.min(values))


def save(figure: Figure, path: Path, suffix: str) -> None:
    """Save a figure in the format of `suffix`, as the same bytes every time."""
    with mpl.rc_context(_SAVING), without_glyph_warnings():
        figure.savefig(path, format=suffix[1:], dpi=DPI, metadata=_NO_DATE.get(suffix))
    # Laid out once. With any engine left, even "none", each further format is drawn twice.
    with mpl.rc_context(_NO_LAYOUT):
        figure.set_layout_engine(None)
