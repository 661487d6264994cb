"""Imperfect sight: every arc is visited in every round. It is compiled only when it is used."""

from functools import cache
from typing import Any

import numpy as np

from socialbandits.core.compiler import compile_source
from socialbandits.core.randomness import fold
from socialbandits.engine.pointers import address_of
from socialbandits.engine.state import WIDTH, Followers, Minds, Sight, new_minds
from socialbandits.world.mind import NO_ARM
from socialbandits.world.sight import Observation, after_look

_WIDTH = np.uint64(WIDTH)
_SOURCE = """\
def entry(minds, followers, sight, where):
    look(minds, followers, sight, where[5])
"""


def look(minds: Minds, followers: Followers, sight: Sight, t: int) -> None:
    """Moves `watched_last` wherever an arc comes to hold another action."""
    delay, weighted = len(sight.past) - 1, len(followers.weight) > 0
    shown = sight.past[(t + 1) % len(sight.past)]  # in round t − delay
    for watched in range(len(shown) if t > delay else 0):
        for arc in range(followers.start[watched], followers.start[watched + 1]):
            tile, lane = divmod(np.uint64(followers.lane[arc]), _WIDTH)
            held, arms, key = sight.held[arc], minds.arms[tile, lane], fold(sight.key[arc], t)
            seen = after_look(held, shown[watched], arms, sight.chance, sight.error, key)
            if seen != held:
                weight = followers.weight[arc] if weighted else 1
                minds.watched_last[tile, np.uint64(seen), lane] += weight
                if held != NO_ARM:
                    minds.watched_last[tile, np.uint64(held), lane] -= weight
                sight.held[arc] = seen


def perfect_sight() -> Sight:
    return Sight(
        0, np.empty(0, np.int64), np.empty(0, np.int16), np.empty((0, 0), np.int16), 1.0, 0.0
    )


def imperfect_sight(observation: Observation, arc_keys: np.ndarray, lanes: int) -> Sight:
    held = np.full(len(arc_keys), NO_ARM, np.int16)
    past = np.zeros((observation.delay + 1, lanes), np.int16)
    return Sight(
        address_of(_compiled()), arc_keys, held, past, observation.chance, observation.error
    )


@cache
def _compiled() -> Any:
    lanes = np.empty(0, np.uint32)
    followers = Followers(lanes, lanes, np.empty(0, np.int32))
    example = (new_minds(0, 1, 0, 0, False), followers, perfect_sight(), (0,) * 6)
    return compile_source(_SOURCE, {"look": look}, example, checked=False)
