"""Lays some runs of a setting out as the engine's arrays."""

from functools import cache, cached_property
from typing import Any

import numpy as np

from socialbandits.core.randomness import POLICY, REWARDS, REWIRING, TIES, agent_key
from socialbandits.engine.imperfect_observation import imperfect_observation, perfect_observation
from socialbandits.engine.observing import index_followers
from socialbandits.engine.rewiring_arrays import no_rewiring, ready_to_rewire
from socialbandits.engine.state import (
    NEVER,
    WIDTH,
    Followers,
    Hooks,
    Minds,
    MostPlayed,
    ObservationState,
    RecentPlays,
    Tally,
    ThreadState,
    Tiling,
    aligned,
    new_minds,
    new_scratch,
)
from socialbandits.jit.compiler import compile_function
from socialbandits.world.observation import arc_key
from socialbandits.world.runs import Runs
from socialbandits.world.setting import Setting
from socialbandits.world.weights import Ticks, ticks_of

_SMALL_CLIQUE = 24  # up to here, following the edges is quicker than subtracting from a total
_NONE = np.empty(0, np.int32)


class TileLayout:
    """Places the agents of some runs in tiles and lanes, and builds the engine's arrays.

    Agents are sorted by group, then run, then number; each group starts a new tile.
    """

    def __init__(self, setting: Setting, runs: Runs) -> None:
        self.setting, self.runs = setting, runs
        self.shape = runs.membership.shape
        group = runs.membership.ravel()
        sizes = np.bincount(group, minlength=len(setting.policies))
        tiles = (sizes + WIDTH - 1) // WIDTH
        self.row = np.repeat(np.arange(len(sizes)), tiles)
        padding = np.cumsum(tiles * WIDTH - sizes) - (tiles * WIDTH - sizes)
        self.lane_of = np.empty(len(group), np.uint32)
        order = np.argsort(group, kind="stable")
        self.lane_of[order] = np.arange(len(group)) + padding[group[order]]

    def to_lanes(self, values: Any, dtype: type) -> np.ndarray:
        """Return values of [run, agent] rearranged as [tile, lane]."""
        lanes = aligned((len(self.row), WIDTH), dtype)
        lanes.reshape(-1)[self.lane_of] = np.broadcast_to(values, self.shape).ravel()
        return lanes

    def to_agents(self, values: np.ndarray) -> np.ndarray:
        """Return values of [tile, …, lane] rearranged as [run, agent, …]."""
        picked = values[self.lane_of // WIDTH, ..., self.lane_of % WIDTH]
        return picked.reshape(*self.shape, *picked.shape[1:])

    def keys(self, purpose: int) -> np.ndarray:
        """Return each agent's random key for one purpose, as [run, agent]."""
        return agent_key(self.runs.keys[:, None], purpose, np.arange(self.shape[1]))

    def thread_states(self, hooks: Hooks, count: int) -> list[ThreadState]:
        """Return the state before round 1 for each of `count` threads; just one under rewiring."""
        setting, (runs, agents) = self.setting, self.shape
        arms, pooled = setting.bandit.all_arms, setting.sees("rewards")
        watching = pooled or setting.sees("actions") or setting.bandit.new_arm or setting.rewiring
        complete = self.runs.complete and not (setting.rewiring or setting.observation)
        by_totals = bool(complete and watching and (agents > _SMALL_CLIQUE or pooled))
        watcher, watched, weight = _NONE, _NONE, _NONE
        if watching and not by_totals:
            watcher, watched = self.runs.union.arcs()
            weight = self._ticks.of_arcs if self._ticks else _NONE
        minds = self._minds(pooled)
        tiling, recent = self._tiling(minds), self._recent_plays(pooled)
        most_played = MostPlayed(*(aligned((len(self.row), WIDTH), np.int32) for _ in range(2)))
        cells, cliques = runs * len(setting.policies), runs if by_totals else 0
        followers = [self._followers(watcher, watched, weight, n, count) for n in range(count)]
        states = [
            ThreadState(
                number,
                count,
                minds._replace(true_mean=minds.true_mean.copy()),  # each thread moves its own
                tiling,
                most_played,
                hooks,
                recent,
                no_rewiring(),
                followers[number],
                self._observation(followers[number]),
                Tally(
                    now=aligned((arms, cells), np.int64),
                    total=aligned((arms, cells), np.int64),
                    clique_now=aligned((cliques, arms), np.int32),
                    clique_total=aligned((cliques, arms), float),
                    clique_wins=aligned((cliques, arms), float),
                ),
                new_scratch(arms),
            )
            for number in range(count)
        ]
        if not setting.rewiring:
            return states
        keys = self.keys(REWIRING)
        return [ready_to_rewire(states[0], setting, (watcher, watched), self.lane_of, keys)]

    @cached_property
    def _ticks(self) -> Ticks | None:
        """Return the edge weights of all the runs as whole numbers, or None without weights."""
        graphs = self.runs.graphs
        if graphs[0].weight is None:
            return None
        by_ratios = np.array([policy.goes_by_ratios() for policy in self.setting.policies])
        by_run = list(map(ticks_of, graphs, by_ratios[self.runs.membership]))
        # The union lists every edge one way, and then, if it is undirected, every edge back.
        ways = 1 if graphs[0].directed else 2
        of_arcs = np.hstack([each.of_arcs.reshape(ways, -1) for each in by_run]).ravel()
        return Ticks(of_arcs, np.array([each.scale for each in by_run]))

    def _minds(self, pooled: bool) -> Minds:
        """Return every agent's inputs before round 1. `pooled` says whether any sees rewards."""
        setting, (runs, _) = self.setting, self.shape
        arms = setting.bandit.all_arms
        memory = max(policy.memory_size(arms) for policy in setting.policies)
        minds = new_minds(len(self.row), arms, runs, memory, pooled, len(self.runs.traits))
        for place, values in enumerate(self.runs.traits.values()):
            minds.traits[:, place] = self.to_lanes(values, float)
        degree = neighbours = self.runs.degrees()
        if self._ticks:
            totals = np.bincount(self.runs.union.arcs()[0], self._ticks.of_arcs, neighbours.size)
            degree = totals.reshape(self.shape)
            minds.scale.reshape(-1)[self.lane_of] = self._ticks.scale.ravel()
        minds.arms[:] = setting.bandit.first_arms
        return minds._replace(
            run=self.to_lanes(np.arange(runs)[:, None], np.uint32),
            degree=self.to_lanes(degree, float),
            neighbours=self.to_lanes(neighbours, np.int32),
            policy_key=self.to_lanes(self.keys(POLICY), np.int64),
            reward_key=self.to_lanes(self.keys(REWARDS), np.int64),
        )

    def _tiling(self, minds: Minds) -> Tiling:
        """Return the engine's own facts about each tile and lane, such as its policy and run."""
        setting, membership = self.setting, self.runs.membership
        launch = setting.bandit.new_arm.round if setting.bandit.new_arm else NEVER
        opened = np.array([0 if policy.opening else NEVER for policy in setting.policies])
        cell = membership * self.shape[0] + np.arange(self.shape[0])[:, None]
        width = self.to_lanes(1, np.uint8).sum(axis=1, dtype=np.int64)
        ends = np.where(np.diff(minds.run, append=0) != 0, np.arange(1, WIDTH + 1), WIDTH)
        run_end = np.minimum.accumulate(ends[:, ::-1], axis=1)[:, ::-1]
        return Tiling(
            width=width,
            row=self.row,
            is_uniform=np.zeros(len(self.row), bool),
            opened=self.to_lanes(opened[membership], np.int32),
            opening=self.runs.opening,
            is_told=self.to_lanes(self.runs.knowers, bool),
            tie_key=self.to_lanes(self.keys(TIES), np.int64),
            cell=self.to_lanes(cell, np.uint32),
            run_end=np.ascontiguousarray(np.minimum(run_end, width[:, None]), np.uint8),
            launch=launch,
        )

    def _recent_plays(self, pooled: bool) -> RecentPlays:
        """Return the arrays for the last two rounds' plays, with no play in them yet."""
        tiles = len(self.row)
        recent = RecentPlays(
            action=aligned((2, tiles, WIDTH), np.int16),
            reward=aligned((2 if pooled else 0, tiles, WIDTH), float),
            movers=aligned((2, tiles, WIDTH), np.uint8),
            left=aligned((2, tiles, WIDTH), np.int16),
            moves=np.zeros((2, tiles), np.int64),
        )
        recent.action[:] = -1
        return recent

    def _observation(self, followers: Followers) -> ObservationState:
        """Return the state of observation for one thread's arcs, each with its random key."""
        if self.setting.observation is None:
            return perfect_observation()
        agents, arcs = self.shape[1], np.diff(followers.start)
        agent_in = self.to_lanes(np.arange(len(self.lane_of)).reshape(self.shape), np.int64).ravel()
        run, watched = np.divmod(np.repeat(agent_in, arcs), agents)
        watcher = agent_in[followers.lane[: len(run)]] % agents
        keys = arc_key(self.runs.keys[run], watcher, watched)
        return imperfect_observation(self.setting.observation, keys, len(arcs))

    def _followers(
        self,
        watcher: np.ndarray,
        watched: np.ndarray,
        weight: np.ndarray,
        thread: int,
        threads: int,
    ) -> Followers:
        """Return an index of who watches each lane, for the watchers of one thread."""
        # Room for all arcs costs nothing: pages that are never written are never mapped.
        followers = Followers(
            np.zeros(len(self.row) * WIDTH + 1, np.uint32),
            np.empty(len(watcher), np.uint32),
            np.empty(len(weight), np.int32),
        )
        ends = (np.ascontiguousarray(end, np.int32) for end in (watcher, watched))
        _indexer()(followers, *ends, weight, self.lane_of, thread, threads)
        return followers


@cache
def _indexer() -> Any:
    """Return `index_followers` as machine code."""
    lanes = np.empty(0, np.uint32)
    example = (Followers(lanes, lanes, _NONE), _NONE, _NONE, _NONE, lanes, 0, 0)
    return compile_function(index_followers, example)
