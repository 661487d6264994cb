"""Letters that a figure's font lacks, such as those of Chinese names."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager, get_font
from matplotlib.text import Text

from socialbandits.errors import notify

Drawing = TypeVar("Drawing", Figure, Axes)


def lend_fonts(figure: Figure | Axes) -> str:
    """Give each text of a figure the installed fonts that it needs, and return letters none has."""
    missing: dict[str, None] = {}
    for text in figure.findobj(Text):
        if text.get_text().isascii():
            continue
        own = get_font(fontManager.findfont(text.get_fontproperties()))
        lacking = [x for x in text.get_text() if x.isprintable() and not own.get_char_index(ord(x))]
        lenders = {letter: _family_with(letter) for letter in lacking}
        text.set_fontfamily(
            list(dict.fromkeys([*text.get_fontfamily(), *filter(None, lenders.values())]))
        )
        missing |= {letter: None for letter, family in lenders.items() if not family}
    return "".join(missing)


@cache
def _family_with(letter: str) -> str | None:
    """Return the name of an installed font that has a letter, if any does."""
    for font in sorted(fontManager.ttflist, key=lambda font: ("Sans" not in font.name, font.name)):
        # Last Resort has every letter, as a box.
        if "Last Resort" not in font.name and get_font(font.fname).get_char_index(ord(letter)):
            return font.name
    return None


def no_font_for(letters: str) -> str:
    """Return the notice that no installed font has some letters."""
    more = " and others" if len(letters) > 8 else ""
    return (
        f"no installed font has {', '.join(letters[:8])}{more}, so "
        "figures show boxes in their place. Install one that does, such as Noto Sans CJK for "
        "Chinese, and delete the font list in matplotlib.get_cachedir()"
    )


def legible(drawing: Drawing) -> Drawing:
    """Return the same figure or axes in fonts that have its letters, or else give a notice."""
    if missing := lend_fonts(drawing):
        notify(no_font_for(missing))
    return drawing


@contextmanager
def without_glyph_warnings() -> Iterator[None]:
    """Silence matplotlib's warnings of missing letters, which are many and name no fix."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield
