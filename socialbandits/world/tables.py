"""The tables on which the modules of a round work, in both engines.

Runs lie side by side, so agent a of run r is numbered r · size + a. Strictly that numbers a place
in the graph, which keeps its arcs when its agent changes.
"""

from typing import Any, NamedTuple

import numpy as np

from socialbandits.core.limits import WIDTH
from socialbandits.world.mind import NO_ARM
from socialbandits.world.regret import NEAR_BEST, gaps_of, widest_near_gap

NOBODY = -1


class Agents(NamedTuple):
    """Holds a row for each agent. Modules write the first columns, and the engine the rest."""

    size: int  # the agents in one run
    present: np.ndarray
    born: np.ndarray  # the round in which it came; the engine then gives it a blank mind
    playing: np.ndarray  # in this round; the engine first sets it for all who are present
    arms: np.ndarray  # how many it knows of
    row: np.ndarray  # its row of `Means`
    traits: np.ndarray  # [agent, trait], in the order of `Traits.names`
    clock: np.ndarray  # one more than its plays so far
    action: np.ndarray  # in the latest round; NO_ARM if it did not play
    loss: np.ndarray  # what that added to its regret, in a world that sums regret by play
    last_arm: np.ndarray  # in its latest play
    lane: np.ndarray  # where the engine keeps its mind


class Means(NamedTuple):
    """Holds rows of true means: one for each run, and then any that are agents' own."""

    runs: int
    launched: np.ndarray  # one number: how many arms are on offer
    mean: np.ndarray  # [row, arm]
    gap: np.ndarray  # [row, arm]: what a play adds to regret
    near: np.ndarray  # [row]: the widest gap that is near the best
    moved: np.ndarray  # [row]: the latest round in which it changed


class Arcs(NamedTuple):
    """Holds who watches whom. An agent's arcs are the `degree` that start at its `first`."""

    first: np.ndarray  # [agent + 1]; between an agent's last arc and the next's first is room
    degree: np.ndarray  # [agent]
    followers: np.ndarray  # [agent]
    watched: np.ndarray  # [arc]
    weight: np.ndarray  # [arc], in ticks; empty without weights
    held: np.ndarray  # [arc]: the action that it shows
    # A module that moves arcs notes the round, and whom each agent dropped and added, or NOBODY.
    moved: np.ndarray
    dropped: np.ndarray
    added: np.ndarray


class Pairs(NamedTuple):
    """Lists pairs of agents, for a rule or a recommender to rate."""

    listed: np.ndarray  # one number: how many rows are in use
    own: np.ndarray
    other: np.ndarray
    is_candidate: np.ndarray
    key: np.ndarray
    pair_key: np.ndarray
    worth: np.ndarray


class World(NamedTuple):
    """Holds the tables of some runs. Those that no module needs are empty."""

    agents: Agents
    means: Means
    arcs: Arcs
    pairs: Pairs
    watched: Any  # the minds' counts of their neighbours' plays; see `watched_by`


def watched_by(world: World, agent: int, arm: int) -> float:
    """Return an agent's count of its neighbours' plays of an arm."""
    lane = world.agents.lane[agent]
    return world.watched[lane // WIDTH, arm, lane % WIDTH]


def note_moved(means: Means, row: int, t: int) -> None:
    """Work out the gaps of a row of means that has changed in round t."""
    best = worst = means.mean[row, 0]
    for arm in range(1, means.launched[0]):
        best, worst = max(best, means.mean[row, arm]), min(worst, means.mean[row, arm])
    for arm in range(means.mean.shape[1]):
        means.gap[row, arm] = best - means.mean[row, arm]
    means.near[row], means.moved[row] = NEAR_BEST * (best - worst), t


def note_play(agents: Agents, agent: int, arm: int) -> None:
    """Enter what an agent did in a round: a play of an arm, or NO_ARM."""
    rests = arm == NO_ARM
    agents.action[agent] = arm
    agents.clock[agent] += 1 - rests
    agents.last_arm[agent] = arm + rests * (agents.last_arm[agent] - arm)  # without a branch


def note_newcomer(agents: Agents, agent: int, arms: int) -> None:
    """Reset the columns that told of the last agent in a place."""
    agents.clock[agent], agents.last_arm[agent], agents.arms[agent] = 1, NO_ARM, arms


def new_agents(runs: int, size: int, arms: int, traits: list[np.ndarray]) -> Agents:
    """Return the agents of some runs before round 1. Each trait is [run, agent]."""
    count = runs * size
    return Agents(
        size=size,
        present=np.ones(count, bool),
        born=np.ones(count, np.int32),
        playing=np.ones(count, bool),
        arms=np.full(count, arms, np.int32),
        row=np.repeat(np.arange(runs, dtype=np.uint32), size),
        traits=np.reshape(traits, (len(traits), count)).T.copy(),
        clock=np.ones(count, np.int32),
        action=np.full(count, NO_ARM, np.int16),
        loss=np.zeros(count),
        last_arm=np.full(count, NO_ARM, np.int16),
        lane=np.arange(count, dtype=np.uint32),
    )


def new_means(rows: np.ndarray, runs: int, launched: int) -> Means:
    """Return the table of these means, as [row, arm], before round 1."""
    gaps, moved = gaps_of(rows, launched), np.ones(len(rows), np.int32)
    return Means(runs, np.array([launched]), rows, gaps, widest_near_gap(gaps, launched), moved)


def new_arcs(agents: int, watcher: Any = (), watched: Any = (), weight: Any = ()) -> Arcs:
    """Return the table of these arcs, which must be in order of their watchers."""
    watcher, watched = np.asarray(watcher, np.int32), np.array(watched, np.int32)
    degree = np.bincount(watcher, minlength=agents)
    return Arcs(
        first=np.append(0, degree.cumsum()),
        degree=degree,
        followers=np.bincount(watched, minlength=agents),
        watched=watched,
        weight=np.array(weight, np.int32),
        held=np.full(len(watched), NO_ARM, np.int16),
        moved=np.zeros(1, np.int64),
        dropped=np.full(agents, NOBODY, np.int32),
        added=np.full(agents, NOBODY, np.int32),
    )


def new_pairs(room: int) -> Pairs:
    """Return an empty list of pairs, with room for so many."""
    own, other, key, pair_key = np.zeros((4, room), np.int64)
    listed, is_candidate = np.zeros(1, np.int64), np.zeros(room, bool)
    return Pairs(listed, own, other, is_candidate, key, pair_key, np.zeros(room))


def arcs_in_use(arcs: Arcs) -> tuple[np.ndarray, np.ndarray]:
    """Return the watcher of each arc, and that arc's row in the table."""
    watcher = np.repeat(np.arange(len(arcs.degree), dtype=np.int32), arcs.degree)
    skipped = arcs.first[:-1] - (arcs.degree.cumsum() - arcs.degree)
    return watcher, np.arange(len(watcher)) + skipped[watcher]


def with_room(arcs: Arcs, more: int) -> Arcs:
    """Return unweighted arcs with room for every agent to gain so many more."""
    if not more or (np.diff(arcs.first) >= arcs.degree + more).all():
        return arcs
    first = np.append(0, (arcs.degree + more).cumsum())
    watched, held = np.zeros(first[-1], np.int32), np.full(first[-1], NO_ARM, np.int16)
    larger = arcs._replace(first=first, watched=watched, held=held)
    old, new = arcs_in_use(arcs)[1], arcs_in_use(larger)[1]
    watched[new], held[new] = arcs.watched[old], arcs.held[old]
    return larger
