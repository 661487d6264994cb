"""Imperfect observation: every arc is visited in every round."""

import numpy as np

from socialbandits.core.randomness import fold
from socialbandits.engine.state import WIDTH, Log, ObservationState, ThreadState
from socialbandits.world.mind import NO_ARM
from socialbandits.world.observation import Observation, after_look, check_delay_fits

_WIDTH = np.uint64(WIDTH)


def observe_imperfectly(state: ThreadState, _: Log, __: int, t: int) -> None:
    """Take a look along every arc, and update `watched_last` where it shows another action."""
    minds, followers, observation = state.minds, state.followers, state.observation
    now, kept = state.recent.action[t % 2], observation.past[t % len(observation.past)]
    for tile in range(len(now)):
        for lane in range(WIDTH):
            kept[tile * WIDTH + lane] = now[tile, lane]
    delay, weighted = len(observation.past) - 1, len(followers.weight) > 0
    delayed = observation.past[(t + 1) % len(observation.past)]  # in round t − delay
    if t <= delay:
        return
    for watched in range(len(delayed)):
        for arc in range(followers.start[watched], followers.start[watched + 1]):
            their_tile, their_lane = divmod(np.uint64(followers.lane[arc]), _WIDTH)
            held, key = observation.held[arc], fold(observation.key[arc], t)
            arms = minds.arms[their_tile, their_lane]
            seen = after_look(
                held, delayed[watched], arms, observation.chance, observation.error, key
            )
            if seen != held:
                weight = followers.weight[arc] if weighted else 1
                minds.watched_last[their_tile, np.uint64(seen), their_lane] += weight
                if held != NO_ARM:
                    minds.watched_last[their_tile, np.uint64(held), their_lane] -= weight
                observation.held[arc] = seen


def perfect_observation() -> ObservationState:
    """Return the empty state that stands for perfect observation."""
    return ObservationState(
        np.empty(0, np.int64), np.empty(0, np.int16), np.empty((0, 0), np.int16), 1.0, 0.0
    )


def imperfect_observation(
    observation: Observation, arc_keys: np.ndarray, lanes: int
) -> ObservationState:
    """Return the state of imperfect observation before round 1, when no arc has shown anything."""
    held = np.full(len(arc_keys), NO_ARM, np.int16)
    check_delay_fits(observation.delay, 2 * observation.delay * lanes)
    past = np.zeros((observation.delay + 1, lanes), np.int16)
    return ObservationState(arc_keys, held, past, observation.chance, observation.error)
