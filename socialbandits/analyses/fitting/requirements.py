"""Whether a recording holds what a policy needs, and the unit of reward in which it is fitted."""

from collections.abc import Sequence

import numpy as np

from socialbandits.analyses.fitting.candidates import Candidate
from socialbandits.analyses.fitting.games import Games
from socialbandits.errors import located, require
from socialbandits.readers.questions import ask
from socialbandits.world.policy import UNIT
from socialbandits.world.reward_ranges import covers, shown
from socialbandits.world.weights import NO_POOLING

_WITHOUT_REWARDS = " (without them, only chance and greedy-follower can be fitted)"
_ABOUT_ONE = 0.1, 10


def check_suits(candidate: Candidate, games: Games) -> None:
    """Raise unless the games hold all that the policy is told."""
    name, shares = f'policy "{candidate.label}"', "watched_wins" in candidate.inputs
    with located(name):
        candidate.policy.check_fit(games.arms, None)
    require(not (shares and games.is_weighted), f"{name}: {NO_POOLING}")
    if candidate.learns_from_rewards:
        games.check_has_rewards(name, _WITHOUT_REWARDS, of_all=shares)
    require(not (candidate.is_social and games.who_saw_whom), games.who_saw_whom)


def check_range(candidate: Candidate, games: Games) -> None:
    """Raise if the policy is meaningless for these rewards."""
    if (needed := candidate.policy.needs_range) and candidate.learns_from_rewards:
        ends = float(games.rewards.min()), float(games.rewards.max())
        require(
            covers(needed, ends),
            f'policy "{candidate.label}" needs rewards in {shown(needed)}, and would be given some '
            f"in {shown(ends)}; rescale them (--reward-scale), or shift them in the file",
        )


def unit_of(games: Games, candidates: Sequence[Candidate]) -> float:
    """Return the amount that counts as 1 in the search, so that no fit depends on the unit.

    A user's policy that does not say how it goes with the unit may hold amounts of its own, so
    the rewards then stay as they are.
    """
    rewards = games.rewards
    if not len(paid := np.abs(rewards[rewards != 0])):
        return 1.0
    others, largest = [x for x in candidates if x.keeps_unit_of_search], float(paid.max())
    if not (own := [each for each in others if each.policy.needs_range != UNIT]):
        return largest if others or paid.min() == largest else float(paid.mean())
    is_decided = games.reward_scale is not None or _ABOUT_ONE[0] <= largest <= _ABOUT_ONE[1]
    for each in (each for each in own if not (is_decided or each.given)):
        raise ask(
            (),
            f'rewards reach {largest:g}. For which unit is the policy "{each.label}" written? '
            "Its class can say so once and for all, in reward_powers",
            {
                "it is for the file's own": {"reward_scale": 1},
                "it is for rewards of about 1": {"reward_scale": float(f"{1 / largest:.12g}")},
            },
        )
    return 1.0
