"""Ranks agents by the effect of forcing them, and asks how well centrality predicts that."""

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from socialbandits.analyses.influence.centrality import CENTRALITIES
from socialbandits.stats.differences import from_zero, minus
from socialbandits.stats.intervals import FEWEST_RUNS, Estimate, Sample, margin, mean_of
from socialbandits.stats.ranks import correlation_of_ranks, ranks


class Effects:
    """What forcing each agent did in each run.

    Args:
        values: [run, agent]: the change in the others' regret.
        sign: 1 if the highest effect ranks first, and −1 if the lowest does.
        cost: What lock-in would add to a run's regret, where that is a risk.
    """

    def __init__(self, values: np.ndarray, sign: int, cost: float = 0.0) -> None:
        self._sign, self._cost, self._runs = sign, cost, len(values)
        self._samples = [Sample(each) for each in values.T]
        self._mean, covariance = values.mean(axis=0), np.atleast_2d(np.cov(values, rowvar=False))
        self._variance = covariance.diagonal()
        self._lead = sign * minus(self._mean[:, None], self._mean)
        self._pair_sd = np.sqrt((self._variance[:, None] + self._variance - 2 * covariance).clip(0))

    def table(self) -> pd.DataFrame:
        """Return the effects and ranks. Each kind of interval holds for all agents at once."""
        agents = len(self._mean)
        effects = [from_zero(x, agents, at_once=True) for x in self._allowing(-self._cost)]
        surely_above = self._surely_above(max(1, agents * (agents - 1) // 2))
        return pd.DataFrame(each.estimate.columns("effect") for each in effects).assign(
            verdict=[each.verdict for each in effects],
            rank=1 + (self._lead > 0).sum(axis=0),
            rank_low=1 + surely_above.sum(axis=0),
            rank_high=agents - surely_above.sum(axis=1),
        )

    def predictors(self, central: pd.DataFrame) -> pd.DataFrame:
        """Return Spearman's correlation of each centrality with influence.

        That is a sum over pairs of agents. Its interval counts each pair whose order is in doubt
        first against the centrality, and then for it.
        """
        above = self._surely_above(1)
        is_tied = (self._lead == 0) & (self._pair_sd == 0)
        in_doubt = ~(above | above.T | is_tied)
        # Agents in like places may have the very same effect, though noise parts them.
        place = central.groupby(list(CENTRALITIES)).ngroup().to_numpy()
        could_tie = is_tied | in_doubt & (place[:, None] == place)
        spreads = np.array([_spread_of_ranks(is_tied), _spread_of_ranks(could_tie)])
        influence, rows = ranks((self._lead > 0).sum(axis=1)[None]), []
        for name in CENTRALITIES:
            own = ranks(central[name].to_numpy()[None])
            (value,), gaps = correlation_of_ranks(own, influence), own.T - own
            found = Estimate(value, np.nan, np.nan)
            if not np.isnan(value):
                sums = gaps[above].sum() / 2 + np.array([-1, 1]) * abs(gaps[in_doubt]).sum() / 4
                ends = sums[:, None] / (spreads.clip(1e-9) * np.linalg.norm(own - own.mean()))
                found = Estimate(value, *np.clip([ends.min(), ends.max()], -1, 1))
            rows.append({"centrality": name} | found.columns("correlation"))
        return pd.DataFrame(rows)

    def _allowing(self, *more: float) -> list[Sample]:
        """Return each agent's sample, allowing for lock-in beside an agent on the worst arm."""
        rare = np.array([self._cost if self._sign > 0 else 0.0, *more])
        return [x.allowing(*(x.mean + rare)) if x.values.any() else x for x in self._samples]

    def _surely_above(self, claims: int) -> np.ndarray:
        """Return whether one agent surely ranks above another, as [one, other]."""
        if self._runs < FEWEST_RUNS:
            return np.zeros(self._lead.shape, bool)
        _, low, high = np.array([mean_of(each, claims) for each in self._allowing()]).T
        student = margin(np.sqrt(self._variance), self._runs, claims)
        # How much further than Student's interval rare runs could move each influence.
        down, up = np.array([self._mean - low - student, high - self._mean - student])[
            :: self._sign
        ]
        return self._lead > margin(self._pair_sd, self._runs, claims) + down.clip(0)[
            :, None
        ] + up.clip(0)


def _spread_of_ranks(ties: np.ndarray) -> float:
    """Return the root of the ranks' sum of squares about their mean, given which pairs tie."""
    sizes = np.bincount(connected_components(ties, directed=False)[1]).astype(float)
    return float(np.sqrt((len(ties) ** 3 - (sizes**3).sum()) / 12))
