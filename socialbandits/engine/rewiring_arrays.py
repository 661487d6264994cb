"""The arrays that rewiring works on. Compiled code cannot allocate, so room is made for it here."""

from typing import cast

import numpy as np

from socialbandits.engine.state import NEVER, OWN_KEY, WIDTH, Attention, Part
from socialbandits.world.batch import Arcs
from socialbandits.world.rewiring import Rewiring, Terms
from socialbandits.world.setting import Setting


def fixed_attention() -> Attention:
    empty, ends = np.empty(0, np.int64), np.empty(0, np.int32)
    terms = Terms(agents=1, first=NEVER, every=1, among_friends=False, grows=False, most=0)
    return Attention(terms, empty, ends, ends, np.empty(0, np.uint32), empty, empty, np.empty(0))


def ready_to_rewire(
    part: Part, setting: Setting, arcs: Arcs, lane_of: np.ndarray, keys: np.ndarray
) -> Part:
    """`keys` is [run, agent]."""
    rewiring = cast(Rewiring, setting.rewiring)
    watcher, watched = (np.asarray(end, np.int32) for end in arcs)
    order = np.lexsort((watched, watcher))
    attention = Attention(
        terms=rewiring.terms(setting.agents, setting.bandit.first_arms),
        start=np.searchsorted(watcher[order], np.arange(keys.size + 1)),
        watcher=watcher[order],
        watched=watched[order],
        lane_of=lane_of,
        key=keys.ravel(),
        candidate=np.zeros(keys.size, np.int64),
        shares=np.zeros(keys.size if rewiring.recommender else 0),
    )
    standing = np.zeros((len(part.seats.width) * WIDTH, 3), np.int64)
    standing[lane_of, OWN_KEY] = attention.key
    part = part._replace(attention=attention, desk=part.desk._replace(standing=standing))
    return with_room(part, 0)


def with_room(part: Part, more: int) -> Part:
    """With room for every agent to gain `more` arcs. Pages never written take no memory."""
    attention, followers, desk = part.attention, part.followers, part.desk
    agents, arcs = len(attention.key), int(attention.start[-1])
    room = arcs + more * agents
    if room + agents <= len(desk.worth):
        return part

    def enlarged(values: np.ndarray) -> np.ndarray:
        larger = np.empty(room, values.dtype)
        larger[:arcs] = values[:arcs]
        return larger

    return part._replace(
        attention=attention._replace(
            watcher=enlarged(attention.watcher), watched=enlarged(attention.watched)
        ),
        followers=followers._replace(lane=enlarged(followers.lane)),
        desk=desk._replace(
            pairs=np.zeros((room + agents, 4), np.int64), worth=np.zeros(room + agents)
        ),
    )
