"""Attention that moves: when agents consider a swap, and what another agent is worth."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any, Literal

from socialbandits.components import Component, Count
from socialbandits.errors import require
from socialbandits.hooks import check_hook, inputs_of
from socialbandits.randomness import below, fold, uniform

WORTH_INPUTS = (
    *("plays", "wins", "mean", "their_plays", "their_wins"),
    *("t", "arms", "is_candidate", "key"),
)

# Within a swap, `worth` gets the key numbered by the neighbour's place, and the rest get these.
CANDIDATE_DRAW, SECOND_STEP_DRAW, CANDIDATE_WORTH_DRAW, TIE_DRAW = -2, -3, -4, -5


class Rule(Component):
    """What another agent is worth watching. Subclass it with a method `worth`.

    Like a policy's hooks, `worth` names its inputs: the agent's own `plays`, `wins` and `mean`
    and the other's `their_plays` and `their_wins` (sequences over arms); `t`, `arms`,
    `is_candidate` and `key`. The worst neighbour gives way to a candidate who is worth more.
    """

    role = "rewiring rule"

    @classmethod
    def sees(cls) -> list[str]:
        asked = inputs_of(cls, "worth")
        sights = {"actions": "their_plays", "rewards": "their_wins"}
        return [sight for sight, name in sights.items() if name in asked]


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
        check_hook(type(self.rule), "worth", WORTH_INPUTS)

    def first_round(self, arms: int) -> int:
        return -(-arms // self.every) * self.every


def neighbour_to_drop(worths: Any, count: int, candidate_worth: float, key: int) -> int:
    """The place of the worst of `count` neighbours, ties at random; −1 to keep them all."""
    worst, ties = inf, 0
    for place in range(count):
        worst = min(worst, worths[place])
    if candidate_worth <= worst:
        return -1
    for place in range(count):
        ties += worths[place] == worst
    skip = below(fold(key, TIE_DRAW), ties)
    for place in range(count):
        skip -= worths[place] == worst
        if skip < 0:
            return place
    return -1
