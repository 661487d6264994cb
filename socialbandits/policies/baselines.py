"""Standard policies that learn alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from socialbandits.core.beta_draws import beta
from socialbandits.core.components import Positive, Probability, Shape
from socialbandits.core.drafts import drafted
from socialbandits.core.randomness import uniform
from socialbandits.policies.kl_index import highest_plausible
from socialbandits.world.policy import UNIT, Policy, bounds, powers
from socialbandits.world.probabilities import softmax, softmax_into

_SAME_MEAN = 1e-11  # in a fit, rescaling the rewards leaves equal means this far apart


@dataclass(frozen=True)
class Thompson(Policy):
    """Plays the highest draw from each arm's Beta posterior.

    An arm's draw is from Beta(prior + wins, prior + plays − wins) (Thompson 1933). A reward
    between 0 and 1 counts as that fraction of a win.

    Attributes:
        prior: Imagined wins, and as many losses, on each arm.

    Examples:
        >>> import socialbandits as sb
        >>> jeffreys = sb.Thompson(prior=0.5)
    """

    kind = "thompson"
    needs_range = UNIT
    opening = False
    prior: Shape = 1.0

    @drafted
    def score(self, wins: float, plays: int, key: int) -> float:
        """Return a draw from the arm's Beta posterior."""
        return beta(key, self.prior + wins, self.prior + (plays - wins))


@dataclass(frozen=True)
class KLUCB(Policy):
    """Plays the arm with the highest plausible mean, by Bernoulli divergence.

    That is the highest q with N · kl(m, q) ≤ ln t (Garivier and Cappé 2011, with their c = 0).
    """

    kind = "kl-ucb"
    needs_range = UNIT

    @drafted
    def score(self, mean: float, plays: int, log_t: float) -> float:
        """Return the highest mean that the arm's rewards leave plausible."""
        return highest_plausible(mean, plays, log_t)


@dataclass(frozen=True)
class EpsilonGreedy(Policy):
    """Plays any arm with probability ε, and otherwise the one with the highest mean.

    See Sutton and Barto (2018), section 2.2.

    Attributes:
        epsilon: ε.

    Examples:
        >>> import socialbandits as sb
        >>> round(sb.EpsilonGreedy(0.1).probability(mean=[0.7, 0.2], arm=0, arms=2), 2)
        0.95
    """

    kind = "epsilon-greedy"
    _has_lapses = True
    reward_powers = powers()
    epsilon: Probability = 0.1

    def prepare(self, key: int) -> float:
        """Return 1 if the agent explores in this round, or else 0."""
        return 1.0 if uniform(key) < self.epsilon else 0.0

    def score(self, mean: float, prepared: float) -> float:
        """Return the arm's mean reward, or 0 for every arm in a round of exploring."""
        return 0.0 if prepared else mean  # exploring is a tie among all arms

    def probability(self, mean: Sequence[float], arm: int, arms: int) -> float:
        """Return an arm's chance: ε / arms, plus a share of 1 − ε if its mean is the highest."""
        tied = 0
        for other in range(arms):
            if abs(mean[other] - mean[arm]) <= _SAME_MEAN:
                tied += 1
            elif mean[other] > mean[arm]:
                return self.epsilon / arms
        return self.epsilon / arms + (1 - self.epsilon) / tied


def delta_rule(value: float, reward: float, rate: float) -> float:
    """Return a value moved towards a reward by the delta rule (Rescorla and Wagner 1972)."""
    return value + rate * (reward - value)


@dataclass(frozen=True)
class QLearner(Policy):
    """Learns alone: chooses by softmax of β · Q.

    An arm's Q starts at 0, and moves towards each of its rewards at rate α.

    Attributes:
        alpha: α, the learning rate.
        beta: β, the inverse temperature.

    Examples:
        >>> import socialbandits as sb
        >>> slow_and_choosy = sb.QLearner(alpha=0.05, beta=20)
    """

    kind = "q-learner"
    slots_per_arm = 1
    fit_bounds = bounds(beta=(0.001, 50))
    reward_powers = powers(beta=-1)
    alpha: Probability = 0.2
    beta: Positive = 6.0

    def probability(self, memory: Sequence[float], arm: int, arms: int) -> float:
        """Return one arm's softmax chance, from the Q-values in `memory`."""
        return softmax(memory, self.beta, arm, arms)

    def probabilities(self, chances: list[float], memory: Sequence[float], arms: int) -> None:
        """Write that chance for every arm."""
        softmax_into(chances, memory, self.beta, arms)

    def learn(self, memory: list[float], arm: int, reward: float) -> None:
        """Move the played arm's Q-value towards its reward."""
        memory[arm] = delta_rule(memory[arm], reward, self.alpha)


@dataclass(frozen=True)
class Chance(Policy):
    """Plays every arm equally often, at random."""

    kind = "chance"

    def probability(self, arms: int) -> float:
        """Return 1 / arms."""
        return 1 / arms
