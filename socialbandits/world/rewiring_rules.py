"""Rewiring rules: what another agent is worth watching."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from socialbandits.core.components import Component
from socialbandits.core.randomness import uniform
from socialbandits.world.hook_inputs import THEIR
from socialbandits.world.hooks import revealed_to


class Rule(Component):
    """Values another agent as someone to watch. Subclass it with a method `worth`.

    Like a policy's hooks, `worth` names its inputs. Of the agent itself it may ask for `plays`,
    `wins` and `mean` (sequences over arms), `followers`, `last_arm` and any trait. Of the other
    it may ask for `their_plays`, `their_wins`, `their_followers`, `their_last_arm`, and a trait
    such as `their_quality`. There are also `t`, `arms`, `is_candidate`, `key` and `pair_key`.

    Examples:
        >>> import socialbandits as sb
        >>> class Steady(sb.Rule):
        ...     def worth(self, their_plays):
        ...         return max(their_plays)
        >>> sb.Rewiring(Steady()).rule.sees()
        ['actions']
    """

    role = "rewiring rule"

    @classmethod
    def sees(cls) -> list[str]:
        """List what `worth` is told of the other agent.

        Returns:
            Any of `"actions"`, `"rewards"`, `"followers"` and `"traits"`.
        """
        return revealed_to(cls, ["worth"])


@dataclass(frozen=True)
class Agreement(Rule):
    """Values another's shares of plays by the agent's own mean rewards.

    An arm that the agent has not tried is valued at the mean of all its rewards, so that adding
    a constant to every reward changes no choice.
    """

    kind = "agreement"

    def worth(
        self, mean: Sequence[float], plays: Sequence[int], their_plays: Sequence[int], t: int
    ) -> float:
        """Return t times the mean reward that the agent would expect from the other's plays."""
        total, theirs, untried = 0.0, 0, 0
        for arm in range(len(plays)):
            total += their_plays[arm] * mean[arm]  # which is 0 for an untried arm
            theirs += their_plays[arm]
            untried += their_plays[arm] * (plays[arm] == 0)
        if untried:
            total += untried * overall_mean(mean, plays)
        # Times t, so that the factor is exactly 1 for one who has played in every round.
        return total * (t / theirs) if theirs else -inf


def overall_mean(mean: Sequence[float], plays: Sequence[int]) -> float:
    """Return the mean of all an agent's rewards, from its mean and plays of each arm."""
    wins, count = 0.0, 0
    for arm in range(len(plays)):
        wins += mean[arm] * plays[arm]
        count += plays[arm]
    return wins / max(1, count)


@dataclass(frozen=True)
class RandomRule(Rule):
    """Replaces a neighbour, chosen uniformly, by every candidate. It is the null model."""

    kind = "random"

    def worth(self, is_candidate: bool, key: int) -> float:
        """Return infinity for the candidate, and a random number for a neighbour."""
        return inf if is_candidate else uniform(key)


@dataclass(frozen=True)
class RandomGrowthRule(RandomRule):
    """Values others at random, as the null model of growth.

    Taking every candidate would grow far faster than any rule.
    """

    def worth(self, pair_key: int) -> float:  # type: ignore[override]
        """Return a random number that stays the same for this pair of agents."""
        return uniform(pair_key)


@dataclass(frozen=True)
class Earnings(Rule):
    """Values another by all that they have earned."""

    kind = "reward"

    def worth(self, their_wins: Sequence[float]) -> float:
        """Return the other agent's total reward."""
        total = 0.0
        for wins in their_wins:
            total += wins
        return total


@dataclass(frozen=True)
class Popularity(Rule):
    """Values another by their number of followers."""

    kind = "popularity"

    def worth(self, their_followers: float) -> float:
        """Return the other agent's number of followers."""
        return their_followers


@dataclass(frozen=True)
class ByTrait(Rule):
    """Values another by their trait called `name`."""

    kind = "trait"
    name: str

    def worth(self, their_trait: float) -> float:
        """Return the other agent's value of the trait."""
        return their_trait

    @classmethod
    def key(cls, name: str) -> str:
        """Return a parameter's full key in a scenario, for errors."""
        return f"rewiring.rule.{name}"

    def _input_for(self, argument: str) -> str:
        """Return the input that an argument asks for; `their_trait` stands for the named trait."""
        return THEIR + self.name if argument == "their_trait" else argument
