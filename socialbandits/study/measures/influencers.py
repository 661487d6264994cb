"""Measures who gains a following, and whether they deserve it."""

from collections.abc import Callable, Iterator
from typing import ClassVar

import numpy as np
import pandas as pd

from socialbandits.results.report.picture import Picture
from socialbandits.running.stores import Chunk
from socialbandits.scenario.study import Condition
from socialbandits.stats.intervals import FROM_ZERO, SHARE, mean_of
from socialbandits.stats.ranks import correlation_of_ranks, rank_correlation, ranks, ratio
from socialbandits.stats.rounds import SNAPSHOTS, evenly_spaced
from socialbandits.study.measures.base import Column, Measure
from socialbandits.study.measures.leaders import Leaders
from socialbandits.study.measures.network_snapshots import left_undrawn
from socialbandits.study.measures.outcome import Outcome
from socialbandits.study.records import Records
from socialbandits.world.batch import Batch, Stretch


def _without_rounding(regret: np.ndarray) -> np.ndarray:
    """Return regrets cut to 36 bits, so that the same losses tie, in whatever order they came."""
    fraction, exponent = np.frexp(regret)
    return np.ldexp(np.rint(np.ldexp(fraction, 36)), exponent - 36)


def inequality(followers: np.ndarray, directed: np.ndarray) -> Chunk:
    """Return how unequal followers are, for each row of a [row, agent] array."""
    agents, follows, most = followers.shape[1], followers.sum(axis=1), followers.max(axis=1)
    by_rank = np.sort(followers) * (2 * np.arange(agents) - agents + 1)
    # Freeman's index is 1 for a star. Where edges go both ways, each leaf has a follower too.
    in_a_star = (agents - 1) * np.where(directed, agents - 1, max(1, agents - 2))
    return {
        "gini": ratio(by_rank.sum(axis=1), agents * follows),
        "top_share": ratio(most, follows),
        "centralisation": (agents * most - follows) / in_a_star,
    }


def merit(followers: np.ndarray, regret: np.ndarray) -> Chunk:
    """Return how far followers go with low regret, for each row of [row, agent] arrays."""
    regret_ranks = ranks(_without_rounding(regret))
    leaders = followers == followers.max(axis=1, keepdims=True)
    leaders_rank = (regret_ranks * leaders).sum(axis=1) / leaders.sum(axis=1)
    return {
        "merit": -correlation_of_ranks(ranks(followers), regret_ranks),
        "leader_percentile": 100 * (leaders_rank - 1) / (followers.shape[1] - 1),
    }


def among_present(present: np.ndarray, measure: Callable[..., Chunk], *arrays: np.ndarray) -> Chunk:
    """Return a measure of [row, agent] arrays over only those present; NaN where under two are."""
    found, counts = measure(*arrays), present.sum(axis=1)
    for count in np.unique(counts[counts < present.shape[1]]):
        rows = counts == count
        shape, there = (rows.sum(), count), present[rows]
        kept = [x[rows][there].reshape(shape) if x.ndim == 2 else x[rows] for x in arrays]
        own = measure(*kept) if count > 1 else dict.fromkeys(found, np.nan)
        for name, values in found.items():
            values[rows] = own[name]
    return found


def _luck(early_earnings: np.ndarray, followers: np.ndarray) -> Chunk:
    """Return each run's rank correlation of early earnings with final followers."""
    return {"luck": rank_correlation(early_earnings, followers)}


def _as_if_all_had_played(totals: np.ndarray, batch: Batch) -> np.ndarray:
    """Return agents' totals scaled to all the rounds, so that sitting out is not playing well."""
    if (batch.group_plays.sum(axis=2) == batch.round * batch.group_sizes).all():
        return totals
    return totals * ratio(np.array(batch.round), batch.turns())


class Influencers(Measure):
    """Measures how unequal and deserved followers are: at the end, or all along if arcs move."""

    order = 3
    heading = "Following"
    columns: ClassVar = {
        "gini": Column(
            "Inequality of followers: 0 if all have as many, and near 1 if one has all",
            bounds=SHARE,
        ),
        "top_share": Column("The most followed agent's share of all follows", is_share=True),
        "centralisation": Column(
            "Freeman's index of followers: 0 among equals, and 1 for a star", bounds=FROM_ZERO
        ),
        "merit": Column(
            "Spearman's correlation of followers with low regret: above 0 if better agents are "
            "followed more",
            bounds=(-1, 1),
        ),
        "leader_percentile": Column(
            "Where the most followed stand in regret, from 0 (best) to 100", bounds=(0, 100)
        ),
        "concentrated": Column(
            "The share of runs in which a tenth of the agents ever hold half the follows", True
        ),
        "concentration_round": Column(
            "The round after which a tenth of the agents first hold half the follows, if ever",
            is_a_round=True,
        ),
        "leader_tenure": Column(
            "The mean rounds that one agent stays the most followed", bounds=FROM_ZERO
        ),
        "luck": Column(
            "Spearman's correlation of earnings in the first twentieth of the rounds "
            "with final followers",
            bounds=(-1, 1),
        ),
    }

    @classmethod
    def applies_to(cls, condition: Condition) -> bool:
        """Return whether the condition has more than one agent."""
        return condition.setting.agents > 1

    def __init__(self, batch: Batch, condition: Condition) -> None:
        super().__init__(batch, condition)
        self._times = evenly_spaced(self.rounds, SNAPSHOTS if batch.setting.arcs_move_every else 1)
        self.stops = set(self._times.tolist())
        self._snapshots: list[tuple[np.ndarray, ...]] = []
        if batch.setting.arcs_move_every:
            self._leaders = Leaders(batch.audiences())

    def see(self, stretch: Stretch) -> None:
        """Follow the leaders through a stretch of rounds, and take a snapshot if one is due."""
        batch = self.batch
        if batch.setting.arcs_move_every:
            self._leaders.see(batch.revisions(stretch.first, batch.round), stretch.followers)
            if batch.round == self._times[0]:
                self._early_earnings = _as_if_all_had_played(batch.earnings(), batch)
        if batch.round in self.stops:
            regret = _as_if_all_had_played(batch.regret(), batch)
            who = batch.there(), batch.present()
            self._snapshots.append((*who, batch.followers(), regret, batch.directed()))

    def results(self) -> Chunk:
        """Return each run's statistics of followers, and under rewiring their course."""
        columns = zip(*self._snapshots, strict=True)
        there, present, followers, regret, directed = map(np.concatenate, columns)
        found = among_present(there, inequality, followers, directed)
        found |= among_present(present, merit, followers, regret)
        series = {name: values.reshape(len(self._times), -1).T for name, values in found.items()}
        results = {f"run/{name}": values[:, -1] for name, values in series.items()}
        if not self.batch.setting.arcs_move_every:
            return results
        results |= {f"emergence/{name}": values for name, values in series.items()}
        _, present, followers, *_ = self._snapshots[-1]
        throughout = present & np.isfinite(self._early_earnings)
        return results | {
            "run/concentrated": np.isfinite(self._leaders.concentration_round),
            "run/concentration_round": self._leaders.concentration_round,
            "run/leader_tenure": self.rounds / self._leaders.spells,
            "run/luck": among_present(throughout, _luck, self._early_earnings, followers)["luck"],
        }

    @classmethod
    def tables(cls, outcome: Outcome, notices: list[str]) -> dict[str, pd.DataFrame]:
        """Return a rewired condition's tables of emergence by round and of followers by rank."""
        if not outcome.condition.setting.arcs_move_every:
            return {}
        rounds = evenly_spaced(outcome.condition.size.rounds, SNAPSHOTS)
        emergence = pd.DataFrame(
            {"measure": name, "round": t}
            | mean_of(cls.columns[name].sample(values)).columns("value")
            for name, series in outcome.named("emergence/").items()
            for t, values in zip(rounds, series.T, strict=True)
        )
        agents = len(outcome.mean_by_rank)
        rank = np.arange(1, agents + 1)
        if agents > 1000:
            rank = np.unique(np.geomspace(1, agents, 500).round().astype(int))
        by_rank = pd.DataFrame({"rank": rank, "followers": outcome.mean_by_rank[rank - 1]})
        return {"emergence": emergence, "ranks": by_rank}

    @classmethod
    def pictures(cls, records: Records) -> Iterator[Picture]:
        """Yield the figures of rewiring: emergence, run 0's network and followers, and ranks."""
        from socialbandits.study.figures import influencers as plots

        rewired = records.points_in("emergence")
        if rewired:
            shown = tuple(records.tables["emergence"]["measure"].unique())
            figure = plots.emergence_figure(records, [x for x in shown if cls.columns[x].is_share])
            yield Picture("emergence", "Emergence over time", figure, shows=shown)
        if drawn := [point for point in records.points_in("example_nodes") if point in rewired]:
            text = "This is one run, so its order of conditions need not be that of the tables."
            text += left_undrawn(drawn, rewired)
            figure = plots.before_and_after_figure(records, drawn)
            yield Picture("before-and-after", "Attention before and after", figure, text)
            figure = plots.followers_figure(records, drawn)
            yield Picture("followers", "Followers over time", figure, text)
        if rewired:
            text = "In each run the agents are ranked by followers, and each rank is then averaged."
            yield Picture("ranks", "Rank against followers", plots.ranks_figure(records), text)

    @classmethod
    def is_reported(cls, records: Records) -> bool:
        """Return whether the study has rewiring or a new arm, where followers matter."""
        return "emergence" in records.tables or "adoption" in records.tables

    @classmethod
    def headlines(cls, records: Records) -> list[str]:
        """Return the columns to print beside regret: under rewiring, the Gini index and merit."""
        return ["gini", "merit"] if "emergence" in records.tables else []

    @classmethod
    def leads(cls, records: Records) -> list[str]:
        """Return the columns that the report opens on, which are its headlines."""
        return cls.headlines(records)
