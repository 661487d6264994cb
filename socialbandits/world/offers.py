"""Who is offered to an agent in a revision, and what the agent does about it."""

from math import inf
from typing import Any

from socialbandits.core.randomness import below, fold, uniform
from socialbandits.world.tables import NOBODY, Arcs

DECLINED = -1

# Within a step, `worth` gets the key numbered by the neighbour's place, and the rest get these.
_CANDIDATE_DRAW, _SECOND_STEP_DRAW, _CANDIDATE_WORTH_DRAW, _TIE_DRAW = -2, -3, -4, -5
EXPOSURE_DRAW = -6


def to_shares(exposures: Any, shares: Any, first: int, stop: int) -> bool:
    """Fill `shares` with one run's running total of exposure, as a share of all.

    Returns False if the exposures cannot be used.
    """
    total = 0.0
    for agent in range(first, stop):
        if not exposures[agent] >= 0:
            return False
        total += exposures[agent]
        shares[agent] = total
    if not 0 < total < inf:
        return False
    for agent in range(first, stop):
        shares[agent] /= total
    return True


def recommended(shares: Any, first: int, agents: int, key: int) -> int:
    """Return an agent drawn in proportion to exposure, by bisecting the running shares."""
    draw = uniform(key)
    while agents > 1:
        half = agents // 2
        first += half * (shares[first + half - 1] <= draw)  # a branch here would often be missed
        agents -= half
    return first


def random_neighbour(arcs: Arcs, agent: int, key: int) -> int:
    """Return one of the agents that `agent` watches, at random, or NOBODY."""
    degree = arcs.degree[agent]
    return arcs.watched[arcs.first[agent] + below(key, degree)] if degree else NOBODY


def candidate_for(arcs: Arcs, shares: Any, terms: Any, agent: int, key: int) -> int:
    """Return who is offered to `agent`; NOBODY if the draw is itself or a neighbour already.

    `shares` is empty unless there is a recommender.
    """
    draw, first_of_run = fold(key, _CANDIDATE_DRAW), agent - agent % terms.agents
    if arcs.degree[agent] == 0 and (terms.among_friends or not terms.grows):
        return NOBODY
    if terms.among_friends:
        friend = random_neighbour(arcs, agent, draw)
        candidate = random_neighbour(arcs, friend, fold(key, _SECOND_STEP_DRAW))
    elif len(shares):
        candidate = recommended(shares, first_of_run, terms.agents, draw)
    else:
        candidate = first_of_run + below(draw, terms.agents)
    for arc in range(arcs.first[agent], arcs.first[agent] + arcs.degree[agent]):
        if arcs.watched[arc] == candidate:
            return NOBODY
    return NOBODY if candidate == agent else candidate


def worth_key(key: int, place: int, degree: int) -> int:
    """Return the random key for valuing the neighbour in `place`; the candidate's is `degree`."""
    return fold(key, _CANDIDATE_WORTH_DRAW if place == degree else place)


def place_of_candidate(worths: Any, degree: int, terms: Any, key: int) -> int:
    """Return the place of the neighbour to replace, `degree` to add the candidate, or DECLINED.

    `worths` holds the neighbours' and then the candidate's.
    """
    best, worst, ties = -inf, inf, 0
    for place in range(degree):
        best, worst = max(best, worths[place]), min(worst, worths[place])
    if degree and worths[degree] <= (best if terms.grows else worst):
        return DECLINED
    if terms.grows and degree < terms.most:
        return degree
    for place in range(degree):
        ties += worths[place] == worst
    skip = below(fold(key, _TIE_DRAW), ties)
    for place in range(degree):
        skip -= worths[place] == worst
        if skip < 0:
            return place
    return DECLINED
