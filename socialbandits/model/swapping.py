"""Rewiring in the Mesa model."""

from collections.abc import Sequence
from itertools import accumulate

from socialbandits.core.randomness import REWIRING, agent_key, fold
from socialbandits.errors import require
from socialbandits.model.agent import BanditAgent
from socialbandits.world.attention import (
    NOBODY,
    Rewiring,
    candidate_for,
    neighbour_to_drop,
    worth_key,
)
from socialbandits.world.hooks import call_hook
from socialbandits.world.weights import NO_REWIRING


def rewire(seats: Sequence[BanditAgent], rewiring: Rewiring, run_key: int, t: int) -> None:
    """Everyone is offered a candidate from the arcs as they stood before anyone swapped."""
    start = list(accumulate((len(agent._watching) for agent in seats), initial=0))
    watched = [number for agent in seats for number in agent._watching]
    for number, agent in enumerate(seats):
        require(not set(agent._weights) - {1}, NO_REWIRING)
        key = fold(agent_key(run_key, REWIRING, number), t)
        offered = candidate_for(start, watched, number, len(seats), rewiring.among_friends, key)
        if offered != NOBODY and seats[offered]._account.is_present:
            _consider(agent, seats[offered], rewiring, key, t)


def _consider(
    agent: BanditAgent, candidate: BanditAgent, rewiring: Rewiring, key: int, t: int
) -> None:
    others, worths = list(agent.neighbours), []
    for place, other in enumerate([*others, candidate]):
        given = {"is_candidate": other is candidate, "key": worth_key(key, place, len(others))}
        worths += call_hook(rewiring.rule, "worth", agent.mind, other=other.mind, t=t, **given)
    place = neighbour_to_drop(worths, len(others), worths[-1], key)
    if place >= 0:
        others[place] = candidate
        agent._rewatch(others)
