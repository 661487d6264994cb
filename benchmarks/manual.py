"""Writes measurements into the manual, between their markers."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"


def hardware():
    cpu = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    name = re.search(r"model name\s*: (.*)", cpu)
    vectors = "AVX-512" if "avx512f" in cpu else "AVX2" if "avx2" in cpu else platform.machine()
    libraries = ", ".join(f"{each} {version(each)}" for each in ("numba", "numpy", "mesa"))
    chip = f"{name[1] if name else platform.processor()} ({vectors}), {os.cpu_count()} cores"
    return f"{chip}; Python {platform.python_version()}, {libraries}"


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def publish(name, text):
    block = re.compile(f"(?<=<!-- measured: {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    (page,) = (page for page in DOCS.rglob("*.md") if block.search(page.read_text("utf-8")))
    page.write_text(
        block.sub(lambda _: f"\n{text.strip()}\n\n", page.read_text("utf-8"), 1), "utf-8"
    )
