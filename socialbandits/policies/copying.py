"""Policies that copy."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log
from typing import Annotated

from annotated_types import Ge, Le

from socialbandits.core.components import Positive, Probability
from socialbandits.core.drafts import drafted
from socialbandits.core.randomness import gumbel, uniform
from socialbandits.policies.baselines import delta_rule
from socialbandits.world.hooks import by_ratios
from socialbandits.world.policy import Policy, bounds, powers
from socialbandits.world.probabilities import odds, softmax

OTHERS_ONLY = -1  # the own arm of an agent who leaves itself out of the crowd


@dataclass(frozen=True)
class GreedyFollower(Policy):
    """Plays the arm that its target has played most so far."""

    kind = "greedy-follower"
    opening = False

    @by_ratios
    def score(self, watched: float) -> float:
        """Return the neighbours' plays of the arm so far."""
        return watched


def head_count(watched_last: float, neighbours: int, total_weight: float) -> float:
    """Return how many neighbours are on an arm. Under weights, each counts by its share of them."""
    return float(watched_last) * neighbours / total_weight if total_weight > 0 else 0.0


@drafted
def conformity(crowd: float, theta: float) -> float:
    """Return the logarithm of (n + 0.1)^θ, the pull of a crowd of n."""
    return theta * log(crowd + 0.1)


def crowd_share(
    watched_last: Sequence[int],
    neighbours: int,
    total_weight: float,
    own_arm: float,
    theta: float,
    arm: int,
    arms: int,
) -> float:
    """Return the chance that a copier picks an arm: (n + 0.1)^θ / Σ (n + 0.1)^θ.

    n includes the agent itself, on `own_arm`.
    """
    pull = conformity(
        head_count(watched_last[arm], neighbours, total_weight) + (arm == own_arm), theta
    )
    total = 1.0
    for other in range(arms):
        if other != arm:
            crowd = head_count(watched_last[other], neighbours, total_weight) + (other == own_arm)
            total += odds(conformity(crowd, theta) - pull)
    return 1.0 / total


@dataclass(frozen=True)
class Conformist(Policy):
    """Sometimes copies the crowd, and otherwise follows its own Q-values.

    With probability σ it chooses in proportion to (neighbours on the arm last round + 0.1)^θ,
    and otherwise by softmax of β · Q, where Q moves towards each reward at rate α from 0
    (Toyokawa, Whalen and Laland 2019). An agent with no neighbours never copies.

    Attributes:
        sigma: σ, the chance of copying.
        theta: θ, the conformity exponent. Above 1 it favours the majority.
        alpha: α, the learning rate.
        beta: β, the inverse temperature.

    Examples:
        >>> import socialbandits as sb
        >>> follows_the_majority = sb.Conformist(sigma=0.5, theta=3)
    """

    kind = "conformist"
    opening = False
    slots_per_arm = 1
    fit_bounds = bounds(theta=(-10, 10), beta=(0.001, 50))
    reward_powers = powers(beta=-1)
    sigma: Probability = 0.3
    theta: Annotated[float, Ge(-1e306), Le(1e306)] = 2.0  # times a logarithm, it stays finite
    alpha: Probability = 0.2
    beta: Positive = 6.0

    @by_ratios
    def prepare(self, total_weight: float, key: int) -> float:
        """Return 1 if the agent copies in this round, or else 0."""
        return 1.0 if total_weight > 0 and uniform(key) < self.sigma else 0.0

    @drafted
    @by_ratios
    def score(
        self,
        prepared: float,
        watched_last: int,
        neighbours: int,
        total_weight: float,
        memory: Sequence[float],
        arm: int,
        key: int,
    ) -> float:
        """Return the logarithm of the arm's pull, from the crowd or from Q, plus a Gumbel draw."""
        pull = self.beta * memory[arm]
        if prepared:
            pull = conformity(head_count(watched_last, neighbours, total_weight), self.theta)
        return pull + gumbel(key)

    @by_ratios
    def probability(
        self,
        watched_last: Sequence[int],
        neighbours: int,
        total_weight: float,
        memory: Sequence[float],
        arm: int,
        arms: int,
    ) -> float:
        """Return the arm's chance: a mixture of the softmax of Q and the crowd's pull."""
        own = softmax(memory, self.beta, arm, arms)
        if total_weight == 0:
            return own
        copied = crowd_share(
            watched_last, neighbours, total_weight, OTHERS_ONLY, self.theta, arm, arms
        )
        return (1 - self.sigma) * own + self.sigma * copied

    def learn(self, memory: list[float], arm: int, reward: float) -> None:
        """Move the played arm's Q-value towards its reward."""
        memory[arm] = delta_rule(memory[arm], reward, self.alpha)
