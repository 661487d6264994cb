"""Imperfect sight: every arc is visited in every round."""

import numpy as np

from socialbandits.core.randomness import fold
from socialbandits.engine.state import WIDTH, Log, Part, Sight
from socialbandits.world.mind import NO_ARM
from socialbandits.world.observation import Observation, after_look, check_delay_fits

_WIDTH = np.uint64(WIDTH)


def look(part: Part, _: Log, __: int, t: int) -> None:
    """Moves `watched_last` wherever an arc comes to hold another action."""
    minds, followers, sight = part.minds, part.followers, part.sight
    now, kept = part.shown.action[t % 2], sight.past[t % len(sight.past)]
    for tile in range(len(now)):
        for lane in range(WIDTH):
            kept[tile * WIDTH + lane] = now[tile, lane]
    delay, weighted = len(sight.past) - 1, len(followers.weight) > 0
    shown = sight.past[(t + 1) % len(sight.past)]  # in round t − delay
    if t <= delay:
        return
    for watched in range(len(shown)):
        for arc in range(followers.start[watched], followers.start[watched + 1]):
            their_tile, their_lane = divmod(np.uint64(followers.lane[arc]), _WIDTH)
            held, key = sight.held[arc], fold(sight.key[arc], t)
            arms = minds.arms[their_tile, their_lane]
            seen = after_look(held, shown[watched], arms, sight.chance, sight.error, key)
            if seen != held:
                weight = followers.weight[arc] if weighted else 1
                minds.watched_last[their_tile, np.uint64(seen), their_lane] += weight
                if held != NO_ARM:
                    minds.watched_last[their_tile, np.uint64(held), their_lane] -= weight
                sight.held[arc] = seen


def perfect_sight() -> Sight:
    return Sight(np.empty(0, np.int64), np.empty(0, np.int16), np.empty((0, 0), np.int16), 1.0, 0.0)


def imperfect_sight(observation: Observation, arc_keys: np.ndarray, lanes: int) -> Sight:
    held = np.full(len(arc_keys), NO_ARM, np.int16)
    check_delay_fits(observation.delay, 2 * observation.delay * lanes)
    past = np.zeros((observation.delay + 1, lanes), np.int16)
    return Sight(arc_keys, held, past, observation.chance, observation.error)
