"""Tables of who is followed, set against the null model."""

import numpy as np
import pandas as pd

from socialbandits.analysis.intervals import difference_of, mean_of
from socialbandits.analysis.outcome import Outcome
from socialbandits.experiment.emergence import MEASURES, SNAPSHOTS
from socialbandits.experiment.ledger import evenly_spaced


def emergence_table(outcome: Outcome) -> pd.DataFrame:
    rounds = evenly_spaced(outcome.condition.size.rounds, SNAPSHOTS)
    return pd.DataFrame(
        {"measure": measure.__name__, "round": t} | mean_of(values).columns("value")
        for measure in MEASURES
        for t, values in zip(rounds, outcome.arrays[f"series/{measure.__name__}"].T, strict=True)
    )


def null_table(runs: pd.DataFrame, null_runs: pd.DataFrame, null_label: str) -> pd.DataFrame:
    """Each measure beside the null model's, paired over the runs in which both define it."""
    rows = []
    for name in runs.columns.drop(["run", "compared_regret"]):
        values, null = (table[name].to_numpy(float) for table in (runs, null_runs))
        row = {"measure": name, "value": mean_of(values).value, "null": mean_of(null).value}
        rows.append(row | difference_of(values, null).columns("difference"))
    return pd.DataFrame(rows).assign(null_model=null_label)


def ranks_table(outcome: Outcome) -> pd.DataFrame:
    agents = len(outcome.mean_by_rank)
    many = np.geomspace(1, agents, 500).round().astype(int)
    rank = np.arange(1, agents + 1) if agents <= 1000 else np.unique(many)
    return pd.DataFrame({"rank": rank, "followers": outcome.mean_by_rank[rank - 1]})
