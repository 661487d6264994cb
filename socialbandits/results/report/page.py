"""One self-contained HTML page: the answer first, then sections, then the notices."""

import base64
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import jinja2
import PIL.Image
from matplotlib.figure import Figure

from socialbandits.errors import counted, notify
from socialbandits.results.files import replacing, write_text
from socialbandits.results.report import style
from socialbandits.results.report.fonts import lend_fonts, no_font_for
from socialbandits.results.report.formatting import spoken
from socialbandits.results.report.picture import Picture
from socialbandits.results.report.sentences import Finding
from socialbandits.results.report.table_layout import Table

Place = Callable[[str], Path]  # gives the path for a file of the result

_PIXELS_AN_INCH = 105  # on the page, at which a figure's text is as large as the page's
_MAIN_FIGURES = ("regret", "influence")  # they lie beside the report, and not in figures/
_INTERVAL = re.compile(r"(\[[-+.,%e\d]{1,20}, [-+.,%e\d]{1,20}\])")


@dataclass(frozen=True)
class Image:
    """A saved figure or animation, to be embedded in a page."""

    path: Path
    missing_letters: str = ""

    @cached_property
    def size(self) -> list[int]:
        """Return its width and height on the page, in pixels."""
        with PIL.Image.open(self.path) as image:
            scale = _PIXELS_AN_INCH / style.DPI if image.format == "PNG" else 1
            return [round(scale * side) for side in image.size]

    @property
    def is_wide(self) -> bool:
        """Return whether it would be too small to read beside the answer."""
        return self.size[0] > 2.3 * self.size[1] and self.size[0] > 900

    def embedded(self) -> str:
        """Return the file as a data URL."""
        data = base64.b64encode(self.path.read_bytes()).decode()
        return f"data:image/{self.path.suffix[1:]};base64,{data}"


@dataclass(frozen=True)
class Section:
    """A part of a page: a heading, with any of text, an image, tables and definitions."""

    heading: str
    text: str = ""
    image: Image | None = None
    tables: Sequence[Table] = ()
    terms: Mapping[str, str] = field(default_factory=dict)  # what its columns and axes mean
    facts: Mapping[str, str] = field(default_factory=dict)
    findings: Sequence[Finding] = ()  # of the section that leads


def save_figure(figure: Figure, place: Place, name: str) -> Image:
    """Save a figure as PNG, SVG and PDF, and return the PNG for the page."""
    paths = [place(name + suffix) for suffix in (".png", ".svg", ".pdf")]
    missing = lend_fonts(figure)
    for path in paths:
        with replacing(path) as temporary:
            style.save(figure, temporary, path.suffix)
    return Image(paths[0], missing)


def figure_section(picture: Picture, place: Place, glossary: Mapping[str, str]) -> Section:
    """Save a picture's figure, and return its section, which defines the columns that it shows."""
    name = picture.name if picture.name in _MAIN_FIGURES else f"figures/{picture.name}"
    terms = {spoken(column): glossary[spoken(column)] for column in picture.shows}
    return Section(
        picture.heading, picture.text, save_figure(picture.figure, place, name), terms=terms
    )


def table_section(heading: str, text: str, glossary: Mapping[str, str], *tables: Table) -> Section:
    """Return a section with the tables that are not empty, which defines their columns."""
    filled = [table for table in tables if len(table.rows)]
    names = (name for table in filled for name in table.rows.columns)
    terms = {name: glossary[name] for name in names if name in glossary}
    return Section(heading, text, tables=filled, terms=terms)


def write_page(path: Path, title: str, sections: list[Section], notices: list[str]) -> None:
    """Write a report as one HTML file. Its first section is the answer."""
    images = [each.image for each in sections if each.image]
    if missing := "".join(dict.fromkeys("".join(each.missing_letters for each in images))):
        notify(no_font_for(missing))
        notices = [*notices, no_font_for(missing)]
    environment = jinja2.Environment(autoescape=True)
    environment.filters["pieces"] = _INTERVAL.split
    environment.tests["has_long_word"] = re.compile(r"\S{24}").search
    template = environment.from_string(Path(__file__).with_suffix(".html").read_text("utf-8"))
    caution = f"Before quoting these numbers, see {counted(len(notices), 'notice')}."
    parts = {"lead": sections[0], "sections": sections[1:], "notices": notices}
    write_text(path, template.render(title=title, caution=caution if notices else "", **parts))
