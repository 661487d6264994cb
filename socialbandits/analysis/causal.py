"""Ranks agents by the effect of forcing them, and asks how well centrality predicts that."""

import numpy as np
import pandas as pd

from socialbandits.analysis.centrality import CENTRALITIES
from socialbandits.analysis.intervals import LEVEL, less, margin
from socialbandits.analysis.ranks import rank_correlation

_RESAMPLES = 1000


def effect_table(effects: np.ndarray, sign: int) -> pd.DataFrame:
    """`effects` is [run, agent]. Rank 1 has the highest `sign` · effect.

    The effects' intervals hold all at once, and so do the ranks' (Bonferroni over pairs).
    """
    runs, agents = effects.shape
    mean, covariance = effects.mean(axis=0), np.atleast_2d(np.cov(effects, rowvar=False))
    variance = covariance.diagonal()
    half = margin(np.sqrt(variance), runs, agents)
    lead = sign * less(mean[:, None], mean)
    pair_sd = np.sqrt((variance[:, None] + variance - 2 * covariance).clip(0))
    surely_above = lead > margin(pair_sd, runs, max(1, agents * (agents - 1) // 2))
    return pd.DataFrame(
        {
            "effect": mean,
            "effect_low": mean - half,
            "effect_high": mean + half,
            "rank": 1 + (lead > 0).sum(axis=0),
            "rank_low": 1 + surely_above.sum(axis=0),
            "rank_high": agents - surely_above.sum(axis=1),
        }
    )


def predictor_table(effects: np.ndarray, sign: int, central: pd.DataFrame) -> pd.DataFrame:
    """Spearman's correlation with influence; its interval comes from resampling the runs."""
    runs = len(effects)
    counts = np.random.default_rng(0).multinomial(runs, np.full(runs, 1 / runs), _RESAMPLES)
    means = sign * np.vstack([effects.mean(axis=0), counts @ effects / runs])
    rows = []
    for name in CENTRALITIES:
        values = rank_correlation(np.tile(central[name].to_numpy(), (len(means), 1)), means)
        low, high = np.quantile(values[1:], [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
        rows.append((name, values[0], low, high))
    columns = ["centrality", "correlation", "correlation_low", "correlation_high"]
    return pd.DataFrame(rows, columns=columns)
