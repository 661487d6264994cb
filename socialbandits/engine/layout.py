"""Lays some runs of a setting out as the engine's arrays."""

from functools import cache, cached_property
from typing import Any

import numpy as np

from socialbandits.core.drafts import draft_of
from socialbandits.core.introspection import is_ours
from socialbandits.core.randomness import POLICY, REWARDS, TIES
from socialbandits.engine.observing import index_followers
from socialbandits.engine.state import (
    NEVER,
    WIDTH,
    Followers,
    Hooks,
    Ledger,
    Minds,
    MostPlayed,
    RecentPlays,
    Steps,
    Tally,
    ThreadState,
    Tiling,
    Ways,
    aligned,
    new_minds,
    new_scratch,
)
from socialbandits.jit.compiler import compile_function
from socialbandits.world.hook_inputs import STATING
from socialbandits.world.hooks import hooks_of, inputs_of, is_users_own
from socialbandits.world.policy import Policy
from socialbandits.world.runs import Runs
from socialbandits.world.setting import Setting
from socialbandits.world.stage import Stage
from socialbandits.world.tables import Arcs, new_arcs
from socialbandits.world.weights import Ticks, ticks_of

_SMALL_CLIQUE = 24  # up to here, following the edges is quicker than subtracting from a total
_NONE = np.empty(0, np.int32)


class TileLayout:
    """Places the agents of some runs in tiles and lanes, and builds the engine's arrays.

    Agents are sorted by group, then run, then number; each group starts a new tile.
    """

    def __init__(self, setting: Setting, runs: Runs) -> None:
        self.setting, self.runs = setting, setting.in_round(1, runs)
        self.shape = runs.membership.shape
        group = runs.membership.ravel()
        sizes = np.bincount(group, minlength=len(setting.policies))
        tiles = (sizes + WIDTH - 1) // WIDTH
        self.row = np.repeat(np.arange(len(sizes)), tiles)
        padding = np.cumsum(tiles * WIDTH - sizes) - (tiles * WIDTH - sizes)
        self.lane_of = np.empty(len(group), np.uint32)
        order = np.argsort(group, kind="stable")
        self.lane_of[order] = np.arange(len(group)) + padding[group[order]]
        self._pooled = setting.sees("rewards")
        self._ways, self._by_totals = self._choose_ways()
        self.minds = self._minds()
        self.stage = Stage(setting, runs, self._arcs(), self.minds.watched)
        table = self.stage.world.agents
        table.lane[:] = self.lane_of[: len(table.lane)]
        rows = (
            table.row.reshape(self.shape) if setting.modules else np.arange(self.shape[0])[:, None]
        )
        self.minds.row[:] = self.to_lanes(rows, np.uint32)

    def to_lanes(self, values: Any, dtype: type) -> np.ndarray:
        """Return values of [run, agent] rearranged as [tile, lane]."""
        lanes = aligned((len(self.row), WIDTH), dtype)
        lanes.reshape(-1)[self.lane_of] = np.broadcast_to(values, self.shape).ravel()
        return lanes

    def to_agents(self, values: np.ndarray) -> np.ndarray:
        """Return values of [tile, …, lane] rearranged as [run, agent, …]."""
        picked = values[self.lane_of // WIDTH, ..., self.lane_of % WIDTH]
        return picked.reshape(*self.shape, *picked.shape[1:])

    def thread_states(self, hooks: Hooks, steps: Steps, count: int) -> list[ThreadState]:
        """Return the state before round 1 for each of `count` threads."""
        runs, arms = self.shape[0], self.setting.bandit.all_arms
        watcher, watched, weight = _NONE, _NONE, _NONE
        if self._ways.by_movers:
            watcher, watched = self.runs.union.arcs()
            weight = self._ticks.of_arcs if self._ticks else _NONE
        lanes = len(self.row), WIDTH
        cells, cliques = runs * len(self.setting.policies), runs if self._by_totals else 0
        totals = lanes if self._ways.by_play else (0, WIDTH)
        shared = {
            "ways": self._ways,
            "world": self.stage.world,
            "steps": steps,
            "minds": self.minds,
            "tiling": self._tiling(),
            "most_played": MostPlayed(aligned(lanes, np.int32), aligned(lanes, np.int32)),
            "ledger": Ledger(
                aligned(lanes, float),
                *(aligned(totals, kind) for kind in (float, float, np.int32)),
                *np.zeros((2, cells)),
            ),
            "hooks": hooks,
            "recent": self._recent_plays(),
        }
        return [
            ThreadState(
                thread=number,
                threads=count,
                followers=self._followers(watcher, watched, weight, number, count),
                tally=Tally(
                    now=aligned((arms, cells), np.int64),
                    total=aligned((arms, cells), np.int64),
                    clique_now=aligned((arms, cliques), np.int32),
                    clique_wins=aligned((cliques, arms), float),
                ),
                scratch=new_scratch(arms),
                **shared,
            )
            for number in range(count)
        ]

    def _choose_ways(self) -> tuple[Ways, bool]:
        """Return the ways that the setting needs, and whether a clique's totals can serve."""
        setting, bandit = self.setting, self.setting.bandit
        asked = {name for part in setting.hooked for name in inputs_of(type(part), "pay")}
        asked |= {
            x for each in setting.policies for h in each._hooks() for x in inputs_of(type(each), h)
        }
        own_clocks, counts_seen = setting.has("changes_players"), setting.counts_seen
        # Agents hear of a further arm by what they see, and `degree` may go by it.
        watching = (
            self._pooled
            or setting.sees("actions")
            or setting.uses_arcs
            or bandit.all_arms > bandit.first_arms
            or (counts_seen and "degree" in asked)
        )
        is_large = setting.agents > _SMALL_CLIQUE or self._pooled or own_clocks
        by_totals = watching and is_large and self.runs.complete and not setting.uses_arcs
        needs_arcs = setting.has("is_channel") or own_clocks or (counts_seen and setting.uses_arcs)
        ways = Ways(
            by_play=setting.sums_by_play,
            by_movers=watching and not by_totals and not needs_arcs,
            by_arcs=watching and not by_totals and needs_arcs,
            has_channel=setting.has("is_channel"),
            counts_seen=counts_seen and watching,
            own_clocks=own_clocks,
            means_move=not setting.has_one_best,
            lists_arcs=setting.has("lists_arcs"),
            arcs_move_every=setting.arcs_move_every,
            first_arms=bandit.first_arms,
        )
        return ways, by_totals

    def _arcs(self) -> Arcs:
        """Return the table of arcs, which is empty unless something works on it."""
        if not (self._ways.by_arcs or self.setting.uses_arcs):
            return new_arcs(0)
        watcher, watched = self.runs.union.arcs()
        order = np.lexsort((watched, watcher))
        weight = self._ticks.of_arcs[order] if self._ticks else ()
        return new_arcs(len(self.lane_of), watcher[order], watched[order], weight)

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

    def _minds(self) -> Minds:
        """Return every agent's inputs before round 1."""
        setting, (runs, _) = self.setting, self.shape
        arms = setting.bandit.all_arms
        memory = max(policy.memory_size(arms) for policy in setting.policies)
        minds = new_minds(len(self.row), arms, memory, self._pooled, len(self.runs.traits))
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
            total_weight=self.to_lanes(degree, float),
            neighbours=self.to_lanes(neighbours, np.int32),
            policy_key=self.to_lanes(self.runs.agent_keys(POLICY), np.int64),
            reward_key=self.to_lanes(self.runs.agent_keys(REWARDS), np.int64),
        )

    def _tiling(self) -> Tiling:
        """Return the engine's own facts about each tile and lane, such as its policy and run."""
        setting, membership = self.setting, self.runs.membership
        everyone = np.arange(membership.size, dtype=np.uint32)
        opened = np.array([0 if policy.opening else NEVER for policy in setting.policies])
        cell = membership * self.shape[0] + np.arange(self.shape[0])[:, None]
        width = self.to_lanes(1, np.uint8).sum(axis=1, dtype=np.int64)
        ends = np.where(np.diff(self.minds.run, append=0) != 0, np.arange(1, WIDTH + 1), WIDTH)
        run_end = np.minimum.accumulate(ends[:, ::-1], axis=1)[:, ::-1]
        return Tiling(
            width=width,
            row=self.row,
            is_uniform=np.zeros(len(self.row), bool),
            opened=self.to_lanes(opened[membership], np.int32),
            opening=self.runs.opening,
            first_opened=opened[self.row],
            is_pure=np.array(list(map(_is_pure, setting.policies)))[self.row],
            takes_beginners=np.array(list(map(_takes_beginners, setting.policies)))[self.row],
            agent=self.to_lanes(everyone.reshape(self.shape), np.uint32),
            everyone=everyone,
            is_present=self.to_lanes(True, bool),
            tie_key=self.to_lanes(self.runs.agent_keys(TIES), np.int64),
            cell=self.to_lanes(cell, np.uint32),
            run_end=np.ascontiguousarray(np.minimum(run_end, width[:, None]), np.uint8),
        )

    def _recent_plays(self) -> RecentPlays:
        """Return the arrays for the last two rounds' plays, with no play in them yet."""
        tiles = len(self.row)
        recent = RecentPlays(
            action=aligned((2, tiles, WIDTH), np.int16),
            reward=aligned((2 if self._pooled else 0, tiles, WIDTH), float),
            movers=aligned((2, tiles, WIDTH), np.uint8),
            left=aligned((2, tiles, WIDTH), np.int16),
            moves=np.zeros((2, tiles), np.int64),
        )
        recent.action[:] = -1
        return recent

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


def _is_pure(policy: Policy) -> bool:
    """Return whether a policy cannot write to its memory while it chooses."""
    owner = type(policy)
    deciding = (hook for hook in owner._hooks() if hook not in ("learn", *STATING))
    return all(
        "memory" not in inputs_of(owner, hook) or is_ours(getattr(owner, hook)) for hook in deciding
    )


def _takes_beginners(policy: Policy) -> bool:
    """Return whether a policy plays by a built-in score of plain arithmetic, which cannot raise."""
    is_plain = policy._decides_by() == "score" and not draft_of(hooks_of(policy)["score"])
    return is_plain and not is_users_own(policy)


@cache
def _indexer() -> Any:
    """Return `index_followers` as machine code."""
    lanes = np.empty(0, np.uint32)
    example = (Followers(lanes, lanes, _NONE), _NONE, _NONE, _NONE, lanes, 0, 0)
    return compile_function(index_followers, example)
