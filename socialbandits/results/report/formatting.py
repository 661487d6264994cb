"""Tables as people read them: rounded, with each interval beside its value."""

from collections.abc import Sequence
from math import floor, log10
from typing import Any

import pandas as pd

from socialbandits.stats.differences import Difference
from socialbandits.stats.intervals import Estimate


def number(value: Any, share: bool = False) -> str:
    """Return a value rounded for reading, as a percentage if it is a share."""
    if pd.isna(value):
        return ""
    if not isinstance(value, float):
        return str(value)
    if share:
        rounds_to_all = 0.9995 <= value < 1 - 1e-9
        return f"{100 * value:.{-floor(log10(1 - value)) if rounds_to_all else 3}g}%"
    if value.is_integer() and abs(value) < 1e15:
        return f"{value:,.0f}"
    if 1e-12 < abs(value) < 0.001:  # on a small scale; anything less is rounding error
        return f"{value:.3g}"
    return f"{value:,.{1 if abs(value) >= 100 else 2 if abs(value) >= 1 else 3}f}"


def estimate_in(row: Any, name: str) -> Estimate:
    """Return a row's value in a column, with the two ends of its interval."""
    return Estimate(*(float(row[name + end]) for end in ("", "_low", "_high")))


def difference_in(row: Any, runs: int) -> Difference:
    """Return a table's difference. Unless the row counts its pairs, all the `runs` are paired."""
    return Difference(estimate_in(row, "difference"), row["verdict"], row.get("pairs", runs), runs)


def of_runs(count: float, runs: float) -> str:
    """Return how many runs a mean rests on, if not on all."""
    return f" ({count:,.0f} of {runs:,.0f} runs)" if 0 < count < runs else ""


def with_interval(estimate: Estimate, share: bool = False) -> str:
    """Return an estimate as text, such as `17.6 [17.1, 18.2]`."""
    value, low, high = estimate
    if pd.isna(low):
        return number(value, share)
    if not share and max(map(abs, estimate)) < 0.01:
        return "{:z.3g} [{:z.3g}, {:z.3g}]".format(*estimate)
    if not share and max(map(abs, estimate)) < 1 and 1e-9 < high - low < 0.002:
        return "{:z.4f} [{:z.4f}, {:z.4f}]".format(*estimate)
    is_dust = not share and 0 < abs(value) < 0.001 and high - low > 0.01
    cell = f"{value:z.3f}" if is_dust else number(value, share)
    return f"{cell} [{number(low, share)}, {number(high, share)}]"


def spoken(column: str) -> str:
    """Return a column's name with spaces between its words."""
    return column.replace("_", " ")


def readable(table: pd.DataFrame, shares: Sequence[str] = ()) -> pd.DataFrame:
    """Return a table as rounded text, with `x`, `x_low` and `x_high` in one column.

    Empty columns are dropped, and those in `shares` are shown as percentages.
    """
    table = table.rename(columns={"ci_low": "regret_low", "ci_high": "regret_high"})
    columns = {}
    for name in table:
        if name == "point" or name.endswith(("_low", "_high")):
            continue
        if f"{name}_low" in table:
            ends = zip(table[name], table[f"{name}_low"], table[f"{name}_high"], strict=True)
            cells = [with_interval(Estimate(*each), name in shares) for each in ends]
        else:
            cells = [number(value, name in shares) for value in table[name]]
        if any(cells):
            columns[spoken(name)] = cells
    return pd.DataFrame(columns)


def as_text(table: pd.DataFrame) -> str:
    """Return a table as aligned columns of text, which no terminal width cuts short."""
    rows = [list(table.columns), *table.astype(str).to_numpy().tolist()]
    rows = [["".join(c if c.isprintable() else " " for c in cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
