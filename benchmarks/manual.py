"""Writes measurements into the manual, between their markers."""

import re
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def publish(name, text):
    block = re.compile(f"(?<=<!-- measured: {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    (page,) = (page for page in DOCS.glob("*.md") if block.search(page.read_text("utf-8")))
    page.write_text(
        block.sub(lambda _: f"\n{text.strip()}\n\n", page.read_text("utf-8"), 1), "utf-8"
    )
