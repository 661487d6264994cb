"""One self-contained HTML page."""

import base64
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from socialbandits.plots.style import save
from socialbandits.storage.files import replacing, write_text

Place = Callable[[str], Path]  # gives the path for a file of the result


@dataclass(frozen=True)
class Section:
    heading: str
    text: str = ""
    image: Path | None = None
    table: pd.DataFrame | None = None
    terms: dict[str, str] | None = None  # what the table's columns mean


def save_figure(figure: Figure, place: Place, name: str) -> Path:
    """Saves PNG, SVG and PDF, and returns the PNG's path."""
    paths = [place(name + suffix) for suffix in (".png", ".svg", ".pdf")]
    for path in paths:
        with replacing(path) as draft:
            save(figure, draft, path.suffix)
    return paths[0]


def write_page(path: Path, title: str, notices: list[str], sections: list[Section]) -> None:
    environment = jinja2.Environment(autoescape=True)
    environment.filters["embedded"] = _embedded
    template = environment.from_string(Path(__file__).with_suffix(".html").read_text("utf-8"))
    write_text(path, template.render(title=title, notices=notices, sections=sections))


def _embedded(image: Path) -> str:
    return f"data:image/{image.suffix[1:]};base64,{base64.b64encode(image.read_bytes()).decode()}"
