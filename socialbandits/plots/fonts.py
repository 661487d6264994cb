"""Letters that a figure's font lacks, such as those of Chinese names."""

from functools import cache
from typing import Any

from matplotlib.font_manager import fontManager, get_font
from matplotlib.text import Text


def lend_fonts(figure: Any) -> str:
    """Gives each text the installed fonts that it needs. Returns the letters that none has."""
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
    for font in sorted(fontManager.ttflist, key=lambda font: ("Sans" not in font.name, font.name)):
        # Last Resort has every letter, as a box.
        if "Last Resort" not in font.name and get_font(font.fname).get_char_index(ord(letter)):
            return font.name
    return None


def no_font_for(letters: str) -> str:
    return (
        f"no installed font has {', '.join(letters[:8])}{' and others' * (len(letters) > 8)}, so "
        "figures show boxes in their place. Install one that does, such as Noto Sans CJK for "
        "Chinese, and delete the font list in matplotlib.get_cachedir()"
    )
