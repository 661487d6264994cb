"""`History`: one run played again in full, with ways to export and judge it."""

from collections.abc import Hashable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from socialbandits.errors import counted, notify, require, unknown
from socialbandits.policies.scripted import Replay
from socialbandits.results.files import check_free, write_csv
from socialbandits.results.graph_files import write_dynamic_gexf, write_gexf, write_graphml
from socialbandits.stats import regret_bound
from socialbandits.stats import target_quality as quality
from socialbandits.study.measures import all_columns
from socialbandits.study.simulation.replay import Replayed
from socialbandits.world.mind import NO_ARM
from socialbandits.world.policy import UNIT, for_agent
from socialbandits.world.regret import gaps_of
from socialbandits.world.reward_ranges import covers
from socialbandits.world.weights import graph_wide_ticks


class History(Replayed):
    """A `Run` played again by `Result.history`, with ways to export and judge it.

    The nodes of its network also carry every column of the agents' table.
    """

    def _of_nodes(self) -> dict[str, list[Any]]:
        """Return the attributes of the network's nodes, with every column of the agents' table."""
        measures = {name: values.tolist() for name, values in self._of_agents.items()}
        for name, column in all_columns().items():
            if column.names_an_agent and name in measures:
                measures[name] = [str(self.labels[n]) if n >= 0 else None for n in measures[name]]
        return measures | super()._of_nodes()

    def export(self, path: str | Path, *, overwrite: bool = False, dynamic: bool = False) -> None:
        """Write the plays as `.csv`, or the final network as `.graphml` or `.gexf` for Gephi.

        Args:
            path: The file. Its suffix says what is written.
            overwrite: Whether a file that is there may be replaced.
            dynamic: Write all of `networks` into a `.gexf`, for Gephi's timeline.
        """
        path = Path(path)
        writers = {".graphml": write_graphml, ".gexf": write_gexf}
        suffix = path.suffix.lower()
        require(suffix in (".csv", *writers), f"{path} should end in .csv, .graphml or .gexf")
        require(suffix == ".gexf" or not dynamic, f"{path} should end in .gexf to be dynamic")
        check_free(path, overwrite)
        if dynamic:
            write_dynamic_gexf(path, self.networks(), changing=("followers", "regret"))
        elif suffix == ".csv":
            write_csv(path, self.to_frame())
        else:
            writers[suffix](path, self.to_networkx())

    def assumption(self, agent: Hashable, *, c: float | None = None) -> regret_bound.Assumption:
        """Check whether an agent's target met the theory's Assumption 1 in this run.

        Args:
            agent: The label of the agent who watches.
            c: The learner's C; by default that of its policy, or else 2.

        Returns:
            An object with `start`, the round from which it held, and `alpha`, the largest α
                for which it did. Both are None if it never held.
        """
        setting, number = self._condition.setting, self._number(agent)
        watched, weights = self._watched_by(number)
        same_means = np.array_equal(self.losses, gaps_of(self.means)[self.actions])
        require(same_means and setting.has_one_best, "the theory covers fixed arms, alike for all")
        gap = regret_bound.gap_of(self.means)
        good = (self.actions[:, watched] == self.means.argmax()).cumsum(axis=0) @ weights
        bad = np.arange(1, len(good) + 1) * weights.sum() - good
        policy = setting.policies[self._of_agents["group"][number]]
        policy = for_agent(policy, {name: each[number] for name, each in self.traits.items()})
        c = getattr(policy, "c", 2.0) if c is None else c
        return regret_bound.check_assumption(good / weights.sum(), bad / weights.sum(), gap, c)

    def target_quality(self) -> pd.DataFrame:
        """Judge whether following helps each agent, as its own rewards could tell it.

        Returns:
            A row for each agent and neighbour, and one with no neighbour for its whole target.
            `gain` is the reward per round from playing as they have instead of as the agent has,
            with standard error `gain_se`. `flagged_round` is when their favourite arm was first
            shown to be beaten; it is NaN if it never was.
        """
        require(not self._condition.setting.has("wanders"), "this needs means that hold still")
        arms, rows, watchers = len(self.means), [], np.flatnonzero(self._start.degrees()).tolist()
        counted_rounds = {number: self._rounds_really_paid(number) for number in watchers}
        if drawn := [self.labels[n] for n, is_real in counted_rounds.items() if not is_real.all()]:
            notify(
                f"{counted(len(drawn), 'replayed player')} had rewards drawn for them, the first "
                f"being agent {drawn[0]}; those rounds are left out of their own record"
            )
        for number, is_real in counted_rounds.items():
            own, (watched, weights) = self.actions[:, number], self._watched_by(number)
            mine = (
                quality.cumulative(own, arms, is_real),
                quality.cumulative(own, arms, is_real * self.rewards[:, number]),
            )
            targets = {
                self.labels[o]: quality.cumulative(self.actions[:, o], arms) for o in watched
            }
            whole = np.tensordot(weights, list(targets.values()), 1)
            for neighbour, counts in [(None, whole), *targets.items()]:
                pair = {"agent": self.labels[number], "neighbour": neighbour}
                rows.append(pair | (quality.assess(*mine, counts) if is_real.any() else {}))
        table = pd.DataFrame(
            rows, columns=["agent", "neighbour", "gain", "gain_se", "flagged_round"], dtype=object
        )
        return table.astype(dict.fromkeys(table.columns[2:], float))

    def _rounds_really_paid(self, number: int) -> np.ndarray:
        """Return in which rounds it saw its reward. A recorded person saw no drawn one."""
        setting, rounds = self._condition.setting, len(self.actions)
        policies = dict(zip(setting.group_names, setting.policies, strict=True))
        policy = policies.get(self.groups[number], setting.policy)
        if not isinstance(policy, Replay) or policy.path is None:
            return np.ones(rounds, bool)
        return np.equal(policy.script_rewards[:rounds] or np.nan, self.rewards[:, number])

    def _number(self, agent: Hashable) -> int:
        """Return an agent's number, given its label."""
        texts = [str(label) for label in self.labels]
        if str(agent) not in texts:
            raise unknown("agent", agent, texts)
        return texts.index(str(agent))

    def _watched_by(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """Return an agent's neighbours, and whole numbers in the ratios of their weights."""
        watcher, watched, ticks = self._fixed_arcs
        own = watcher == number
        require(own.any(), f'"{self.labels[number]}" watches nobody, so it has no target')
        return watched[own], ticks[own]

    @cached_property
    def _fixed_arcs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each arc's ends and weight. Raise `InputError` if the theory does not apply."""
        graph, setting = self._start, self._condition.setting
        require(covers(UNIT, setting.bandit.reward_range), "this needs rewards in [0, 1]")
        require(
            not setting.has("is_channel"), "this needs perfect sight, since it goes by true plays"
        )
        require(not setting.has("lists_arcs"), "this needs a fixed graph, and not contacts")
        require(self._end is graph, "this needs a fixed graph, and this one rewires")
        is_whole = NO_ARM not in self.actions and not setting.has("changes_players")
        require(is_whole, "this needs every agent to play in every round")
        (watcher, watched), weights = graph.arcs(), graph.arc_weights()
        if weights is None:
            return watcher, watched, np.ones(len(watcher), int)
        ticks = graph_wide_ticks(watcher, weights, graph.agents).of_arcs
        return watcher, watched, ticks.astype(int)
