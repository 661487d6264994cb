"""The arrays that rewiring works on. Compiled code cannot allocate, so room is made for it here."""

from typing import cast

import numpy as np

from socialbandits.engine.state import NEVER, OWN_KEY, WIDTH, RewiringState, ThreadState
from socialbandits.world.batch import Arcs
from socialbandits.world.rewiring import Rewiring, RewiringTerms
from socialbandits.world.setting import Setting


def no_rewiring() -> RewiringState:
    """Return the empty state that stands for a fixed network."""
    empty, ends = np.empty(0, np.int64), np.empty(0, np.int32)
    terms = RewiringTerms(agents=1, first=NEVER, every=1, among_friends=False, grows=False, most=0)
    return RewiringState(
        terms, empty, ends, ends, np.empty(0, np.uint32), empty, empty, np.empty(0)
    )


def ready_to_rewire(
    state: ThreadState, setting: Setting, arcs: Arcs, lane_of: np.ndarray, keys: np.ndarray
) -> ThreadState:
    """Return a thread's state with the arrays that rewiring needs. `keys` is [run, agent]."""
    given = cast(Rewiring, setting.rewiring)
    watcher, watched = (np.asarray(end, np.int32) for end in arcs)
    order = np.lexsort((watched, watcher))
    rewiring = RewiringState(
        terms=given.terms(setting.agents, setting.bandit.first_arms),
        start=np.searchsorted(watcher[order], np.arange(keys.size + 1)),
        watcher=watcher[order],
        watched=watched[order],
        lane_of=lane_of,
        key=keys.ravel(),
        candidate=np.zeros(keys.size, np.int64),
        shares=np.zeros(keys.size if given.recommender else 0),
    )
    snapshots = np.zeros((len(state.tiling.width) * WIDTH, 3), np.int64)
    snapshots[lane_of, OWN_KEY] = rewiring.key
    state = state._replace(rewiring=rewiring, scratch=state.scratch._replace(snapshots=snapshots))
    return with_room(state, 0)


def with_room(state: ThreadState, more: int) -> ThreadState:
    """Return the state with arrays large enough for every agent to gain `more` arcs.

    Pages that are never written take no memory.
    """
    rewiring, followers, scratch = state.rewiring, state.followers, state.scratch
    agents, arcs = len(rewiring.key), int(rewiring.start[-1])
    room = arcs + more * agents
    if room + agents <= len(scratch.worth):
        return state

    def enlarged(values: np.ndarray) -> np.ndarray:
        larger = np.empty(room, values.dtype)
        larger[:arcs] = values[:arcs]
        return larger

    return state._replace(
        rewiring=rewiring._replace(
            watcher=enlarged(rewiring.watcher), watched=enlarged(rewiring.watched)
        ),
        followers=followers._replace(lane=enlarged(followers.lane)),
        scratch=scratch._replace(
            pairs=np.zeros((room + agents, 4), np.int64), worth=np.zeros(room + agents)
        ),
    )
