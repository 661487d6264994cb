"""Counts how often intervals miss, and verdicts err, beside a known truth."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import binom

# The columns that name a row, in whichever tables have them.
KEYS = ["condition", "point", "group", "against", "role", "measure", "round", "step", "degree"]
KEYS += ["factor", "label", "centrality", "cohort", "age_from", "camp"]


class Tally(NamedTuple):
    what: str
    wrong: int
    tried: int
    allowed: float = 0.05
    studies: int = 0  # if those tried are not independent: how many studies they come from

    @property
    def is_credible(self):
        """Whether the rate that is allowed gives so many wrong at least once in a thousand."""
        independent = self.studies or self.tried or 1
        most = binom.isf(0.001, independent, self.allowed) / independent
        return self.tried > 0 and self.wrong <= most * self.tried


def beside(tables, truth):
    """The rows of all the studies, each with the truth's columns as `true_…`."""
    keys = [key for key in KEYS if key in truth]
    rows = pd.concat(tables, keys=range(len(tables)), names=["study"]).reset_index("study")
    return rows.merge(truth.set_index(keys).add_prefix("true_").reset_index(), on=keys)


def misses(what, rows, name):
    """Of the intervals of one column."""
    true = rows["true_regret" if name == "ci" else f"true_{name}"]
    low, high, slack = rows[f"{name}_low"], rows[f"{name}_high"], 1e-9 * (1 + abs(true))
    is_given = low.notna() & true.notna()
    missed = is_given & ~true.between(low - slack, high + slack)
    return Tally(what, int(missed.sum()), int(is_given.sum()), studies=rows["study"].nunique())


def intervals(what, tables, truth):
    """A tally for every column that has an interval."""
    rows = beside(tables, truth)
    names = (column.removesuffix("_low") for column in truth if column.endswith("_low"))
    return [x for name in names if (x := misses(f"{what}: {name}", rows, name)).tried]


def wrong_verdicts(what, tables, truth, name="difference"):
    """Of the studies, or of each study's measures: those with any verdict of the wrong sign."""
    rows = beside(tables, truth)
    sign = rows["verdict"].map({"higher": 1, "lower": -1})
    is_wrong = sign.notna() & (sign != np.sign(rows[f"true_{name}"]))
    families = is_wrong.groupby([rows[key] for key in ("study", "measure") if key in rows]).any()
    return Tally(f"{what}: verdict", int(families.sum()), len(families), studies=len(tables))
