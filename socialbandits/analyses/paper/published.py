"""Our results beside the paper's. The published values are expectations and feed nothing.

`published.csv` holds regret at the last round, read from the vector plots in the slides and
supplement of Lupu, Durand and Precup, and numbered as in their workshop paper.
"""

from math import hypot, isnan, sqrt
from pathlib import Path
from typing import Any

import pandas as pd

AGREES, DISAGREES, NO_VERDICT = "agrees", "DISAGREES", "no verdict"
_FIRST_ROUND = "known: ours cannot see round 1 before playing it, so {:g} is added to theirs"
_ONE_DRAW = "known: their curve appears to use one draw of arms"


def published() -> pd.DataFrame:
    """Return the table of the paper's values."""
    return pd.read_csv(Path(__file__).with_suffix(".csv"), dtype={"figure": str})


def tolerance(theirs: Any, ours: Any) -> float:
    """Return the widest gap that counts as agreeing.

    It is four combined standard errors, plus the larger of 2% and 0.15. People must match exactly.
    """
    if theirs["policy"] == "replay":
        return 1e-9
    their_sd = ours["sd"] if isnan(theirs["sd"]) else theirs["sd"]
    error = hypot(their_sd / sqrt(theirs["runs"]), ours["sd"] / sqrt(ours["runs"]))
    return 4 * error + max(0.02 * theirs["regret"], 0.15)


def compare(figure: str, summary: pd.DataFrame) -> pd.DataFrame:
    """Return each published value of a figure beside ours, with a verdict."""
    rows = []
    for _, theirs in published().query("figure == @figure").iterrows():
        same = (summary["condition"] == theirs["condition"]) & (
            summary["policy"] == theirs["policy"]
        )
        ours = summary[same].iloc[0]
        allowed = tolerance(theirs, ours)
        close = abs(ours["regret"] - theirs["regret"] - theirs["offset"]) <= allowed
        verdict, note = AGREES if close else DISAGREES, ""
        if not theirs["judged"]:
            verdict, note = NO_VERDICT, _ONE_DRAW
        elif theirs["offset"]:
            note = _FIRST_ROUND.format(theirs["offset"])
        rows.append(
            dict(theirs[["figure", "condition", "policy"]])
            | {"published": theirs["regret"], "ours": ours["regret"], "allowed": allowed}
            | {"verdict": verdict, "note": note}
        )
    return pd.DataFrame(rows)


def count_verdicts(comparison: pd.DataFrame) -> tuple[int, int]:
    """Return how many values agree, and how many do not."""
    verdicts = comparison["verdict"].tolist()
    return verdicts.count(AGREES), verdicts.count(DISAGREES)
