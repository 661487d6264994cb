"""Reading a report as its reader would."""

import re
from pathlib import Path

import pandas as pd
from bs4 import BeautifulSoup

NUMBER = r"[-+]?\d[\d,]*(?:\.\d+)?(?:e[-+]\d+)?%?"
ESTIMATE = re.compile(rf"({NUMBER}) \[({NUMBER}), ({NUMBER})\]")


def soup_of(folder):
    return BeautifulSoup(Path(folder, "report.html").read_text("utf-8"), "html.parser")


def answer_of(folder):
    parts = soup_of(folder).select(".finding dt, .finding li, .finding p")
    return "\n".join(part.get_text() for part in parts)


def rounds_to(value, shown):
    """Whether the value lies within half a unit of the last digit shown."""
    text, scale = shown.replace(",", "").removesuffix("%"), 100 if shown.endswith("%") else 1
    digits, _, exponent = text.partition("e")
    unit = 10.0 ** (int(exponent or 0) - len(digits.partition(".")[2]))
    return abs(value * scale - float(text)) <= 0.5001 * unit


def is_among(shown, estimates):
    return any(all(map(rounds_to, each, shown)) for each in estimates)


def estimates_in(table, *names):
    """Each row's (value, low, high), for those of the columns that it has."""
    table = table.rename(columns={"ci_low": "regret_low", "ci_high": "regret_high"})
    ends = [[name, f"{name}_low", f"{name}_high"] for name in names if name in table]
    return [tuple(row) for columns in ends for row in table[columns].to_numpy()]


def table_in(folder, name):
    path = Path(folder, f"{name}.csv")
    return pd.read_csv(path) if path.exists() else pd.DataFrame(columns=["measure"])
