"""One step of rewiring: who is offered to an agent, and what the agent does about it.

The Mesa model calls these functions as they are, and the other engine compiles them. In them,
agent a watches the agents watched[start[a] : start[a + 1]], and several runs may lie side by side.
"""

from math import inf
from typing import Any, NamedTuple

from socialbandits.core.randomness import below, fold, uniform

NOBODY = -1
DECLINED = -1

# Within a step, `worth` gets the key numbered by the neighbour's place, and the rest get these.
_CANDIDATE_DRAW, _SECOND_STEP_DRAW, _CANDIDATE_WORTH_DRAW, _TIE_DRAW = -2, -3, -4, -5
EXPOSURE_DRAW = -6


class AgentSnapshot(NamedTuple):
    """Holds what is noted of an agent before anyone rewires."""

    followers: int
    last_arm: int
    key: int  # of all its draws for rewiring


def given_to_rule(
    own: AgentSnapshot, theirs: AgentSnapshot, is_candidate: bool, key: int
) -> dict[str, Any]:
    """Return the inputs of a rule or a recommender that no mind holds, for a call from Python."""
    return {
        "followers": float(own.followers),
        "their_followers": float(theirs.followers),
        "last_arm": own.last_arm,
        "their_last_arm": theirs.last_arm,
        "pair_key": fold(own.key, theirs.key),
        "is_candidate": is_candidate,
        "key": key,
    }


def rewires_after(t: int, first_round: int, every: int) -> bool:
    """Return whether a rewiring step follows round t."""
    return t >= first_round and t % every == 0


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


def random_neighbour(start: Any, watched: Any, agent: int, key: int) -> int:
    """Return one of the agents that `agent` watches, at random, or NOBODY."""
    degree = start[agent + 1] - start[agent]
    return watched[start[agent] + below(key, degree)] if degree else NOBODY


def candidate_for(start: Any, watched: Any, shares: Any, terms: Any, agent: int, key: int) -> int:
    """Return who is offered to `agent`; NOBODY if the draw is itself or a neighbour already.

    `shares` is empty unless there is a recommender.
    """
    draw, first_of_run = fold(key, _CANDIDATE_DRAW), agent - agent % terms.agents
    if start[agent] == start[agent + 1] and (terms.among_friends or not terms.grows):
        return NOBODY
    if terms.among_friends:
        friend = random_neighbour(start, watched, agent, draw)
        candidate = random_neighbour(start, watched, friend, fold(key, _SECOND_STEP_DRAW))
    elif len(shares):
        candidate = recommended(shares, first_of_run, terms.agents, draw)
    else:
        candidate = first_of_run + below(draw, terms.agents)
    for arc in range(start[agent], start[agent + 1]):
        if watched[arc] == candidate:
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
