"""The two models of copying by Toyokawa, Whalen and Laland (2019)."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, log
from typing import Annotated, Any

from annotated_types import Ge, Le

from socialbandits.core.components import Probability
from socialbandits.core.drafts import drafted
from socialbandits.core.randomness import gumbel, uniform
from socialbandits.policies.baselines import delta_rule
from socialbandits.policies.copying import OTHERS_ONLY, conformity, crowd_share, head_count
from socialbandits.world.hooks import by_ratios
from socialbandits.world.policy import Policy, bounds, powers
from socialbandits.world.probabilities import odds, softmax

_Finite = Annotated[float, Ge(-1e280), Le(1e280)]  # times a round, it stays finite
_ROUNDS_OF_PEOPLE = 70  # in the experiment to which Toyokawa's model was fitted
_COLDEST = 400.0  # the logarithm of b stops here, so that b · Q stays finite


def _moved(start: float, change: float, rounds: int) -> float:
    """Return a parameter's value after so many rounds, if it grows by `change` in every 70."""
    return start + change * rounds / _ROUNDS_OF_PEOPLE


def _simulated_precision(beta: float, epsilon: float, t: int) -> float:
    """Return the inverse temperature in round t: exp(β + ε (t − 1) / 70)."""
    return exp(min(_moved(beta, epsilon, t - 1), _COLDEST))


def _learn_from_the_first(memory: list[float], arm: int, reward: float, alpha: float) -> None:
    """Move the played arm's Q towards its reward; the first reward moves every arm's.

    The last slot of `memory` holds the last arm played, from 1.
    """
    is_first = memory[-1] == 0
    for each in range(len(memory) - 1):
        if is_first or each == arm:
            memory[each] = delta_rule(memory[each], reward, alpha)
    memory[-1] = arm + 1.0


@dataclass(frozen=True)
class Toyokawa(Policy):
    """Copies the crowd, itself included, or else follows Q-values ever more closely.

    It plays arm a with chance (1 − σ) · softmax(b · Q)[a] + σ · (n[a] + 0.1)^θ / Σ (n + 0.1)^θ,
    where n counts those on each arm in the last round and b = exp(β + ε (t − 1) / 70). Q starts
    at 0. The first reward moves every arm's Q towards it at rate α, and later ones move that of
    the arm played. This is the model that Toyokawa, Whalen and Laland (2019) simulate.

    Attributes:
        sigma: σ, the chance of copying.
        theta: θ, the conformity exponent.
        alpha: α, the learning rate.
        beta: β, the logarithm of the first inverse temperature.
        epsilon: ε, how much that grows in 70 rounds.

    Examples:
        >>> import socialbandits as sb
        >>> herding = sb.Toyokawa(sigma=0.6, theta=3)
    """

    kind = "toyokawa"
    opening = False
    slots = 1
    slots_per_arm = 1
    fit_bounds = bounds(theta=(-10, 10), beta=(-5, 5), epsilon=(-10, 10))
    reward_powers = powers()  # but see `_rescaled`
    sigma: Probability = 0.3
    theta: _Finite = 1.0
    alpha: Probability = 0.71
    beta: _Finite = 1.68
    epsilon: _Finite = 3.01

    def _rescaled(self, name: str, value: Any, factor: float) -> Any:
        """Return a parameter's value for rewards × `factor`. β is a logarithm, and so shifts."""
        return value - log(factor) if name == "beta" else super()._rescaled(name, value, factor)

    def prepare(self, t: int, key: int) -> float:
        """Return this round's inverse temperature b, or −1 if the agent copies."""
        if uniform(key) < self.sigma:
            return -1.0
        return _simulated_precision(self.beta, self.epsilon, t)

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
        if prepared < 0:
            crowd = head_count(watched_last, neighbours, total_weight) + (memory[-1] == arm + 1)
            pull = conformity(crowd, self.theta)
        else:
            pull = prepared * memory[arm]
        return pull + gumbel(key)

    @by_ratios
    def probability(
        self,
        watched_last: Sequence[int],
        neighbours: int,
        total_weight: float,
        memory: Sequence[float],
        t: int,
        arm: int,
        arms: int,
    ) -> float:
        """Return the arm's chance: a mixture of the softmax of Q and the crowd's pull."""
        own = softmax(memory, _simulated_precision(self.beta, self.epsilon, t), arm, arms)
        last_arm = memory[-1] - 1
        copied = crowd_share(
            watched_last, neighbours, total_weight, last_arm, self.theta, arm, arms
        )
        return (1 - self.sigma) * own + self.sigma * copied

    def learn(self, memory: list[float], arm: int, reward: float) -> None:
        """Update the Q-values from a reward, and note the arm played."""
        _learn_from_the_first(memory, arm, reward, self.alpha)


@dataclass(frozen=True)
class FittedToyokawa(Policy):
    """Copies the others, or else follows Q-values; both change with time.

    It plays arm a with chance (1 − σ) · softmax(b · Q)[a] + σ · (n[a] + 0.1)^θ / Σ (n + 0.1)^θ,
    where n counts the neighbours on each arm in the last round, b = β + ε t / 70 and
    σ = logistic(s0 + s1 t / 70). σ is 0 in round 1, and for an agent who watches nobody. Q is
    learnt as in `Toyokawa`. This is the model that Toyokawa, Whalen and Laland (2019) fit to
    people.

    Attributes:
        alpha: α, the learning rate.
        beta: β, the first inverse temperature.
        epsilon: ε, how much that grows in 70 rounds.
        theta: θ, the conformity exponent.
        s0: The first log-odds of copying.
        s1: How much they grow in 70 rounds.

    Examples:
        >>> import socialbandits as sb
        >>> copies_less_with_time = sb.FittedToyokawa(s0=0, s1=-3)
    """

    kind = "toyokawa-fitted"
    slots = 1
    slots_per_arm = 1
    fit_bounds = bounds(
        beta=(-80, 80), epsilon=(-100, 100), theta=(-35, 35), s0=(-30, 30), s1=(-60, 60)
    )
    reward_powers = powers(beta=-1, epsilon=-1)
    alpha: Probability = 0.7
    beta: _Finite = 1.5
    epsilon: _Finite = 3.0
    theta: _Finite = 2.0
    s0: _Finite = -1.0
    s1: _Finite = -1.0

    @by_ratios
    def probability(
        self,
        watched_last: Sequence[int],
        neighbours: int,
        total_weight: float,
        memory: Sequence[float],
        t: int,
        arm: int,
        arms: int,
    ) -> float:
        """Return the arm's chance in round t: a mixture of Q's softmax and the others' pull."""
        own = softmax(memory, _moved(self.beta, self.epsilon, t), arm, arms)
        if t == 1 or total_weight == 0:
            return own
        copied = crowd_share(
            watched_last, neighbours, total_weight, OTHERS_ONLY, self.theta, arm, arms
        )
        odds_of_copying = odds(_moved(self.s0, self.s1, t))
        return (own + odds_of_copying * copied) / (1 + odds_of_copying)

    def learn(self, memory: list[float], arm: int, reward: float) -> None:
        """Update the Q-values from a reward."""
        _learn_from_the_first(memory, arm, reward, self.alpha)
