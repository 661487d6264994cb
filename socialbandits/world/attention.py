"""Attention that moves: when agents consider a swap, and what another agent is worth."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any, Literal

from socialbandits.core.components import Component, Count
from socialbandits.core.randomness import below, fold, uniform
from socialbandits.errors import require
from socialbandits.world.hooks import sights_of

NOBODY = -1

# Within a swap, `worth` gets the key numbered by the neighbour's place, and the rest get these.
_CANDIDATE_DRAW, _SECOND_STEP_DRAW, _CANDIDATE_WORTH_DRAW, _TIE_DRAW = -2, -3, -4, -5


class Rule(Component):
    """What another agent is worth watching. Subclass it with a method `worth`.

    Like a policy's hooks, `worth` names its inputs: the agent's own `plays`, `wins` and `mean`
    and the other's `their_plays` and `their_wins` (sequences over arms); `t`, `arms`,
    `is_candidate`, `key` and the agent's traits. The worst neighbour gives way to a candidate
    who is worth more.
    """

    role = "rewiring rule"

    @classmethod
    def sees(cls) -> list[str]:
        return sights_of(cls, ["worth"])


@dataclass(frozen=True)
class Agreement(Rule):
    """Values another's play counts by the agent's own mean rewards."""

    kind = "agreement"

    def worth(self, mean: Sequence[float], their_plays: Sequence[int], arms: int) -> float:
        total = 0.0
        for arm in range(arms):
            total += their_plays[arm] * mean[arm]
        return total


@dataclass(frozen=True)
class Blind(Rule):
    """The null model: the candidate replaces a neighbour chosen uniformly."""

    kind = "random"

    def worth(self, is_candidate: bool, key: int) -> float:
        return inf if is_candidate else uniform(key)


@dataclass(frozen=True)
class Earnings(Rule):
    """Values another by all that they have earned."""

    kind = "reward"

    def worth(self, their_wins: Sequence[float]) -> float:
        total = 0.0
        for wins in their_wins:
            total += wins
        return total


@dataclass(frozen=True)
class Rewiring(Component):
    """Every so often each agent, in sync, considers watching someone else.

    Attributes:
        rule: `"agreement"`, `"random"`, `"reward"`, or your own `Rule`.
        every: Swaps follow the rounds divisible by this, once each arm has been tried.
        candidates: `"anyone"`, or `"friends-of-friends"`: a random neighbour's random neighbour.
        one_way: Needed on an undirected graph: each edge becomes two arcs that move apart.
    """

    role = "rewiring"
    rule: Any = field(default="agreement")
    every: Count = 10
    candidates: Literal["anyone", "friends-of-friends"] = "anyone"
    one_way: bool = False

    def validate(self) -> None:
        if isinstance(self.rule, str):
            object.__setattr__(self, "rule", Rule.of_kind(self.rule)())
        require(
            isinstance(self.rule, Rule) and hasattr(self.rule, "worth"),
            f"rewiring.rule is {self.rule!r}; give a name, or a Rule with a method worth",
        )

    @property
    def among_friends(self) -> bool:
        return self.candidates == "friends-of-friends"

    def first_round(self, arms: int) -> int:
        """The first round that swaps follow: the first multiple of `every` from `arms` on."""
        return -(-arms // self.every) * self.every


# Both engines call the functions below: the Mesa model as they are, and the other compiled.
# In them, agent a watches the agents watched[start[a] : start[a + 1]].


def swaps_follow(t: int, first_round: int, every: int) -> bool:
    return t >= first_round and t % every == 0


def random_neighbour(start: Any, watched: Any, agent: int, key: int) -> int:
    degree = start[agent + 1] - start[agent]
    return watched[start[agent] + below(key, degree)] if degree else NOBODY


def candidate_for(
    start: Any, watched: Any, agent: int, agents: int, among_friends: bool, key: int
) -> int:
    """Who is offered to `agent`, if anyone. Runs of `agents` agents may lie side by side."""
    friend = random_neighbour(start, watched, agent, fold(key, _CANDIDATE_DRAW))
    if friend == NOBODY:
        return NOBODY
    if among_friends:
        candidate = random_neighbour(start, watched, friend, fold(key, _SECOND_STEP_DRAW))
    else:
        first_of_run = agent - agent % agents
        candidate = first_of_run + below(fold(key, _CANDIDATE_DRAW), agents)
    for arc in range(start[agent], start[agent + 1]):
        if watched[arc] == candidate:
            return NOBODY
    return NOBODY if candidate == agent else candidate


def worth_key(key: int, place: int, degree: int) -> int:
    """For the neighbour in `place`. The candidate comes after the last of them."""
    return fold(key, _CANDIDATE_WORTH_DRAW if place == degree else place)


def neighbour_to_drop(worths: Any, count: int, candidate_worth: float, key: int) -> int:
    """The place of the worst of `count` neighbours, ties at random; −1 to keep them all."""
    worst, ties = inf, 0
    for place in range(count):
        worst = min(worst, worths[place])
    if candidate_worth <= worst:
        return -1
    for place in range(count):
        ties += worths[place] == worst
    skip = below(fold(key, _TIE_DRAW), ties)
    for place in range(count):
        skip -= worths[place] == worst
        if skip < 0:
            return place
    return -1
