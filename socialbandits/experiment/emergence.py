"""Who gains a following. Each measure takes [run, agent] arrays and gives a value for each run."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from socialbandits.experiment.ledger import Ledger, Meter, evenly_spaced
from socialbandits.setting import Stretch

SNAPSHOTS = 20


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return above / np.where(below > 0, below, np.nan)


def ranks(values: np.ndarray) -> np.ndarray:
    """From 1 along the last axis; ties share their mean rank."""
    return pd.DataFrame(values).rank(axis=1).to_numpy()


def rank_correlation(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Spearman's, row by row; NaN where a row is constant."""
    return _correlation(ranks(first), ranks(second))


def _correlation(first_ranks: np.ndarray, second_ranks: np.ndarray) -> np.ndarray:
    middle = (first_ranks.shape[1] + 1) / 2
    a, b = first_ranks - middle, second_ranks - middle
    return _ratio((a * b).sum(axis=1), np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1)))


def gini(followers: np.ndarray, regret_ranks: np.ndarray) -> np.ndarray:
    agents = followers.shape[1]
    weights = 2 * np.arange(agents) - agents + 1
    return _ratio((np.sort(followers) * weights).sum(axis=1), agents * followers.sum(axis=1))


def top_share(followers: np.ndarray, regret_ranks: np.ndarray) -> np.ndarray:
    """The most followed agent's share of all follows."""
    return _ratio(followers.max(axis=1), followers.sum(axis=1))


def centralisation(followers: np.ndarray, regret_ranks: np.ndarray) -> np.ndarray:
    """Freeman's, for in-degree: 1 when all watch one agent and nobody else."""
    agents = followers.shape[1]
    return (agents * followers.max(axis=1) - followers.sum(axis=1)) / (agents - 1) ** 2


def merit(followers: np.ndarray, regret_ranks: np.ndarray) -> np.ndarray:
    """The rank correlation of followers with low regret."""
    return -_correlation(ranks(followers), regret_ranks)


def leader_percentile(followers: np.ndarray, regret_ranks: np.ndarray) -> np.ndarray:
    """Where the most followed stand in regret, from 0 (the lowest) to 100."""
    leaders = followers == followers.max(axis=1, keepdims=True)
    rank = (regret_ranks * leaders).sum(axis=1) / leaders.sum(axis=1)
    return 100 * (rank - 1) / (followers.shape[1] - 1)


# A function listed here appears in the summary, over time, and against the null model.
MEASURES: list[Callable[[np.ndarray, np.ndarray], np.ndarray]] = [
    gini,
    top_share,
    centralisation,
    merit,
    leader_percentile,
]


def concentration_round(followers: np.ndarray, rounds: np.ndarray) -> np.ndarray:
    """When a tenth of the agents first hold half the follows; `followers` is [time, run, agent]."""
    tenth = -(-followers.shape[2] // 10)
    held = 2 * np.sort(followers)[..., -tenth:].sum(axis=2) >= followers.sum(axis=2).clip(1)
    return np.where(held.any(axis=0), rounds[held.argmax(axis=0)], np.nan)


def leader_tenure(followers: np.ndarray, rounds: int) -> np.ndarray:
    """The mean rounds that one agent stays the most followed. A tie does not unseat it."""
    runs = np.arange(followers.shape[1])
    leader, spells = followers[0].argmax(axis=1), np.ones(len(runs))
    for now in followers[1:]:
        unseated = now[runs, leader] < now.max(axis=1)
        leader, spells = np.where(unseated, now.argmax(axis=1), leader), spells + unseated
    return rounds / spells


class EmergenceMeter(Meter):
    """At the last round for a fixed graph, and all along when attention moves."""

    def __init__(self, ledger: Ledger, rounds: int) -> None:
        super().__init__(ledger, rounds)
        self._times = evenly_spaced(rounds, SNAPSHOTS if ledger.setting.rewiring else 1)
        self.stops = set(self._times.tolist())
        self._followers: list[np.ndarray] = []
        self._regrets: list[np.ndarray] = []

    def see(self, stretch: Stretch, marks: np.ndarray) -> None:
        if self.ledger.round == self._times[0] and self.ledger.setting.rewiring:
            self._early_earnings = self.ledger.batch.earnings()
        if self.ledger.round in self.stops:
            self._followers.append(self.ledger.followers())
            self._regrets.append(self.ledger.regret())

    def results(self) -> dict[str, np.ndarray]:
        rows, regret_ranks = np.concatenate(self._followers), ranks(np.concatenate(self._regrets))
        series = {
            measure.__name__: measure(rows, regret_ranks).reshape(len(self._times), -1).T
            for measure in MEASURES
        }
        results = {f"run/{name}": values[:, -1] for name, values in series.items()}
        if not self.ledger.setting.rewiring:
            return results
        followers = np.array(self._followers)
        concentrated = concentration_round(followers, self._times)
        return (
            results
            | {f"series/{name}": values for name, values in series.items()}
            | {
                "run/concentrated": np.isfinite(concentrated),
                "run/concentration_round": concentrated,
                "run/leader_tenure": leader_tenure(followers, self.rounds),
                "run/luck": rank_correlation(self._early_earnings, followers[-1]),
            }
        )
